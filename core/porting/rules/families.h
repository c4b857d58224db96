#pragma once

#include <vector>

#include "core/base/strings.h"
#include "core/porting/rule_context.h"

// Each file of this folder is a family of rules. A new rule is a function and an entry in its family's list.
namespace npuwb::rules {

inline const std::vector<Target> tf1 = {Target::Tf1};
inline const std::vector<Target> tf2 = {Target::Tf2};
inline const std::vector<Target> graph = {Target::Tf1, Target::CompatV1};
inline const std::vector<Distributed> horovod = {Distributed::Horovod};
inline const std::vector<Distributed> tfStrategy = {Distributed::TfStrategy};
inline const std::vector<Distributed> anyDistribution = {Distributed::Horovod, Distributed::TfStrategy};

std::vector<Rule> startUpRules();
std::vector<Rule> adapterOptionRules();
std::vector<Rule> keepDtypeRules();
std::vector<Rule> sessionRules();
std::vector<Rule> estimatorRules();
std::vector<Rule> datasetRules();
std::vector<Rule> modelRules();
std::vector<Rule> lossScaleRules();
std::vector<Rule> deviceRules();
std::vector<Rule> contextSettingRules();
std::vector<Rule> loopSizeRules();
std::vector<Rule> float16TrainingRules();
std::vector<Rule> strategyRules();
std::vector<Rule> gradientAveragingRules();
std::vector<Rule> broadcastRules();
std::vector<Rule> horovodRules();
std::vector<Rule> distributionFindings();
std::vector<Rule> eagerCallRules();
std::vector<Rule> eagerFindings();
std::vector<Rule> graphFindings();
std::vector<Rule> gpuCheckFindings();
std::vector<Rule> libraryFindings();
std::vector<Rule> cudnnLayerRules();
std::vector<Rule> cudaOnlyRules();
std::vector<Rule> missingNameFindings();
std::vector<Rule> apiFindings();
std::vector<Rule> notebookRules();
std::vector<Rule> projectRules();

/// Runs after the rules, whichever are on, because the reports list every call. A call that a rule rewrote gets no
/// finding.
void lookUpApis(RuleContext& context);

/// Reports each reference for which `matches` is true, by its name.
template <typename Test>
void reportReferences(RuleContext& context, const Test& matches) {
    for (const Reference& reference : context.script.references()) {
        if (matches(reference)) {
            context.report(reference.node, Message::verbatim(reference.name));
        }
    }
}

inline void reportUses(RuleContext& context, Names names) {
    reportReferences(context, [names](const Reference& reference) { return reference.isUnder(names); });
}

/// Whether an expression is, or may come from, a call of one of these.
inline bool comesFromCallOf(const RuleContext& context, Node expression, Names names) {
    return std::ranges::any_of(context.tracer.originsOf(expression),
                               [&](Node origin) { return isAnyOf(context.script.calleeOf(origin), names); });
}

/// Whether an expression is directly an argument of a call to one of these.
inline bool isArgumentOf(const RuleContext& context, Node expression, Names names) {
    while (expression.parent().isAnyOf({"keyword_argument", "parenthesized_expression"})) {
        expression = expression.parent();
    }
    return expression.parent().is("argument_list") &&
           isAnyOf(context.script.calleeOf(expression.parent().parent()), names);
}

/// The same, or through the variable that it is assigned to.
inline bool flowsInto(const RuleContext& context, Node expression, Names names) {
    const auto takesIt = [&](const Argument& argument) {
        return isAmong(expression, context.tracer.originsOf(argument.value));
    };
    return isArgumentOf(context, expression, names) ||
           std::ranges::any_of(context.script.callsTo(names),
                               [&](const Call& call) { return std::ranges::any_of(call.arguments(), takesIt); });
}

inline std::vector<Call> methodCallsOn(const RuleContext& context, ObjectKind kind, std::string_view method) {
    std::vector<Call> calls = context.script.methodCalls(method);
    std::erase_if(calls, [&](const Call& call) { return context.tracer.kindOf(call.receiver()) != kind; });
    return calls;
}

}  // namespace npuwb::rules
