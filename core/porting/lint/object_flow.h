#pragma once

#include "core/porting/rule_context.h"

// Where a config object comes from and where it goes, within one file.
namespace npuwb::lint {

/// An expression as an object and the members taken from it, with aliases spelled out.
struct Access {
    /// The call that made the object, or else the name by which this code received it.
    Node root;
    /// The identifiers of attributes, and the subscript expressions.
    std::vector<Node> steps;

    /// A step counted from the end, the last being 0. Null if there are fewer.
    Node fromEnd(std::size_t back) const { return back < steps.size() ? steps[steps.size() - 1 - back] : Node(); }
};

/// One for each object that the expression may start from.
std::vector<Access> accessesOf(const RuleContext& context, Node expression);

struct MemberAssignment {
    Access target;
    Node assignment;
    Node value;
};

/// Every assignment to an attribute, in the order of the text.
std::vector<MemberAssignment> memberAssignments(const RuleContext& context);

/// The expressions through which an object escapes: it is passed, returned or stored, or a method is called on it.
/// Setting or reading a member does not count, unless the member is one of `parts` and escapes itself.
std::vector<Node> exitsOf(const RuleContext& context, Node made, Names parts = {});

/// Whether an exit passes the object to an unknown function in a way that suggests a change: `tune(config)` or `config
/// = tune(config)`. A function is unknown if it is not from this file, TensorFlow or the adapter.
bool isForeignChange(const RuleContext& context, Node exit);

}  // namespace npuwb::lint
