#pragma once

#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "core/porting/script.h"

namespace npuwb {

enum class ObjectKind { Unknown, Dataset, KerasModel, Estimator, Supervisor, Strategy, Session, ProcessContext };

/// Follows values through one file: variables, attributes of `self`, and local functions' results and parameters.
class Tracer {
public:
    explicit Tracer(const Script& script);

    /// Known only if every path that can be followed agrees.
    ObjectKind kindOf(Node expression) const;

    /// The expressions that a value may come from, followed as far as they lead. A null one is unknown.
    std::vector<Node> originsOf(Node expression) const;

    /// The function or class of this file that a callee names.
    Node definitionOf(Node callee) const;
    /// The calls and decorators in this file that use a function.
    std::vector<Node> usesOf(Node function) const;

private:
    /// One step back; nothing if the expression is itself an origin.
    std::optional<std::vector<Node>> sourcesOf(Node expression) const;
    std::vector<Node> sourcesOfParameter(const Binding& parameter) const;
    /// Nothing while the answer depends on itself, as in `data = data.map(f)` in a loop.
    std::optional<ObjectKind> trace(Node expression, int depth) const;
    std::optional<ObjectKind> kindOfCall(const Call& call, int depth) const;
    ObjectKind kindOfClass(Node definition, int depth) const;

    const Script& script_;
    /// By class and attribute name.
    std::multimap<std::pair<std::uint32_t, std::string_view>, Node> selfAssignments_;
    std::multimap<std::string_view, Node> usesByName_;
    mutable std::unordered_map<std::uint32_t, std::optional<ObjectKind>> kinds_;
};

/// What calling a TensorFlow or adapter name makes.
ObjectKind kindMadeBy(std::string_view name);

/// The place of `config` among the parameters of an Estimator class; nothing for another name.
std::optional<std::size_t> estimatorConfigPosition(std::string_view name, bool isVersion2);

}  // namespace npuwb
