#pragma once

#include <map>
#include <optional>
#include <vector>

#include "core/porting/index/project_index.h"
#include "core/porting/object_kind.h"

namespace npuwb {

/// Follows values back through variables, attributes, containers, and the results and parameters of functions.
/// Its answers may be nodes of other files. It keeps what it has found, so each thread needs its own.
class Tracer {
public:
    /// With `onlyIn`, tracing stays inside that file. This is for rules that edit what they find.
    explicit Tracer(const ProjectIndex& index, const Script* onlyIn = nullptr) : index_(index), onlyIn_(onlyIn) {}

    const ProjectIndex& index() const { return index_; }

    /// Known only if every path that can be followed agrees.
    ObjectKind kindOf(Node expression) const;
    /// The expressions and definitions that a value may come from, followed as far as they lead. A null one is unknown.
    std::vector<Node> originsOf(Node expression) const;
    /// The one function or class that a callee names.
    Node definitionOf(Node callee) const;
    /// The expressions that name a function. Those of `__init__` include the names of its class.
    std::vector<Node> usesOf(Node function) const;
    /// The user's classes of which a value may be an instance.
    std::vector<Node> classesOf(Node expression) const;
    /// The methods and assignment targets that `object.name` may refer to. A null one is unknown.
    std::vector<Node> membersNamedBy(Node attribute) const;
    /// The parameter of `function` that takes an argument of a call to it; null if that is not certain.
    static Node parameterTaking(const Argument& argument, const Call& call, Node function);

private:
    using Sources = std::vector<Node>;
    bool mayEnter(Node node) const { return onlyIn_ == nullptr || node.tree() == onlyIn_; }
    /// One step back; nothing if the expression is itself an origin.
    std::optional<Sources> sourcesOf(Node expression) const;
    Sources sourcesOfName(Node name) const;
    Sources sourcesOfAttribute(Node attribute) const;
    Sources sourcesOfParameter(const Binding& parameter) const;
    Sources sourcesOfCall(Node call) const;
    Sources valuesAssignedTo(Node target) const;
    /// The items of a list, tuple or dictionary: the one at `place`, or all.
    Sources itemsOf(Node container, std::optional<std::size_t> place = std::nullopt) const;
    /// What a loop over it gives, which for a dictionary is its keys.
    Sources itemsInLoopOver(Node container) const;
    /// What a loop over `items()`, `enumerate` or `zip` gives at one place of its target.
    Sources itemsOfPairs(Node pairs, std::size_t place) const;
    std::vector<Node> classesOfOrigin(Node origin) const;
    /// Nothing while the answer depends on itself, as in `data = data.map(f)` in a loop.
    std::optional<ObjectKind> trace(Node expression, int depth) const;
    std::optional<ObjectKind> kindOfCall(const Call& call, int depth) const;
    ObjectKind kindOfClass(Node definition) const;

    const ProjectIndex& index_;
    const Script* onlyIn_;
    mutable std::map<Node, std::optional<ObjectKind>> kinds_;
    mutable std::map<Node, std::vector<Node>> origins_;
    /// The recursion depth of `originsOf`, and the number of steps that its outermost call may still take.
    mutable int nesting_ = 0;
    mutable int stepsLeft_ = 0;
};

}  // namespace npuwb
