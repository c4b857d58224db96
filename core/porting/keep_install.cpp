#include "core/porting/keep_install.h"

#include "core/porting/header_place.h"

namespace npuwb {
namespace {

/// The outermost enclosing statement that always runs this statement.
Node surelyEnclosing(Node statement) {
    while (statement.parent().is("block")) {
        const Node block = statement.parent();
        const Node outer = block.parent();
        if (!isMainGuard(outer) && !outer.isAnyOf({"with_statement", "try_statement"})) {
            break;
        }
        statement = outer;
    }
    return statement;
}

/// Whether TensorFlow does graph work before this statement, in the same function or else in the top-level code.
bool followsGraphWork(const RuleContext& context, Node statement) {
    constexpr unsigned work = Traits::Computes | Traits::RunsModel | Traits::BuildsKerasModel | Traits::UsesModelParts;
    const Reach& reach = *context.settings.reach;
    const std::size_t start = headerPlace(context).begin;
    const Node function = enclosingFunction(statement);
    const auto isEarlier = [&](Node code) {
        return code.range().begin >= start && code.range().end <= statement.range().begin &&
               enclosingFunction(code) == function;
    };
    return std::ranges::any_of(functionOrModuleOf(statement).all("call"),
                               [&](Node call) { return isEarlier(call) && reach.ofCall(call).hasAny(work); }) ||
           std::ranges::any_of(context.script.names().imports(), [&](const Import& entry) {
               return isEarlier(entry.statement) && reach.ofImport(entry).hasAny(work);
           });
}

bool alwaysRunsInTime(const RuleContext& context, Node statement, int depth = 0) {
    constexpr int mostCallers = 4;
    if (depth > mostCallers || !statement.is("expression_statement") || !statement.firstChild().is("call") ||
        followsGraphWork(context, statement)) {
        return false;
    }
    const Node holder = surelyEnclosing(statement).parent();
    return holder.is("module") || (holder.parent().is("function_definition") &&
                                   std::ranges::any_of(context.fileTracer.usesOf(holder.parent()), [&](Node use) {
                                       return alwaysRunsInTime(context, statementOf(use), depth + 1);
                                   }));
}

/// The port writes the call above an import of TensorFlow, which may be inside a function or a branch.
bool standsAboveImport(const RuleContext& context, Node statement) {
    const Node outer = surelyEnclosing(statement);
    return statement.firstChild().is("call") && !followsGraphWork(context, statement) &&
           std::ranges::any_of(context.script.names().imports(), [&](const Import& entry) {
               return statement < entry.statement && outer.parent().contains(entry.statement);
           });
}

}  // namespace

std::vector<Call> keepInstallCalls(const RuleContext& context) {
    std::vector<Call> calls = context.script.callsTo({"npu_keep_dtype.install"});
    std::erase_if(calls, [&](const Call& call) {
        const Node statement = statementOf(call.node());
        return !alwaysRunsInTime(context, statement) && !standsAboveImport(context, statement);
    });
    return calls;
}

bool installsKeepModule(const RuleContext& context) {
    const std::vector<Call> calls = keepInstallCalls(context);
    return std::ranges::all_of(findStartPlaces(context), [&](Node place) {
        return std::ranges::any_of(calls, [&](const Call& call) {
            const Node statement = statementOf(call.node());
            return alwaysRunsInTime(context, statement) || surelyEnclosing(statement).parent().contains(place);
        });
    });
}

}  // namespace npuwb
