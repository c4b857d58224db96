#include "core/porting/api_mentions.h"

#include "core/base/strings.h"
#include "core/porting/lint/option_sets.h"
#include "core/porting/lone_script.h"

namespace npuwb {
namespace {

using Mentions = std::vector<ApiMentions::Mention>;

std::string_view lastPathPart(std::string_view path) {
    return path.substr(path.rfind('.') + 1);
}

/// Takes what `PythonNames::resolve` gives. Modules import from each other, so the path need not be the catalogue's.
const AdapterApi* apiAtPath(std::string_view path) {
    const bool isUnbound = isWithin(path, {"builtins"});
    if (!isUnbound && !isWithin(path, {"npu_bridge", "npu_device", "hccl"})) {
        return nullptr;
    }
    const std::string_view name = lastPathPart(path);
    const std::string_view owner = lastPathPart(path.substr(0, path.rfind('.')));
    const bool isDevice = isWithin(path, {"npu_device"});
    const bool isGraphApi = !isDevice || isWithin(path, {"npu_device.compat.v1"});
    for (const AdapterApi& api : adapterApis()) {
        if (api.name != name || !(api.package == "npu_device" ? isDevice : isGraphApi)) {
            continue;
        }
        if (api.package == "npu_device") {
            if (owner == lastPathPart(api.module) || owner == lastPathPart(api.definedIn) ||
                (api.definedIn.empty() && !isGraphApi)) {
                return &api;
            }
        } else if (api.star == "yes" || owner == api.star || (api.star == "no" && !isUnbound)) {
            return &api;
        }
    }
    return nullptr;
}

void addApiNames(const Script& script, Mentions& mentions) {
    for (const Import& entry : script.names().imports()) {
        if (const AdapterApi* api = apiAtPath(entry.path)) {
            mentions.push_back({(entry.name.empty() ? entry.statement : entry.item).range(), &entryOf(*api)});
        }
    }
    for (const Reference& reference : script.references()) {
        // In `Profiler.start`, only the first part is in the catalogue.
        for (Node node = reference.node; node && reference.isUnder({"npu"}); node = node.field("object")) {
            if (const AdapterApi* api = apiAtPath(script.names().resolve(node).value_or(""))) {
                mentions.push_back({node.range(), &entryOf(*api)});
                break;
            }
        }
    }
    for (const AdapterApi& api : adapterApis()) {
        if (api.kind == ApiKind::Method && script.uses({"npu." + api.name.substr(0, api.name.find('.'))})) {
            for (const Call& call : script.methodCalls(lastPathPart(api.name))) {
                mentions.push_back({call.callee().field("attribute").range(), &entryOf(api)});
            }
        }
    }
}

void addOptionKeys(const RuleContext& context, Mentions& mentions) {
    for (const lint::OptionSet& options : lint::findOptionSets(context)) {
        for (const lint::OptionUse& use : options.uses) {
            if (use.option != nullptr) {
                mentions.push_back({use.key.range(), &entryOf(*use.option)});
            }
        }
    }
}

/// C++ names are not resolved, so a key counts where it indexes something in a file that names the optimizer.
void addCppOptionKeys(std::string_view text, Mentions& mentions) {
    if (!contains(text, lint::npuOptimizerName)) {
        return;
    }
    const SyntaxTree tree(text, SourceLanguage::Cpp);
    for (const Node literal : tree.root().all("string_literal")) {
        const AdapterOption* option = findOption(OptionDialect::Cpp, literal.firstChild().text());
        if (option != nullptr && literal.enclosing({"subscript_expression"})) {
            mentions.push_back({literal.range(), &entryOf(*option)});
        }
    }
}

}  // namespace

ApiMentions::ApiMentions(const TextLines& lines, SourceLanguage language) {
    std::string text;
    for (std::size_t line = 1; line <= lines.count(); ++line) {
        lines_.push_back({text.size(), text.size() + lines.at(line).size()});
        text.append(lines.at(line)).append("\n");
    }
    if (language == SourceLanguage::Python) {
        const LoneScript script{SourceText(std::move(text))};
        addApiNames(script.context().script, mentions_);
        addOptionKeys(script.context(), mentions_);
    } else if (language == SourceLanguage::Cpp) {
        addCppOptionKeys(text, mentions_);
    }
}

const ApiEntry* ApiMentions::at(std::size_t line, std::size_t byte) const {
    if (line == 0 || line > lines_.size() || byte >= lines_[line - 1].end - lines_[line - 1].begin) {
        return nullptr;
    }
    const std::size_t offset = lines_[line - 1].begin + byte;
    const auto found = std::ranges::find_if(mentions_, [offset](const Mention& mention) {
        return mention.range.begin <= offset && offset < mention.range.end;
    });
    return found == mentions_.end() ? nullptr : found->entry;
}

}  // namespace npuwb
