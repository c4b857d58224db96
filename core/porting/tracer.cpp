#include "core/porting/tracer.h"

#include <algorithm>
#include <set>

#include "core/base/number_parse.h"
#include "core/base/strings.h"

namespace npuwb {
namespace {

// These limit the work for one query, so that the total cost grows only linearly with the size of the source code.
constexpr int deepestNesting = 12;
constexpr int mostSteps = 2000;
constexpr std::size_t mostUses = 200;

void addAll(std::vector<Node>& nodes, std::span<const Node> more) {
    nodes.insert(nodes.end(), more.begin(), more.end());
}

bool hasDecorator(Node function, std::string_view name) {
    return function.parent().is("decorated_definition") &&
           std::ranges::any_of(function.parent().children(), [&](Node decorator) {
               return decorator.is("decorator") && decorator.firstChild().text().ends_with(name);
           });
}

std::vector<Node> resultsOf(Node function) {
    if (function.is("lambda")) {
        return {function.field("body")};
    }
    std::vector<Node> results;
    for (const Node statement : function.all("return_statement")) {
        if (enclosingFunction(statement) == function && statement.firstChild()) {
            results.push_back(statement.firstChild());
        }
    }
    return results;
}

/// How many of a function's first parameters a call does not write out: 1 for `self`, or 0.
std::size_t impliedParameters(const Call& call, Node function) {
    const bool passesSelf = !call.arguments().empty() && call.arguments().front().node.text() == "self" &&
                            call.receiver().is("identifier") && call.receiver().text() != "self" &&
                            call.callee().field("attribute").text() == "__init__";
    return classOfMethod(function) && !hasDecorator(function, "staticmethod") && !passesSelf ? 1 : 0;
}

}  // namespace

Node Tracer::definitionOf(Node callee) const {
    const std::vector<Node> origins = originsOf(callee);
    return origins.size() == 1 && origins[0].isAnyOf({"function_definition", "class_definition"}) ? origins[0] : Node();
}

std::vector<Node> Tracer::usesOf(Node function) const {
    std::vector<Node> uses;
    addAll(uses, index_.usesOf(function));
    if (const Node owner = classOfMethod(function); owner && function.field("name").text() == "__init__") {
        std::vector<Node> classes = {owner};
        std::ranges::copy_if(index_.subclassesOf(owner), std::back_inserter(classes),
                             [&](Node heir) { return index_.membersOf(heir, "__init__").empty(); });
        for (const Node named : classes) {
            std::ranges::copy_if(index_.usesOf(named), std::back_inserter(uses),
                                 [](Node use) { return use.role() == "function"; });
        }
    }
    std::erase_if(uses, [&](Node use) { return !mayEnter(use); });
    return uses;
}

Node Tracer::parameterTaking(const Argument& argument, const Call& call, Node function) {
    const std::size_t implied = impliedParameters(call, function);
    const std::vector<Node> parameters = function.field("parameters").children();
    for (std::size_t place = implied; place < parameters.size(); ++place) {
        const Node name = parameters[place].is("identifier") ? parameters[place] : parameters[place].firstChild();
        if (parameters[place].text().starts_with('*')) {
            break;
        }
        if (const auto given = call.find(place - implied, name.text()); given && given->node == argument.node) {
            return name;
        }
    }
    return {};
}

Tracer::Sources Tracer::sourcesOfParameter(const Binding& parameter) const {
    if (const Node type = parameter.value.field("type");
        type && kindMadeBy(Script::of(type).nameOf(type.firstChild())) != ObjectKind::Unknown) {
        return {type};
    }
    if (isSelfParameter(parameter.node)) {
        return {parameter.node};
    }
    const Node function = parameter.value.parent().parent();
    const std::vector<Node> parameters = parameter.value.parent().children();
    const auto position = static_cast<std::size_t>(std::ranges::find(parameters, parameter.value) - parameters.begin());
    if (index_.usesOf(function).size() > mostUses) {
        return {Node()};
    }
    Sources sources;
    for (const Node use : usesOf(function)) {
        if (use.role() != "function") {
            sources.emplace_back();
            continue;
        }
        const Call call(use.parent());
        const auto argument = call.find(position - impliedParameters(call, function), parameter.node.text());
        sources.push_back(argument ? argument->value : call.hasStar() ? Node() : parameter.value.field("value"));
    }
    return sources.empty() ? std::vector{Node()} : sources;
}

Tracer::Sources Tracer::itemsOf(Node container, std::optional<std::size_t> place) const {
    Sources items;
    for (const Node origin : originsOf(container)) {
        const std::vector<Node> parts = origin.children();
        if (origin.isAnyOf({"list_comprehension", "dictionary_comprehension"})) {
            items.push_back(parts[0].is("pair") ? parts[0].field("value") : parts[0]);
        } else if (origin.is("call") && origin.firstChild().field("attribute").text() == "values") {
            for (const Node table : originsOf(Call(origin).receiver())) {
                addAll(items, table.isAnyOf({"dictionary", "dictionary_comprehension"}) ? itemsOf(table) : Sources(1));
            }
        } else if (!origin.isAnyOf({"list", "tuple", "expression_list", "dictionary"})) {
            items.emplace_back();
        } else if (place && !origin.is("dictionary") && !parts.empty()) {
            items.push_back(*place < parts.size() && origin.all("list_splat").empty() ? parts[*place] : Node());
        } else {
            std::ranges::transform(parts, std::back_inserter(items),
                                   [](Node part) { return part.is("pair") ? part.field("value") : part; });
        }
        // If a list starts empty, its items come from the `append` calls in the same scope.
        const Node target = origin.is("list") && parts.empty() ? assignmentTargetOf(origin) : Node();
        const Node scope =
            enclosingFunction(origin) || !target ? enclosingFunction(origin) : Script::of(origin).module();
        for (const Node call : target ? scope.all("call") : std::span<const Node>()) {
            if (call.firstChild().text() == std::string(target.text()) + ".append") {
                items.push_back(call.field("arguments").firstChild());
            }
        }
    }
    return items.empty() ? std::vector{Node()} : items;
}

Tracer::Sources Tracer::itemsInLoopOver(Node container) const {
    const auto isTable = [](Node origin) { return origin.isAnyOf({"dictionary", "dictionary_comprehension"}); };
    return std::ranges::any_of(originsOf(container), isTable) ? Sources(1) : itemsOf(container);
}

Tracer::Sources Tracer::itemsOfPairs(Node pairs, std::size_t place) const {
    const Call call(pairs);
    const std::string_view maker = call.receiver() ? call.callee().field("attribute").text() : call.callee().text();
    const std::optional<Argument> listed = call.find(maker == "zip" ? place : 0, "");
    return maker == "items" && place == 1                                       ? itemsOf(call.receiver())
           : listed && (maker == "zip" || (maker == "enumerate" && place == 1)) ? itemsInLoopOver(listed->value)
                                                                                : std::vector{Node()};
}

Tracer::Sources Tracer::valuesAssignedTo(Node target) const {
    const Node pattern = isUnpacking(target.parent()) ? target.parent() : target;
    const Node owner = pattern.parent();
    const std::vector<Node> targets = pattern.children();
    const auto place = static_cast<std::size_t>(std::ranges::find(targets, target) - targets.begin());
    if (pattern.role() == "left" && owner.isAnyOf({"for_statement", "for_in_clause"})) {
        return pattern == target ? itemsInLoopOver(owner.field("right")) : itemsOfPairs(owner.field("right"), place);
    }
    if (pattern.role() != "left" || !owner.is("assignment")) {
        return {Node()};
    }
    Node value = owner.field("right");
    while (value.is("assignment")) {
        value = value.field("right");
    }
    if (pattern == target) {
        return {value};
    }
    return pattern.all("list_splat_pattern").empty() ? itemsOf(value, place) : std::vector{Node()};
}

Tracer::Sources Tracer::sourcesOfName(Node name) const {
    const Script& script = Script::of(name);
    std::vector<const Binding*> bindings =
        name.is("identifier") ? script.names().bindingsReaching(name) : std::vector<const Binding*>();
    std::erase_if(bindings, [](const Binding* binding) { return binding->kind == Binding::Kind::Import; });
    if (const ProjectIndex::Link* link = index_.linkAt(name)) {
        std::ranges::copy_if(link->bindings, std::back_inserter(bindings), [&](const Binding* binding) {
            return mayEnter(binding->node) && !isAmong(binding, bindings);
        });
    }
    Sources sources;
    for (const Binding* binding : bindings) {
        addAll(sources, binding->kind == Binding::Kind::Parameter ? sourcesOfParameter(*binding)
                        : binding->kind == Binding::Kind::Unknown ? valuesAssignedTo(binding->node)
                                                                  : std::vector{binding->value});
    }
    return sources;
}

std::vector<Node> Tracer::classesOfOrigin(Node origin) const {
    if (isSelfParameter(origin)) {
        return {origin.enclosing({"class_definition"})};
    }
    std::vector<Node> classes = origin.is("call") ? originsOf(origin.firstChild()) : std::vector<Node>();
    std::erase_if(classes, [](Node callee) { return !callee.is("class_definition"); });
    return classes;
}

std::vector<Node> Tracer::classesOf(Node expression) const {
    std::vector<Node> classes;
    for (const Node origin : originsOf(expression)) {
        addAll(classes, classesOfOrigin(origin));
    }
    return classes;
}

std::vector<Node> Tracer::membersNamedBy(Node attribute) const {
    const std::string_view name = attribute.field("attribute").text();
    std::vector<Node> members;
    const auto addOwn = [&](Node owner) {
        const std::span<const Node> own = mayEnter(owner) ? index_.membersOf(owner, name) : std::span<const Node>();
        std::ranges::copy_if(own, std::back_inserter(members), [&](Node found) { return !isAmong(found, members); });
        return !own.empty() && own.front().is("function_definition");
    };
    // A method hides those of the base classes.
    const auto addInherited = [&](Node owner, std::ptrdiff_t skipped) {
        const std::vector<Node> lineage = index_.lineageOf(owner);
        return std::any_of(lineage.begin() + skipped, lineage.end(), addOwn);
    };
    for (const Node origin : originsOf(attribute.firstChild())) {
        const std::vector<Node> classes = origin.is("class_definition") ? std::vector{origin} : classesOfOrigin(origin);
        for (const Node owner : classes) {
            addInherited(owner, 0);
            if (isSelfParameter(origin) && index_.subclassesOf(owner).size() <= mostUses) {
                std::ranges::for_each(index_.subclassesOf(owner), addOwn);
            }
        }
        if (origin.is("call") && origin.firstChild().text() == "super") {
            addInherited(origin.enclosing({"class_definition"}), 1);
        } else if (!origin ||
                   (classes.empty() && origin.isAnyOf({"call", "attribute", "subscript"}) &&
                    Script::of(origin).nameOf(origin).empty() && Script::of(origin).calleeOf(origin).empty())) {
            members.emplace_back();
        }
    }
    return members;
}

Tracer::Sources Tracer::sourcesOfAttribute(Node attribute) const {
    const std::vector<Node> members = membersNamedBy(attribute);
    Sources sources;
    if (std::ranges::all_of(members, std::logical_not())) {
        return sources;
    }
    for (const Node member : members) {
        addAll(sources, !member.is("function_definition")  ? valuesAssignedTo(member)
                        : hasDecorator(member, "property") ? resultsOf(member)
                                                           : std::vector{member});
    }
    return sources;
}

Tracer::Sources Tracer::sourcesOfCall(Node call) const {
    const std::vector<Node> callees = originsOf(call.firstChild());
    const auto isFunction = [](Node callee) { return callee.isAnyOf({"function_definition", "lambda"}); };
    Sources sources;
    if (std::ranges::none_of(callees, isFunction)) {
        return sources;
    }
    for (const Node callee : callees) {
        addAll(sources, isFunction(callee) ? resultsOf(callee) : std::vector{Node()});
    }
    return sources;
}

std::optional<Tracer::Sources> Tracer::sourcesOf(Node expression) const {
    if (!expression || isSelfParameter(expression) ||
        isWithin(Script::of(expression).nameOf(expression), {"tf", "npu", "hvd"})) {
        return std::nullopt;
    }
    Sources sources;
    if (expression.is("parenthesized_expression")) {
        sources = {expression.firstChild()};
    } else if (expression.isAnyOf({"conditional_expression", "boolean_operator"})) {
        sources = {expression.firstChild(), expression.children().back()};
    } else if (expression.is("identifier") || index_.linkAt(expression) != nullptr) {
        sources = sourcesOfName(expression);
    } else if (expression.is("attribute")) {
        sources = sourcesOfAttribute(expression);
    } else if (expression.is("call")) {
        sources = sourcesOfCall(expression);
    } else if (expression.is("subscript") && !expression.field("subscript").is("slice")) {
        const std::optional<double> place = parseNumber(expression.field("subscript").text());
        sources = itemsOf(expression.firstChild(), place && *place >= 0 && *place < 100
                                                       ? std::optional(static_cast<std::size_t>(*place))
                                                       : std::nullopt);
        if (std::ranges::all_of(sources, std::logical_not())) {
            sources.clear();
        }
    }
    std::erase_if(sources, [](Node source) { return source.is("none"); });
    return sources.empty() ? std::nullopt : std::optional(sources);
}

std::vector<Node> Tracer::originsOf(Node expression) const {
    if (nesting_ >= deepestNesting) {
        return {Node()};
    }
    // The entry is made first, so that a value that comes from itself adds nothing.
    if (const auto [known, isNew] = origins_.try_emplace(expression); !isNew) {
        return known->second;
    }
    stepsLeft_ = nesting_++ == 0 ? mostSteps : stepsLeft_;
    std::vector<Node> origins;
    std::set<Node> visited;
    for (std::vector<Node> pending = {expression}; !pending.empty();) {
        const Node node = --stepsLeft_ < 0 ? Node() : pending.back();
        pending.resize(stepsLeft_ < 0 ? 0 : pending.size() - 1);
        if (!visited.insert(node).second) {
            continue;
        }
        if (const auto sources = sourcesOf(node)) {
            addAll(pending, *sources);
        } else {
            origins.push_back(node);
        }
    }
    --nesting_;
    return origins_[expression] = origins;
}

}  // namespace npuwb
