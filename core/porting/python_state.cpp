#include "core/porting/python_state.h"

#include <algorithm>

#include "core/base/strings.h"

namespace npuwb {
namespace {

constexpr std::size_t mostPlacesChecked = 200;
constexpr int deepestCaller = 3;

bool countsLoop(const Binding* binding) {
    const Node loop = statementOf(binding->node);
    const std::string_view source = loop.field("right").firstChild().text();
    return loop.is("for_statement") &&
           (isAnyOf(source, {"range", "trange"}) || contains(loop.field("right").text(), "tqdm(range(") ||
            (source == "enumerate" && loop.field("left").firstChild() == binding->node));
}

}  // namespace

bool isInLoop(Node node) {
    const Node loop = node.enclosing({"for_statement", "while_statement", "function_definition"});
    return loop && !loop.is("function_definition");
}

PythonState::PythonState(const Tracer& tracer, std::vector<Node> calls) : tracer_(tracer), calls_(std::move(calls)) {
    for (std::size_t next = 0; next < calls_.size() && calls_.size() < mostPlacesChecked; ++next) {
        const std::span<const Node> uses = tracer.index().usesOf(enclosingFunction(calls_[next]));
        for (const Node use : uses.first(std::min(uses.size(), mostPlacesChecked))) {
            if (!isAmong(use, calls_)) {
                calls_.push_back(use);
            }
        }
    }
}

bool PythonState::mayRunLater(Node code, int depth) const {
    const Node function = enclosingFunction(code);
    const std::string_view name = function.field("name").text();
    if (isAnyOf(name, {"__init__", "build"})) {
        return false;
    }
    const auto isInSameFile = [&](Node call) { return call.tree() == code.tree(); };
    if (!calls_.empty() && !tracer_.index().isImported(tracer_.index().fileOf(code)) &&
        std::ranges::none_of(calls_, isInSameFile)) {
        return false;
    }
    std::vector<Node> beside;
    std::ranges::copy_if(calls_, std::back_inserter(beside),
                         [&](Node call) { return isInSameFile(call) && enclosingFunction(call) == function; });
    const auto sharesLoop = [&](Node call) {
        Node loop = call.enclosing({"for_statement", "while_statement"});
        while (loop && !loop.contains(code)) {
            loop = loop.enclosing({"for_statement", "while_statement"});
        }
        return static_cast<bool>(loop);
    };
    const bool comesBetween = !beside.empty() && std::ranges::min(beside) < code && code < std::ranges::max(beside);
    // Keras calls a callback's `on_` methods while it trains.
    if (comesBetween || std::ranges::any_of(beside, sharesLoop) || (beside.empty() && isInLoop(code)) ||
        name.starts_with("on_")) {
        return true;
    }
    const std::span<const Node> uses = tracer_.index().usesOf(function);
    return (classOfMethod(function) && tracer_.index().hasUntracedUse(name)) ||
           (depth < deepestCaller && std::ranges::any_of(uses.first(std::min<std::size_t>(uses.size(), 20)),
                                                         [&](Node use) { return mayRunLater(use, depth + 1); }));
}

Node PythonState::findLateAssignment(std::string_view attribute) const {
    const std::span<const Node> named = tracer_.index().attributesNamed(attribute);
    const auto checked = named.first(std::min(named.size(), mostPlacesChecked));
    const auto late = std::ranges::find_if(checked, [&](Node use) { return isAssignedTo(use) && mayRunLater(use); });
    return late == checked.end() ? Node() : *late;
}

bool PythonState::isChangingName(Node name, Node function) const {
    const PythonNames& names = Script::of(name).names();
    const std::vector<const Binding*> bindings = names.bindingsReaching(name);
    const auto isOwn = [&](const Binding* binding) { return function.contains(binding->node); };
    if (bindings.empty() || std::ranges::any_of(bindings, isOwn) ||
        isFrameworkModule(names.resolve(name).value_or(""))) {
        return false;
    }
    // The variables of an enclosing function are created again each time that the inner function is created.
    const Node outer = enclosingFunction(bindings.front()->node);
    const auto changes = [&](Node target) {
        return outer.contains(function) && enclosingFunction(target) == outer
                   ? isInLoop(target) && bindings.front()->kind != Binding::Kind::Definition
                   : mayRunLater(target);
    };
    return std::ranges::any_of(bindings,
                               [&](const Binding* binding) {
                                   return binding->kind != Binding::Kind::Import &&
                                          binding->kind != Binding::Kind::Definition && changes(binding->node);
                               }) ||
           std::ranges::any_of(names.usesOf(name.text()), [&](Node use) {
               const bool isChanged = isAssignedTo(use) || (use.role() == "value" && isAssignedTo(use.parent())) ||
                                      use.parent().field("attribute").text() == "update";
               return isChanged && !names.bindingsReaching(use).empty() &&
                      isAmong(names.bindingsReaching(use).front(), bindings) && changes(use);
           });
}

bool PythonState::isChangingAttribute(Node attribute) const {
    const std::span<const Node> named = tracer_.index().attributesNamed(attribute.field("attribute").text());
    if (named.empty() || attribute.field("attribute").text() == "trainable") {
        return false;
    }
    const std::vector<Node> members = tracer_.membersNamedBy(attribute);
    const auto isSameAttribute = [&](Node other) {
        if (isSelfAttribute(other)) {
            return isAmong(other, members) ||
                   (other.enclosing({"class_definition"}) == attribute.enclosing({"class_definition"}) &&
                    isSelfAttribute(attribute));
        }
        return isSelfAttribute(attribute) || lastNameOf(other.firstChild()) == lastNameOf(attribute.firstChild());
    };
    return std::ranges::any_of(named.first(std::min(named.size(), mostPlacesChecked)), [&](Node other) {
        const bool isChanged = isAssignedTo(other) || (other.role() == "value" && isAssignedTo(other.parent()));
        return isChanged && isSameAttribute(other) && mayRunLater(other);
    });
}

Node PythonState::findChangingRead(Node function) const {
    for (const Node name : function.field("body").all("identifier")) {
        if (name.role() != "attribute" && name.role() != "name" && isChangingName(name, function)) {
            return name;
        }
    }
    for (const Node attribute : function.field("body").all("attribute")) {
        if (isChangingAttribute(attribute)) {
            return attribute;
        }
    }
    return {};
}

bool PythonState::changesEachCall(Node value, int depth) const {
    const auto changes = [&](Node part) { return depth < 2 * deepestCaller && changesEachCall(part, depth + 1); };
    if (value.is("call")) {
        const bool givesNumber = isAnyOf(value.firstChild().text(), {"min", "max", "float", "int", "pow", "round"}) ||
                                 isWithin(Script::of(value).calleeOf(value), {"math"});
        return givesNumber && std::ranges::any_of(value.field("arguments").children(), changes);
    }
    if (value.isAnyOf({"binary_operator", "parenthesized_expression", "conditional_expression"})) {
        // With a tensor on one side, the result is a tensor.
        return std::ranges::any_of(value.children(), changes) && std::ranges::none_of(value.all("call"), [](Node call) {
                   return isWithin(Script::of(call).calleeOf(call), {"tf", "numpy"});
               });
    }
    if (!value.is("identifier")) {
        return false;
    }
    const PythonNames& names = Script::of(value).names();
    const auto isNumber = [](Node origin) { return origin.isAnyOf({"integer", "float"}); };
    return std::ranges::any_of(names.bindingsReaching(value),
                               [&](const Binding* binding) {
                                   return countsLoop(binding) ||
                                          (binding->kind == Binding::Kind::Value && changes(binding->value));
                               }) ||
           (std::ranges::any_of(tracer_.originsOf(value), isNumber) &&
            std::ranges::any_of(names.usesOf(value.text()), isAssignedTo));
}

}  // namespace npuwb
