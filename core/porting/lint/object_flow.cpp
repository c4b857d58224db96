#include "core/porting/lint/object_flow.h"

#include "core/base/strings.h"

namespace npuwb::lint {
namespace {

/// The adapter's helper returns the same config object that it is given.
Node configPassedThrough(const Script& script, Node call) {
    const auto argument =
        script.calleeOf(call) == "npu.npu_config_proto" ? Call(call).find(0, "config_proto") : std::nullopt;
    return argument && !argument->value.is("none") ? argument->value : Node();
}

void collectAccesses(const RuleContext& context, Node expression, std::vector<Node> steps, int& budget,
                     std::vector<Access>& found) {
    expression = withoutParentheses(expression);
    while (expression.isAnyOf({"attribute", "subscript"}) && expression.firstChild().text() != "self") {
        steps.insert(steps.begin(), expression.is("attribute") ? expression.field("attribute") : expression);
        expression = withoutParentheses(expression.firstChild());
    }
    for (const Node origin : context.fileTracer.originsOf(expression)) {
        const Node passed = configPassedThrough(context.script, origin);
        if (--budget < 0) {
            return;
        }
        if (passed || (origin != expression && origin.isAnyOf({"attribute", "subscript"}))) {
            collectAccesses(context, passed ? passed : origin, steps, budget, found);
        } else if (origin) {
            found.push_back({origin, steps});
        } else {
            const std::vector<const Binding*> bindings = context.script.names().bindingsReaching(expression);
            found.push_back({bindings.empty() ? expression : bindings.front()->node, steps});
        }
    }
}

std::vector<Node> readsOfVariable(const Script& script, Node target) {
    const Node loop = target.enclosing({"for_statement", "while_statement"});
    std::vector<Node> reads;
    for (const Node use : script.names().uses()) {
        if (use.text() != target.text()) {
            continue;
        }
        const bool isNextRound = loop.contains(use) && use.index() < target.index();
        if (isNextRound || std::ranges::any_of(script.names().bindingsReaching(use),
                                               [&](const Binding* binding) { return binding->node == target; })) {
            reads.push_back(use);
        }
    }
    return reads;
}

bool isClassMember(Node target) {
    return target.enclosing({"class_definition", "function_definition"}).is("class_definition");
}

}  // namespace

std::vector<Access> accessesOf(const RuleContext& context, Node expression) {
    // Far more than real code needs. The limit stops the search on `node = node.next` in a loop.
    int budget = 32;
    std::vector<Access> found;
    collectAccesses(context, expression, {}, budget, found);
    return found;
}

std::vector<MemberAssignment> memberAssignments(const RuleContext& context) {
    std::vector<MemberAssignment> assignments;
    for (const Node assignment : context.script.module().all("assignment")) {
        const Node target = assignment.firstChild();
        Node value = assignment.field("right");
        while (value.is("assignment")) {
            value = value.field("right");
        }
        const bool isMapEntry = target.is("subscript") && target.firstChild().text().ends_with(".parameter_map");
        if (!value || !(target.is("attribute") || isMapEntry) || target.firstChild().text() == "self") {
            continue;
        }
        for (Access& access : accessesOf(context, target)) {
            assignments.push_back({std::move(access), assignment, value});
        }
    }
    return assignments;
}

std::vector<Node> exitsOf(const RuleContext& context, Node made, Names parts) {
    std::vector<Node> exits;
    std::set<std::uint32_t> visited;
    for (std::vector<Node> pending = {made}; !pending.empty();) {
        const Node node = pending.back();
        const Node parent = node.parent();
        pending.pop_back();
        if (!visited.insert(node.index()).second || parent.is("expression_statement") || node.role() == "left") {
            continue;
        }
        if (parent.isAnyOf({"parenthesized_expression", "conditional_expression"})) {
            pending.push_back(parent);
        } else if (node.role() == "object") {
            if (parent.role() == "function") {
                exits.push_back(node);
            } else if (isAnyOf(parent.field("attribute").text(), parts)) {
                pending.push_back(parent);
            }
        } else if (parent.is("subscript") && node.role() == "value") {
            if (parent.parent().is("delete_statement")) {
                exits.push_back(node);
            }
        } else if (const Node target = parent.firstChild();
                   parent.is("assignment") && target.is("identifier") && !isClassMember(target)) {
            std::ranges::copy(readsOfVariable(context.script, target), std::back_inserter(pending));
            pending.push_back(parent);
        } else if (configPassedThrough(context.script, callTaking(node))) {
            pending.push_back(callTaking(node));
        } else {
            exits.push_back(node);
        }
    }
    std::ranges::sort(exits, {}, &Node::index);
    return exits;
}

bool isForeignChange(const RuleContext& context, Node exit) {
    const Node call = callTaking(exit);
    if (!call || isWithin(context.script.calleeOf(call), {"tf", "npu"}) || call.firstChild().text() == "print" ||
        context.fileTracer.definitionOf(call.firstChild()).is("function_definition")) {
        return false;
    }
    return call.parent().is("expression_statement") || assignmentTargetOf(call).text() == exit.text() ||
           isWithin(context.script.calleeOf(callTaking(call)), {"tf"});
}

}  // namespace npuwb::lint
