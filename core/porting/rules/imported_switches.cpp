#include "core/porting/rules/imported_switches.h"

#include "core/porting/rules/families.h"

namespace npuwb::rules {
namespace {

enum class Runs { Never, Maybe, Always };

/// The files that this one loads, each with its own import that leads there.
std::map<std::size_t, Node> findLoadedFiles(const RuleContext& context) {
    const ProjectIndex& index = *context.settings.index;
    std::map<std::size_t, Node> loaded = {{context.fileNumber(), Node()}};
    for (const Import& entry : context.script.names().imports()) {
        for (auto pending = index.filesLoadedBy(context.fileNumber(), entry.path); !pending.empty();) {
            const std::size_t file = pending.back();
            pending.pop_back();
            if (loaded.emplace(file, entry.statement).second) {
                for (const std::string& path : index.files()[file].imports) {
                    std::ranges::copy(index.filesLoadedBy(file, path), std::back_inserter(pending));
                }
            }
        }
    }
    return loaded;
}

Runs whetherItRuns(const RuleContext& context, const std::map<std::size_t, Node>& loaded, Node code, int depth = 0) {
    constexpr int deepest = 4;
    if (!loaded.contains(context.settings.index->fileOf(code))) {
        return Runs::Never;
    }
    Runs runs = Runs::Always;
    for (Node outer = code.parent(); outer; outer = outer.parent()) {
        if (outer.is("function_definition")) {
            Runs called = depth < deepest && !classOfMethod(outer) ? Runs::Never : Runs::Maybe;
            for (const Node use : depth < deepest ? context.tracer.usesOf(outer) : std::vector<Node>()) {
                const bool isCall =
                    use.role() == "function" || isArgumentOf(context, use, {"absl.app.run", "tf.app.run"});
                called = std::max(called, std::min(isCall ? Runs::Always : Runs::Maybe,
                                                   whetherItRuns(context, loaded, use, depth + 1)));
            }
            return std::min(runs, called);
        }
        if (isMainGuard(outer)) {
            runs = context.script.module().contains(outer) ? runs : Runs::Never;
        } else if (outer.isAnyOf({"if_statement", "else_clause", "elif_clause", "for_statement", "while_statement",
                                  "except_clause", "lambda", "boolean_operator", "conditional_expression",
                                  "match_statement"})) {
            runs = std::min(runs, Runs::Maybe);
        }
    }
    return runs;
}

}  // namespace

std::vector<ImportedSwitch> findImportedSwitches(const RuleContext& context) {
    const std::map<std::size_t, Node> loaded = findLoadedFiles(context);
    std::vector<ImportedSwitch> switches;
    for (const auto& [file, import] : loaded) {
        const Script* script = context.settings.index->files()[file].script;
        if (script == nullptr || !import) {
            continue;
        }
        for (const Call& call : script->callsTo({"tf.config.experimental.enable_tensor_float_32_execution"})) {
            if (const Runs runs = whetherItRuns(context, loaded, call.node()); runs != Runs::Never) {
                switches.push_back({call.node(), import, runs == Runs::Always});
            }
        }
    }
    return switches;
}

bool alwaysRuns(const RuleContext& context, Node code) {
    return whetherItRuns(context, findLoadedFiles(context), code) == Runs::Always;
}

}  // namespace npuwb::rules
