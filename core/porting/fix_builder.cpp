#include "core/porting/fix_builder.h"

#include "core/adapter/api_catalogue.h"
#include "core/base/strings.h"

namespace npuwb {
namespace {

using Stage = HeaderLine::Stage;

// Insertions at one offset: brackets that close, innermost first; new arguments and statements; then calls that open,
// outermost first.
constexpr std::int64_t argumentOrder = 10;
std::int64_t closingOrder(TextRange wrapped) {
    return -1 - static_cast<std::int64_t>(wrapped.begin);
}
std::int64_t openingOrder(TextRange wrapped) {
    return (std::int64_t{1} << 40) - static_cast<std::int64_t>(wrapped.end);
}

}  // namespace

Fix makeFix(const Rule& rule, const PortedFile& file, TextRange code, Message change) {
    const Level level = rule.effect == Effect::None ? Level::Info : Level::Warning;
    return {.rule = &rule,
            .finding = {rule.id, level, file.path, file.source.lineOf(code.begin), std::move(change)},
            .code = code};
}

FixBuilder& FixBuilder::add(TextEdit edit) {
    // Before Python 3.12, code inside an f-string cannot use that string's quotes.
    if (edit.text.find('"') != std::string::npos) {
        for (const Node hole : script_.module().all("interpolation")) {
            if (hole.range().contains(edit.range) && hole.parent().text().ends_with('"')) {
                std::ranges::replace(edit.text, '"', '\'');
            }
        }
    }
    if (!edit.range.empty() || !edit.text.empty()) {
        fix.edits.push_back(std::move(edit));
    }
    return *this;
}

FixBuilder& FixBuilder::replace(TextRange range, std::string text) {
    return add({range, std::move(text)});
}

FixBuilder& FixBuilder::wrap(Node expression, std::string before, std::string after) {
    const TextRange range = expression.range();
    add({{range.begin, range.begin}, std::move(before), openingOrder(range)});
    return add({{range.end, range.end}, std::move(after), closingOrder(range)});
}

FixBuilder& FixBuilder::addArgument(const Call& call, std::string text) {
    const auto insert = [&](std::size_t offset, std::string inserted, std::int64_t order,
                            std::string joiner = {}) -> FixBuilder& {
        return add({{offset, offset}, std::move(inserted), order, std::move(joiner)});
    };
    const TextRange list = call.list().range();
    if (call.arguments().empty()) {
        return insert(list.begin + 1, std::move(text), argumentOrder, ", ");
    }
    const TextRange last = call.arguments().back().node.range();
    // The new argument gets its own line only if the last argument has its own line.
    if (!source_.startsLine(last.begin)) {
        return insert(last.end, ", " + text, argumentOrder);
    }
    const std::string newLine = std::string(source_.newlineAt(last.begin)).append(source_.indentationAt(last.begin));
    const std::size_t lineEnd = source_.lineEnd(last.end);
    const std::string_view rest = trimmed(std::string_view(source_.text()).substr(last.end, lineEnd - last.end));
    const std::string_view following =
        trimmed(std::string_view(source_.text()).substr(lineEnd, std::max(list.end, lineEnd) - lineEnd));
    if (list.end <= lineEnd || rest.ends_with('\\') || (!rest.starts_with(',') && following.starts_with(',')) ||
        (!rest.starts_with(',') && !contains(rest, "#"))) {
        return insert(last.end, "," + newLine + text, argumentOrder);
    }
    // The new argument goes on the next line, so that a comment stays with its argument.
    if (!rest.starts_with(',')) {
        insert(last.end, ",", argumentOrder - 1);
    }
    return insert(lineEnd, newLine + text + ",", argumentOrder);
}

FixBuilder& FixBuilder::setArgument(const Call& call, std::size_t position, std::string_view keyword,
                                    const std::string& value) {
    const std::optional<Argument> argument = call.find(position, keyword);
    return argument ? replace(argument->value, value) : addArgument(call, std::string(keyword) + "=" + value);
}

FixBuilder& FixBuilder::insertBefore(Node statement, const std::vector<std::string>& statements, int order) {
    std::size_t offset = statement.range().begin;
    if (!source_.startsLine(offset)) {
        return add({{offset, offset}, join(statements, "; ") + "; ", order});
    }
    const std::string indentation(source_.indentationAt(offset));
    const std::string newline(source_.newlineAt(offset));
    offset = source_.lineStart(offset);
    // Comments right above the statement are about it.
    const std::vector<TextRange>& comments = script_.tree().comments();
    for (auto comment = std::ranges::lower_bound(comments, offset, {}, &TextRange::begin);
         comment != comments.begin();) {
        --comment;
        if (source_.nextLineStart(comment->begin) != offset || !source_.startsLine(comment->begin) ||
            source_.lineOf(comment->begin) <= 2) {
            break;
        }
        offset = source_.lineStart(comment->begin);
    }
    return add({{offset, offset}, indentation + join(statements, newline + indentation) + newline, order});
}

FixBuilder& FixBuilder::removeStatement(Node statement) {
    removedStatements.push_back(statement);
    return *this;
}

FixBuilder& FixBuilder::removeCall(const Call& call) {
    const Node statement = call.node().parent();
    return statement.is("expression_statement") && statement.children().size() == 1 ? removeStatement(statement)
                                                                                    : replace(call.node(), "None");
}

bool FixBuilder::isInReach(Node importItem) const {
    return importItem.parent().parent().is("module") && importItem.range().end <= fix.code.begin;
}

FixBuilder::NameState FixBuilder::stateOf(std::string_view name,
                                          const std::function<bool(std::string_view)>& isSameThing) const {
    NameState state = NameState::Free;
    for (const Binding* binding : script_.names().allBindingsOf(name)) {
        if (binding->kind != Binding::Kind::Import || !isSameThing(binding->imported)) {
            return NameState::Taken;
        }
        state = isInReach(binding->node) ? NameState::Imported : state;
    }
    return state;
}

std::string FixBuilder::freshName(const std::string& wanted) const {
    std::string name = wanted;
    for (int number = 2; !script_.names().allBindingsOf(name).empty(); ++number) {
        name = wanted + std::to_string(number);
    }
    return name;
}

std::string FixBuilder::standardModule(const std::string& module) {
    const NameState state = stateOf(module, [&](std::string_view imported) { return imported == module; });
    std::string name = state == NameState::Taken ? freshName("_" + module) : module;
    if (state != NameState::Imported) {
        addHeader(Stage::Standard, "import " + module + (name == module ? "" : " as " + name));
    }
    return name;
}

std::string FixBuilder::tensorFlow() {
    const Node code = nodeAt(script_.module(), fix.code.begin);
    const auto isTensorFlow = [](std::string_view imported) {
        return isAnyOf(imported, {"tensorflow", "tensorflow.compat.v1", "tensorflow.compat.v2"});
    };
    for (const Import& entry : script_.names().imports()) {
        const Node block = entry.statement.parent();
        if (isTensorFlow(entry.path) && !entry.name.empty() && stateOf(entry.name, isTensorFlow) != NameState::Taken &&
            block.contains(code) && entry.item.range().end <= fix.code.begin) {
            return std::string(entry.name);
        }
    }
    std::string name =
        stateOf("tf", [](std::string_view imported) { return imported == "tensorflow"; }) == NameState::Taken
            ? freshName("_tf")
            : "tf";
    addHeader(Stage::Names, "import tensorflow as " + name);
    return name;
}

std::string FixBuilder::devicePackage() {
    usesAdapter = true;
    const auto isPackage = [](std::string_view imported) { return imported == "npu_device"; };
    for (const Import& entry : script_.names().imports()) {
        if (isPackage(entry.path) && !entry.name.empty() && stateOf(entry.name, isPackage) == NameState::Imported) {
            return std::string(entry.name);
        }
    }
    const auto isUsable = [&](std::string_view name) { return stateOf(name, isPackage) != NameState::Taken; };
    std::string name = target_ == Target::Tf2 && isUsable("npu") ? "npu"
                       : isUsable("npu_device")                  ? "npu_device"
                                                                 : freshName("_npu_device");
    addHeader(Stage::Package, name == "npu_device" ? "import npu_device" : "import npu_device as " + name);
    return name;
}

std::string FixBuilder::importFrom(const std::string& module, const std::string& name) {
    const Stage stage = target_ == Target::Tf2 ? Stage::AfterStart : Stage::Names;
    const NameState state = stateOf(name, [&](std::string_view imported) {
        return isWithin(imported, {"npu_bridge", "npu_device"}) && imported.ends_with("." + name);
    });
    if (state == NameState::Taken) {
        const std::string alias = freshName(module.substr(module.rfind('.') + 1));
        addHeader(stage, "import " + module + " as " + alias);
        return alias + "." + name;
    }
    const auto bringsIt = [&](const Import& entry) {
        return entry.name.empty() && entry.path == module && isInReach(entry.item);
    };
    if (state == NameState::Free && std::ranges::none_of(script_.names().imports(), bringsIt)) {
        fix.header.push_back({stage, module, name});
    }
    return name;
}

std::string FixBuilder::adapterName(std::string_view name) {
    usesAdapter = true;
    if (target_ == Target::Tf2) {
        const AdapterApi& api = adapterApi("npu_device", name);
        // These are attributes of the package, not the modules that an import of the same path finds.
        const bool isAttribute = isAnyOf(
            api.module, {"npu_device", "npu_device.distribute", "npu_device.train.optimizer", "npu_device.ops"});
        return isAttribute ? devicePackage() + api.module.substr(api.package.size()) + "." + api.name
                           : importFrom(api.module, api.name);
    }
    const AdapterApi& api = adapterApi("npu_bridge", name);
    const std::string package = target_ == Target::Tf1 ? api.package : "npu_device.compat.v1";
    if (api.star == "no") {
        return importFrom(package + api.module.substr(api.package.size()), api.name);
    }
    return api.star == "yes" ? importFrom(package + ".npu_init", api.name)
                             : importFrom(package + ".npu_init", api.star) + "." + api.name;
}

}  // namespace npuwb
