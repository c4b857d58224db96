#include "core/source/python_names.h"

#include "core/base/strings.h"
#include "core/source/python_syntax.h"

namespace npuwb {
namespace {

using Kind = Binding::Kind;

/// Far more than real code has; it bounds the time and the stack on generated code.
constexpr std::size_t mostFollowed = 64;

bool isComprehension(Node node) {
    return node.isAnyOf(
        {"list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression"});
}

/// Defaults, decorators and base classes belong to the scope around a definition; only its body is inside.
Node scopeOf(Node node) {
    for (Node parent = node.parent(); parent; node = parent, parent = parent.parent()) {
        if (isComprehension(parent) ||
            (node.role() == "body" && parent.isAnyOf({"function_definition", "lambda", "class_definition"}))) {
            return parent;
        }
    }
    return node;
}

std::string dottedText(Node name) {
    std::string text(name.text());
    std::erase_if(text, [](char c) { return isBlank(c) || c == '\\'; });
    return text;
}

bool isUse(Node identifier) {
    const Node parent = identifier.parent();
    const std::string_view role = identifier.role();
    return role != "attribute" && role != "name" && role != "alias" &&
           !parent.isAnyOf({"dotted_name", "global_statement", "nonlocal_statement"});
}

/// Whether every path to `use` passes the binding.
bool dominates(const Binding& binding, Node use) {
    const Node statement = statementOf(binding.node);
    return statement.is("for_statement") ? statement.field("body").contains(use) : statement.parent().contains(use);
}

}  // namespace

PythonNames::PythonNames(Node module) {
    for (const std::string_view kind : {"global_statement", "nonlocal_statement"}) {
        for (const Node statement : module.all(kind)) {
            const Node scope = scopeOf(statement);
            const Node outer =
                kind == "global_statement" || !enclosingFunction(scope) ? module : enclosingFunction(scope);
            for (const Node name : statement.children()) {
                redirected_[{scope.index(), name.text()}] = outer;
            }
        }
    }
    addImports(module);
    for (const std::string_view kind : {"function_definition", "class_definition", "lambda"}) {
        for (const Node definition : module.all(kind)) {
            addParameters(definition);
            if (const Node name = definition.field("name")) {
                bind(name.text(), scopeOf(definition),
                     {Kind::Definition, name, definition, {}, definition.range().end});
            }
        }
    }
    addAssignments(module);
    for (auto& [name, scopes] : bindings_) {
        for (auto& [scope, bindings] : scopes) {
            std::ranges::stable_sort(bindings, {}, &Binding::offset);
        }
    }
    for (const Node identifier : module.all("identifier")) {
        if (isUse(identifier) && !boundIdentifiers_.contains(identifier.index())) {
            uses_.push_back(identifier);
            usesByName_[identifier.text()].push_back(identifier);
        }
    }
    for (const Node use : uses_) {
        resolveUse(use, 0);
    }
}

std::span<const Node> PythonNames::usesOf(std::string_view name) const {
    const auto found = usesByName_.find(name);
    return found == usesByName_.end() ? std::span<const Node>() : found->second;
}

void PythonNames::addImports(Node module) {
    for (const std::string_view kind : {"import_statement", "import_from_statement"}) {
        for (const Node statement : module.all(kind)) {
            const std::string from = dottedText(statement.field("module_name"));
            for (const Node item : statement.children()) {
                if (item.is("wildcard_import")) {
                    imports_.push_back({statement, item, from});
                }
                if (item.role() != "name") {
                    continue;
                }
                const Node alias = item.field("alias");
                const Node name = alias ? item.field("name") : item;
                const std::string path = from + (from.empty() || from.ends_with('.') ? "" : ".") + dottedText(name);
                const std::string_view bound = (alias ? alias : name.firstChild()).text();
                imports_.push_back({statement, item, path, bound});
                bind(bound, scopeOf(statement),
                     {Kind::Import,
                      item,
                      {},
                      alias || !from.empty() ? path : std::string(bound),
                      statement.range().end});
            }
        }
    }
    std::ranges::sort(imports_, {}, [](const Import& entry) { return entry.item.index(); });
}

void PythonNames::addParameters(Node function) {
    for (const Node parameter : function.field("parameters").children()) {
        Node name = parameter;
        while (name && !name.is("identifier")) {
            name = name.firstChild();
        }
        if (!name) {
            continue;
        }
        boundIdentifiers_.insert(name.index());
        const bool isStar = name.parent().isAnyOf({"list_splat_pattern", "dictionary_splat_pattern"});
        bind(name.text(), function, {isStar ? Kind::Unknown : Kind::Parameter, name, parameter});
    }
}

void PythonNames::addAssignments(Node module) {
    for (const Node assignment : module.all("assignment")) {
        Node value = assignment.field("right");
        while (value.is("assignment")) {
            value = value.field("right");
        }
        if (value) {
            bindTargets(assignment.field("left"), value, assignment.range().end);
        }
    }
    for (const Node walrus : module.all("named_expression")) {
        bindTargets(walrus.field("name"), walrus.field("value"), walrus.range().end);
    }
    for (const Node loop : module.all("for_statement")) {
        bindTargets(loop.field("left"), {}, loop.field("right").range().end);
    }
    for (const Node clause : module.all("for_in_clause")) {
        bindTargets(clause.field("left"), {}, 0);
    }
    for (const Node pattern : module.all("as_pattern")) {
        // For this analysis, `with x as y` binds `y` to `x` itself.
        bindTargets(pattern.field("alias"), pattern.parent().is("with_item") ? pattern.firstChild() : Node(),
                    pattern.range().end);
    }
}

void PythonNames::bindTargets(Node target, Node value, std::size_t offset) {
    for (std::vector<std::pair<Node, Node>> pending = {{target, value}}; !pending.empty();) {
        const auto [node, assigned] = pending.back();
        pending.pop_back();
        if (node.is("identifier")) {
            boundIdentifiers_.insert(node.index());
            bind(node.text(), scopeOf(node), {assigned ? Kind::Value : Kind::Unknown, node, assigned, {}, offset});
        } else if (node.is("as_pattern_target")) {
            pending.emplace_back(node.firstChild(), assigned);
        } else if (node && !node.isAnyOf({"attribute", "subscript"})) {
            const std::vector<Node> parts = node.children();
            const std::vector<Node> values =
                assigned.isAnyOf({"expression_list", "tuple", "list"}) ? assigned.children() : std::vector<Node>();
            for (std::size_t i = 0; i < parts.size(); ++i) {
                pending.emplace_back(
                    parts[i], values.size() == parts.size() && !node.is("list_splat_pattern") ? values[i] : Node());
            }
        }
    }
}

void PythonNames::bind(std::string_view name, Node scope, Binding binding) {
    const auto redirection = redirected_.find({scope.index(), name});
    bindings_[name][redirection == redirected_.end() ? scope.index() : redirection->second.index()].push_back(
        std::move(binding));
}

std::vector<const Binding*> PythonNames::bindingsReaching(Node identifier) const {
    const auto scopes = bindings_.find(identifier.text());
    if (scopes == bindings_.end()) {
        return {};
    }
    bool isDeferred = false;
    const Node innermost = scopeOf(identifier);
    for (Node scope = innermost; scope; scope = scope.parent() ? scopeOf(scope) : Node()) {
        const auto found = scopes->second.find(scope.index());
        const bool isFunction = scope.isAnyOf({"function_definition", "lambda"});
        if (found != scopes->second.end() && (scope == innermost || !scope.is("class_definition"))) {
            const std::vector<Binding>& bindings = found->second;
            // A function may be called at any time, so any outer binding may reach a use inside it.
            auto end = isDeferred ? bindings.end()
                                  : std::ranges::upper_bound(bindings, identifier.range().begin, {}, &Binding::offset);
            end = end == bindings.begin() && !scope.is("class_definition") ? bindings.end() : end;
            std::vector<const Binding*> reaching;
            for (auto binding = std::make_reverse_iterator(end);
                 binding != bindings.rend() && reaching.size() < mostFollowed; ++binding) {
                reaching.push_back(&*binding);
                if (!isDeferred && binding->offset <= identifier.range().begin && dominates(*binding, identifier)) {
                    break;
                }
            }
            if (!reaching.empty()) {
                return reaching;
            }
        }
        isDeferred |= isFunction;
    }
    return {};
}

std::vector<const Binding*> PythonNames::allBindingsOf(std::string_view name) const {
    std::vector<const Binding*> all;
    if (const auto scopes = bindings_.find(name); scopes != bindings_.end()) {
        for (const auto& [scope, bindings] : scopes->second) {
            for (const Binding& binding : bindings) {
                all.push_back(&binding);
            }
        }
    }
    return all;
}

std::vector<const Binding*> PythonNames::globalBindingsOf(std::string_view name) const {
    std::vector<const Binding*> global;
    if (const auto scopes = bindings_.find(name); scopes != bindings_.end() && scopes->second.contains(0)) {
        for (const Binding& binding : scopes->second.at(0)) {
            global.push_back(&binding);
        }
    }
    return global;
}

std::optional<std::string> PythonNames::resolve(Node expression) const {
    std::string attributes;
    for (expression = withoutParentheses(expression); expression.is("attribute");
         expression = withoutParentheses(expression.firstChild())) {
        attributes.insert(0, expression.field("attribute").text()).insert(0, ".");
        if (attributes.size() > 1000) {
            return std::nullopt;
        }
    }
    const auto root = expression.is("identifier") ? resolved_.find(expression.index()) : resolved_.end();
    return root != resolved_.end() && root->second ? std::optional(*root->second + attributes) : std::nullopt;
}

void PythonNames::resolveUse(Node identifier, int depth) {
    // The entry is made first, so that a name defined by itself resolves to nothing.
    if (identifier.is("identifier") && depth <= static_cast<int>(mostFollowed) &&
        resolved_.try_emplace(identifier.index()).second) {
        std::optional<std::string> name = resolveName(identifier, depth);
        resolved_[identifier.index()] = std::move(name);
    }
}

std::optional<std::string> PythonNames::resolveName(Node identifier, int depth) {
    const std::vector<const Binding*> bindings = bindingsReaching(identifier);
    if (bindings.empty()) {
        return "builtins." + std::string(identifier.text());
    }
    std::optional<std::string> chosen;
    for (const Binding* binding : bindings) {
        // `except ImportError: tf = None` does not make `tf` something else.
        if (binding->value.is("none")) {
            continue;
        }
        Node root = binding->kind == Kind::Value ? binding->value : Node();
        while (root.isAnyOf({"attribute", "parenthesized_expression"})) {
            root = root.firstChild();
        }
        resolveUse(root, depth + 1);
        const std::optional<std::string> name = binding->kind == Kind::Import  ? binding->imported
                                                : binding->kind == Kind::Value ? resolve(binding->value)
                                                                               : std::nullopt;
        const auto packageOf = [](const std::string& path) { return path.substr(0, path.find('.')); };
        const bool isRivalAlias = name && chosen && *name != *chosen && binding->kind == Kind::Value;
        const bool isRivalPackage =
            name && chosen && packageOf(*name) != packageOf(*chosen) && !binding->node.enclosing({"try_statement"});
        if (!name || isRivalAlias || isRivalPackage) {
            return std::nullopt;
        }
        // In `try: import a` with `except: import b`, the author prefers the first import.
        if (!chosen || binding->node.enclosing({"try_statement"})) {
            chosen = name;
        }
    }
    return chosen;
}

}  // namespace npuwb
