#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "core/source/syntax_tree.h"

namespace npuwb {

struct Import {
    Node statement;
    /// The part of the statement that names it.
    Node item;
    /// "a.b.c" for `import a.b.c` and `from a.b import c`; "a.b" for `from a.b import *`. A relative one starts with
    /// dots.
    std::string path;
    /// The name that it binds; empty for a star.
    std::string_view name;
};

struct Binding {
    enum class Kind { Import, Value, Parameter, Definition, Unknown };

    Kind kind = Kind::Unknown;
    /// The name where it is bound, or the import's item.
    Node node;
    /// The expression assigned, or the function or class defined.
    Node value;
    /// The dotted path that an imported name refers to.
    std::string imported;
    /// Where it takes effect.
    std::size_t offset = 0;
};

/// Python's scopes and bindings, as far as they are known without running the code.
class PythonNames {
public:
    explicit PythonNames(Node module);

    const std::vector<Import>& imports() const { return imports_; }
    /// The identifiers whose value is read.
    const std::vector<Node>& uses() const { return uses_; }

    /// The uses of one name, in any scope.
    std::span<const Node> usesOf(std::string_view name) const;
    /// The bindings that may reach a use, the latest first.
    std::vector<const Binding*> bindingsReaching(Node identifier) const;
    /// The bindings of a name in any scope.
    std::vector<const Binding*> allBindingsOf(std::string_view name) const;

    /// The bindings that make the name an attribute of the module.
    std::vector<const Binding*> globalBindingsOf(std::string_view name) const;
    /// The dotted name that an expression refers to, through imports and aliases. An unbound `x` is "builtins.x".
    std::optional<std::string> resolve(Node expression) const;

private:
    using Scope = std::uint32_t;

    void addImports(Node module);
    void addParameters(Node function);
    void addAssignments(Node module);
    void bindTargets(Node target, Node value, std::size_t offset);
    void bind(std::string_view name, Node scope, Binding binding);
    std::optional<std::string> resolveName(Node identifier, int depth);
    void resolveUse(Node identifier, int depth);

    std::vector<Import> imports_;
    std::vector<Node> uses_;
    std::unordered_map<std::string_view, std::vector<Node>> usesByName_;
    std::unordered_set<std::uint32_t> boundIdentifiers_;
    /// Names that `global` or `nonlocal` sends to another scope.
    std::map<std::pair<Scope, std::string_view>, Node> redirected_;
    std::unordered_map<std::string_view, std::map<Scope, std::vector<Binding>>> bindings_;
    /// For every use. It is complete once the constructor ends, so threads may share the object.
    std::unordered_map<std::uint32_t, std::optional<std::string>> resolved_;
};

}  // namespace npuwb
