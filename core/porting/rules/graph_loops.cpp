#include "core/porting/rules/graph_loops.h"

#include "core/base/strings.h"
#include "core/porting/rules/helper_functions.h"

namespace npuwb::rules {
namespace {

struct BatchDraw {
    Node call;
    std::vector<CallFrame> frames;
};

Node iteratorDrawnBy(const RuleContext& context, const Call& call) {
    if (context.script.nameOf(call.callee()) == "builtins.next" || call.callee().text() == "next") {
        return call.arguments().empty() ? Node() : call.arguments().front().value;
    }
    return call.callee().field("attribute").text() == "get_next" ? call.receiver() : Node();
}

void collectDraws(const RuleContext& context, const std::vector<CallFrame>& frames, std::vector<BatchDraw>& draws,
                  std::vector<Node>& traced) {
    constexpr std::size_t deepest = 4;
    constexpr std::size_t mostFunctions = 200;
    const Node function = frames.back().function;
    traced.push_back(function);
    const auto enter = [&](Node callee, Node call, bool isDirect) {
        const Node inner = callee.is("lambda") ? callee : context.tracer.definitionOf(callee);
        if (inner.isAnyOf({"function_definition", "lambda"}) && frames.size() < deepest &&
            traced.size() < mostFunctions) {
            std::vector<CallFrame> deeper = frames;
            deeper.push_back({inner, call, isDirect});
            collectDraws(context, deeper, draws, traced);
        }
    };
    for (const Node node : function.all("call")) {
        if (node.enclosing({"function_definition", "lambda"}) != function) {
            continue;
        }
        const Call call(node);
        if (iteratorDrawnBy(context, call)) {
            draws.push_back({node, frames});
        }
        enter(call.callee(), node, true);
        for (const Argument& argument : call.arguments()) {
            enter(argument.value, node, false);
        }
    }
}

/// AutoGraph also makes a graph loop of Python's range, if that gets a tensor.
bool isTensorRange(const RuleContext& context, Node range) {
    const auto isTensor = [&](Node origin) { return isWithin(context.script.calleeOf(origin), {"tf"}); };
    return context.script.calleeOf(range) == "tf.range" ||
           (range.field("function").text() == "range" &&
            std::ranges::any_of(Call(range).arguments(), [&](const Argument& argument) {
                return std::ranges::any_of(context.tracer.originsOf(argument.value), isTensor);
            }));
}

bool isGraphLoop(const RuleContext& context, Node node) {
    return node.is("while_statement") || context.script.calleeOf(node) == "tf.while_loop" ||
           (node.is("for_statement") && isTensorRange(context, node.field("right")));
}

/// The loops and conditions around a read from an iterator, innermost first, each with the number of frames down to it.
std::vector<std::pair<Node, std::size_t>> controlsAround(const RuleContext& context, const BatchDraw& draw) {
    std::vector<std::pair<Node, std::size_t>> controls;
    Node code = draw.call;
    for (std::size_t depth = draw.frames.size(); depth > 0; --depth) {
        for (; code && code != draw.frames[depth - 1].function; code = code.parent()) {
            if (isGraphLoop(context, code) ||
                code.isAnyOf({"for_statement", "if_statement", "conditional_expression", "list_comprehension"})) {
                controls.emplace_back(code, depth);
            }
        }
        code = draw.frames[depth - 1].call;
    }
    return controls;
}

Node countOfRange(const RuleContext& context, Node loop) {
    const Node range = loop.field("right");
    const bool endsEarly = std::ranges::any_of(Names{"break_statement", "continue_statement", "return_statement"},
                                               [&](std::string_view kind) { return !loop.all(kind).empty(); });
    if (!loop.is("for_statement") || endsEarly || Call(range).hasStar()) {
        return {};
    }
    std::vector<Argument> bounds = Call(range).arguments();
    std::erase_if(bounds, [](const Argument& argument) { return isAnyOf(argument.keyword, {"dtype", "name"}); });
    const bool startsAtZero = bounds.size() == 2 && constantOf(context, bounds.front().value).text() == "0" &&
                              bounds.back().keyword != "delta";
    return bounds.size() == 1 || startsAtZero ? bounds.back().value : Node();
}

/// Rewrites an expression of a traced function with the names of the code that calls the tf.function.
class CountSpeller {
public:
    CountSpeller(const RuleContext& context, const std::vector<CallFrame>& frames)
        : context_(context), frames_(frames) {}

    /// `depth` is the number of frames down to the expression. Empty if it cannot be spelled.
    std::string spell(Node expression, std::size_t depth) {
        constexpr int mostSteps = 100;
        expression = withoutParentheses(expression);
        if (++steps_ > mostSteps) {
            return {};
        }
        if (expression.isAnyOf({"integer", "string"})) {
            return std::string(expression.text());
        }
        if (expression.is("identifier")) {
            return depth == 0 ? std::string(expression.text()) : spellName(expression, depth);
        }
        if (expression.is("call") &&
            isAnyOf(context_.script.calleeOf(expression), {"tf.constant", "tf.convert_to_tensor", "tf.cast"})) {
            const std::vector<Argument> arguments = Call(expression).arguments();
            return arguments.empty() ? "" : spell(arguments.front().value, depth);
        }
        return spellParts(expression, depth);
    }

private:
    /// Only expressions that can be evaluated twice without a side effect are written.
    std::string spellParts(Node expression, std::size_t depth) {
        std::vector<Node> parts;
        if (expression.is("attribute")) {
            parts = {expression.firstChild()};
        } else if (expression.isAnyOf({"binary_operator", "subscript"})) {
            parts = expression.children();
        } else if (isAnyOf(expression.field("function").text(), {"min", "max", "int", "len"})) {
            parts = Call(expression).list().children();
        }
        if (parts.empty() || contains(expression.text(), "\n")) {
            return {};
        }
        std::string text(expression.text());
        // The parts are replaced from the end, so that the offsets of the others stay valid.
        std::ranges::reverse(parts);
        for (const Node part : parts) {
            const std::string spelled = spell(part, depth);
            if (spelled.empty()) {
                return {};
            }
            const bool needsParentheses =
                spelled != part.text() && !expression.is("call") && spelled.find_first_of("+-*/%") != std::string::npos;
            text.replace(part.range().begin - expression.range().begin, part.text().size(),
                         needsParentheses ? "(" + spelled + ")" : spelled);
        }
        return text;
    }

    std::string spellName(Node name, std::size_t depth) {
        const CallFrame& frame = frames_[depth - 1];
        std::vector<Node> assignments;
        for (const std::string_view kind : {"assignment", "augmented_assignment"}) {
            std::ranges::copy_if(frame.function.all(kind), std::back_inserter(assignments), [&](Node assignment) {
                return assignment.firstChild().text() == name.text() && !assignment.contains(name);
            });
        }
        if (!assignments.empty()) {
            const bool isPlain = assignments.size() == 1 && assignments.front().is("assignment") &&
                                 statementOf(assignments.front()).parent() == frame.function.field("body");
            return isPlain ? spell(assignments.front().field("right"), depth) : "";
        }
        const std::vector<Node> parameters = frame.function.field("parameters").children();
        const auto parameter = std::ranges::find(parameters, name.text(), [](Node node) {
            return (node.is("identifier") ? node : node.firstChild()).text();
        });
        if (parameter == parameters.end()) {
            return isSameAtCall(name) ? std::string(name.text()) : std::string(constantOf(context_, name).text());
        }
        const Call call(frame.call);
        const std::ptrdiff_t position = parameter - parameters.begin() - (parameters.front().text() == "self" ? 1 : 0);
        if (!frame.isDirect || position < 0) {
            return frame.isDirect ? spell(call.receiver(), depth - 1) : "";
        }
        if (const auto argument = call.find(static_cast<std::size_t>(position), name.text())) {
            return spell(argument->value, depth - 1);
        }
        return call.hasStar() ? "" : std::string(constantOf(context_, parameter->field("value")).text());
    }

    /// Whether a global or enclosing name is visible at the outermost call, and not hidden there.
    bool isSameAtCall(Node name) const {
        if (!context_.script.module().contains(name)) {
            return false;
        }
        const auto reaches = [](const Binding* binding, Node code) {
            const Node scope = enclosingFunction(binding->node);
            return !scope || scope.contains(code);
        };
        const std::vector<const Binding*> bindings = context_.script.names().allBindingsOf(name.text());
        return !bindings.empty() && std::ranges::all_of(bindings, [&](const Binding* binding) {
            return reaches(binding, name) == reaches(binding, frames_.front().call);
        });
    }

    const RuleContext& context_;
    const std::vector<CallFrame>& frames_;
    int steps_ = 0;
};

}  // namespace

GraphLoop findGraphLoop(const RuleContext& context, Node function) {
    GraphLoop found;
    std::vector<BatchDraw> draws;
    collectDraws(context, {{function, Node()}}, draws, found.traced);
    const auto isLoop = [&](const auto& control) { return isGraphLoop(context, control.first); };
    bool isRegular = true;
    std::vector<std::string_view> iterators;
    for (const BatchDraw& draw : draws) {
        const auto controls = controlsAround(context, draw);
        if (const auto loop = std::ranges::find_if(controls, isLoop); loop != controls.end() && !found.loop) {
            found.loop = loop->first;
            found.frames = draw.frames;
            found.frames.resize(loop->second);
        }
        const std::string_view iterator = iteratorDrawnBy(context, Call(draw.call)).text();
        isRegular =
            isRegular && controls.size() == 1 && controls.front().first == found.loop && !isAmong(iterator, iterators);
        iterators.push_back(iterator);
    }
    found.count = found.loop && isRegular ? countOfRange(context, found.loop) : Node();
    return found;
}

std::string spellCountAt(const RuleContext& context, GraphLoop loop, Node call) {
    if (!loop.count) {
        return {};
    }
    loop.frames.front().call = call;
    return CountSpeller(context, loop.frames).spell(loop.count, loop.frames.size());
}

}  // namespace npuwb::rules
