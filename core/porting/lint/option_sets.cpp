#include "core/porting/lint/option_sets.h"

#include "core/adapter/api_catalogue.h"
#include "core/base/strings.h"

namespace npuwb::lint {
namespace {

void addKeywordOptions(const RuleContext& context, const Call& call, const std::string& prefix, OptionSet& set) {
    set.isComplete &= !call.hasStar();
    const std::string_view type = context.script.nameOf(call.callee());
    const AdapterApi* api = findAdapterApi("npu_bridge", type.substr(type.find('.') + 1));
    for (std::size_t position = 0; position < call.arguments().size(); ++position) {
        const Argument& argument = call.arguments()[position];
        const bool isPositional = api != nullptr && position < api->parameters.size() && call.find(position, "");
        const std::string name =
            prefix + (isPositional ? api->parameters[position].name : std::string(argument.keyword));
        if (name == prefix) {
            set.isComplete = false;
        } else if (!isOptionHolder(set.dialect, name)) {
            set.uses.push_back({.name = name,
                                .option = findOption(set.dialect, name),
                                .key = isPositional ? Node() : argument.node.firstChild(),
                                .setting = argument.node,
                                .value = argument.value,
                                .literal = literalOf(context.script, argument.value)});
        } else {
            for (const Node origin : context.fileTracer.originsOf(argument.value)) {
                const std::string_view callee = context.script.calleeOf(origin);
                if (callee.starts_with("npu.") && callee.ends_with("Config")) {
                    addKeywordOptions(context, Call(origin), name + ".", set);
                } else {
                    set.isComplete &= origin.is("none");
                }
            }
        }
    }
}

/// Any function in the user's code may set global options, even if it gets no arguments.
bool callsOwnModule(const RuleContext& context) {
    return std::ranges::any_of(context.script.references(), [&](const Reference& reference) {
        const std::string_view package = split(reference.name, '.').front();
        return reference.call().parent().is("expression_statement") &&
               (package.empty() || context.settings.ownModules.contains(package));
    });
}

OptionSet findGlobalOptions(const RuleContext& context, const std::vector<Call>& calls) {
    const Script& script = context.script;
    OptionSet set{.dialect = OptionDialect::Global};
    set.isComplete = (script.uses({"npu.open"}) || !context.isImported()) && !callsOwnModule(context) &&
                     !contains(context.source().text(), "setattr") && std::ranges::all_of(calls, [&](const Call& call) {
                         return exitsOf(context, call.node(), {"dump_config", "profiling_config"}).empty();
                     });
    for (const MemberAssignment& assignment : memberAssignments(context)) {
        if (script.calleeOf(assignment.target.root) != "npu.global_options") {
            continue;
        }
        std::vector<std::string> parts;
        for (const Node step : assignment.target.steps) {
            parts.emplace_back(step.text());
        }
        // Each option is an object, whose `value` may be set directly.
        if (parts.size() > 1 && parts.back() == "value") {
            parts.pop_back();
        }
        const std::string name = join(parts, ".");
        if (!isOptionHolder(set.dialect, name)) {
            set.uses.push_back({.name = name,
                                .option = findOption(set.dialect, name),
                                .key = assignment.target.steps[parts.size() - 1],
                                .setting = assignment.assignment,
                                .value = assignment.value,
                                .literal = literalOf(script, assignment.value)});
        }
    }
    return set;
}

}  // namespace

bool isOptionHolder(OptionDialect dialect, const std::string& path) {
    return std::ranges::any_of(adapterOptions(), [&](const AdapterOption& option) {
        return option.spelling(dialect) != path && isWithin(option.spelling(dialect), {path});
    });
}

std::vector<OptionSet> findOptionSets(const RuleContext& context) {
    std::vector<OptionSet> sets;
    for (OptimizerEntry& entry : findOptimizerEntries(context)) {
        sets.push_back(std::move(entry.options));
    }
    for (const Call& call : context.script.callsTo({"npu.NPURunConfig"})) {
        OptionSet set{.dialect = OptionDialect::RunConfig, .isComplete = true};
        addKeywordOptions(context, call, "", set);
        sets.push_back(std::move(set));
    }
    if (const std::vector<Call> calls = context.script.callsTo({"npu.global_options"}); !calls.empty()) {
        sets.push_back(findGlobalOptions(context, calls));
    }
    return sets;
}

}  // namespace npuwb::lint
