#include <fmt/core.h>

#include "core/porting/graph_tracing.h"
#include "core/porting/rules/families.h"
#include "core/porting/rules/graph_loops.h"
#include "core/porting/rules/helper_functions.h"

namespace npuwb::rules {
namespace {

constexpr std::string_view followFunction = "follow_npu_loop_size";
constexpr std::string_view followText = R"py((model):
	"""Give the NPU the number of steps before each run, since Keras shortens the last run of an epoch."""

	def following(make_function):
		def make(*args, **kwargs):
			function = make_function(*args, **kwargs)

			def run(iterator):
				{}(int(model._steps_per_execution.numpy()))
				return function(iterator)

			run.sets_loop_size = True
			return function if hasattr(function, "sets_loop_size") else run

		return make

	for name in ("make_train_function", "make_test_function", "make_predict_function"):
		setattr(model, name, following(getattr(model, name))))py";

/// A call that needs the loop size: of a tf.function with a loop, or of Keras's `compile`.
struct LoopSite {
    Node call;
    /// Empty if it cannot be spelled.
    std::string count;
    /// Only for `compile`.
    Node stepsPerExecution;
};

Node functionGivenTo(const RuleContext& context, Node call) {
    const auto function = context.script.calleeOf(call) == "tf.function" ? Call(call).find(0, "func") : std::nullopt;
    return function ? context.tracer.definitionOf(function->value) : Node();
}

class LoopFinder {
public:
    explicit LoopFinder(const RuleContext& context) : context_(context) {
        for (const Node function : context.script.module().all("function_definition")) {
            if (isDecoratedAsGraph(context.tracer, function)) {
                addOwn(function, function);
            }
        }
        for (const Call& call : context.script.callsTo({"tf.function"})) {
            addOwn(functionGivenTo(context, call.node()), call.node());
        }
    }

    std::vector<LoopSite> findCalls() {
        std::vector<LoopSite> sites;
        for (const Node call : context_.script.module().all("call")) {
            const Node function = graphFunctionCalledBy(Call(call));
            if (function && loopOf(function).loop && !traced_.contains(enclosingFunction(call))) {
                called_.insert(function);
                sites.push_back({call, spellCountAt(context_, loopOf(function), call), Node()});
            }
        }
        return sites;
    }

    /// The loops in this file's functions that are run in a way that `findCalls` could not follow.
    std::vector<Node> findUnfollowed() {
        std::vector<Node> places;
        for (const auto& [function, place] : own_) {
            if (!loopOf(function).loop) {
                continue;
            }
            const std::vector<Node> uses = context_.tracer.usesOf(function);
            const auto isCall = [](Node use) { return use.role() == "function"; };
            const auto isFollowed = [&](Node use) {
                return isCall(use) || use.role() == "object" || isArgumentOf(context_, use, {"tf.function"});
            };
            const Node loop = loopOf(function).loop;
            if (!std::ranges::all_of(uses, isFollowed) ||
                (!called_.contains(function) && std::ranges::none_of(uses, isCall))) {
                places.push_back(context_.script.module().contains(loop) ? loop : place);
            }
        }
        return places;
    }

private:
    void addOwn(Node function, Node place) {
        if (function.is("function_definition")) {
            own_.emplace(function, place);
            traced_.insert(loopOf(function).traced.begin(), loopOf(function).traced.end());
            if (loopOf(function).loop && function.enclosing({"class_definition"})) {
                loopingMethods_.emplace(function.field("name").text(), function);
            }
        }
    }

    const GraphLoop& loopOf(Node function) {
        const auto known = loops_.find(function);
        return (known != loops_.end() ? known : loops_.emplace(function, findGraphLoop(context_, function)).first)
            ->second;
    }

    Node graphFunctionCalledBy(const Call& call) const {
        if (const Node function = context_.tracer.definitionOf(call.callee())) {
            return isDecoratedAsGraph(context_.tracer, function) ? function : Node();
        }
        if (const auto method = loopingMethods_.find(call.callee().field("attribute").text());
            method != loopingMethods_.end() && loopingMethods_.count(method->first) == 1 &&
            isDecoratedAsGraph(context_.tracer, method->second)) {
            return method->second;
        }
        if (own_.empty() || context_.script.referenceAt(call.callee()) != nullptr) {
            return {};
        }
        for (const Node origin : context_.tracer.originsOf(call.callee())) {
            if (const Node function = functionGivenTo(context_, origin); function.is("function_definition")) {
                return function;
            }
        }
        return {};
    }

    const RuleContext& context_;
    std::map<Node, GraphLoop> loops_;
    std::multimap<std::string_view, Node> loopingMethods_;
    /// The functions that this file turns into graphs, each with the place where that happens.
    std::map<Node, Node> own_;
    std::set<Node> traced_;
    std::set<Node> called_;
};

/// Whether a flag such as `args.steps` is defined in this file with a number as its default.
bool hasNumberAsDefault(const RuleContext& context, Node flag) {
    const std::vector<std::string> name = wordsOf(flag.field("attribute").text());
    return !name.empty() && std::ranges::any_of(context.script.module().all("call"), [&](Node node) {
        const Call call(node);
        const auto fallback = call.find(1, "default");
        return fallback && fallback->value.is("integer") &&
               wordsOf(stringValue(call.arguments().front().value).value_or("")) == name;
    });
}

void findCompileSites(const RuleContext& context, std::vector<LoopSite>& sites) {
    constexpr std::size_t position = 6;
    for (const Call& call : context.script.methodCalls("compile")) {
        const bool isModel = context.tracer.kindOf(call.receiver()) == ObjectKind::KerasModel;
        auto steps = call.find(isModel ? position : Call::keywordOnly, "steps_per_execution");
        steps = steps ? steps : call.find(Call::keywordOnly, "experimental_steps_per_execution");
        if (!steps) {
            const auto holdsIt = [&](const Argument& argument) {
                return argument.node.is("dictionary_splat") &&
                       std::ranges::any_of(context.tracer.originsOf(argument.node.firstChild()),
                                           [](Node origin) { return contains(origin.text(), "steps_per_execution"); });
            };
            if (std::ranges::any_of(call.arguments(), holdsIt)) {
                sites.push_back({call.node(), "", call.list()});
            }
        } else if (!steps->value.is("none") && constantOf(context, steps->value).text() != "1") {
            const bool isPlain = steps->value.isAnyOf({"integer", "identifier", "attribute", "subscript"}) &&
                                 steps->value.all("call").empty();
            sites.push_back({call.node(), isPlain ? std::string(steps->value.text()) : "", steps->value});
        }
    }
}

/// Where the script sets the loop size, and to what.
struct SizeSetting {
    Node place;
    std::string count;
};

std::string constantOrText(const RuleContext& context, const std::string& count, Node near) {
    for (const Binding* binding : context.script.names().allBindingsOf(count)) {
        const Node scope = enclosingFunction(binding->node);
        if (binding->kind == Binding::Kind::Value && binding->value.is("integer") && (!scope || scope.contains(near)) &&
            context.script.names().allBindingsOf(count).size() == 1) {
            return std::string(binding->value.text());
        }
    }
    return count;
}

std::vector<SizeSetting> findSizeSettings(const RuleContext& context) {
    std::vector<SizeSetting> settings;
    if (contains(context.source().text(), "NPU_LOOP_SIZE")) {
        for (const Node name : context.script.module().all("string")) {
            if (stringValue(name) == "NPU_LOOP_SIZE") {
                const Node value =
                    name.parent().is("subscript") ? name.parent().parent().field("right") : name.nextSibling();
                settings.push_back({name, stringValue(value).value_or(std::string(value.text()))});
            }
        }
    }
    for (const Call& call : context.script.callsTo({"npu.set_npu_loop_size"})) {
        if (!call.arguments().empty() && !isInHelper(call.node(), followFunction)) {
            settings.push_back({call.node(), std::string(call.arguments().front().value.text())});
        }
    }
    return settings;
}

/// A size counts as right unless it is a different number, or is the count of another call.
bool hasRightSize(const RuleContext& context, const LoopSite& site, const std::vector<LoopSite>& sites,
                  const std::vector<SizeSetting>& settings) {
    const auto precedes = [&](const SizeSetting& setting) {
        return enclosingFunction(setting.place) == enclosingFunction(site.call) &&
               setting.place.range().end <= site.call.range().begin;
    };
    const auto isRight = [&](const SizeSetting& setting) {
        const std::string given = constantOrText(context, setting.count, setting.place);
        const std::string needed = constantOrText(context, site.count, site.call);
        const auto isNumber = [](const std::string& text) {
            return !text.empty() && std::ranges::all_of(text, isDigit);
        };
        const auto needsIt = [&](const LoopSite& other) { return other.count == setting.count; };
        return given == needed || (!(isNumber(given) && isNumber(needed)) && std::ranges::none_of(sites, needsIt));
    };
    const auto last = std::find_if(settings.rbegin(), settings.rend(), precedes);
    return last != settings.rend() ? isRight(*last) : std::ranges::any_of(settings, isRight);
}

bool isSizeSetAbove(const RuleContext& context, const LoopSite& site) {
    return context.script.calleeOf(statementBefore(statementOf(site.call)).firstChild()) == "npu.set_npu_loop_size";
}

void followKerasSteps(RuleContext& context, const LoopSite& site) {
    const Call call(site.call);
    const Node statement = site.call.parent();
    const bool isSuper = call.receiver().field("function").text() == "super";
    if (!statement.is("expression_statement") || (!isSuper && !call.receiver().all("call").empty())) {
        return context.reportAs("loop-offload", site.call, msg("The loop size must equal steps_per_execution"));
    }
    FixBuilder& fix = context.fix(site.call, msg("Keep the loop size equal to steps_per_execution"));
    const std::string setter = fix.adapterName("set_npu_loop_size");
    std::vector<std::string> lines;
    if (!site.count.empty() && !isSizeSetAbove(context, site)) {
        // Keras treats None as 1.
        const bool isNumber = site.stepsPerExecution.is("integer") ||
                              hasNumberAsDefault(context, site.stepsPerExecution) ||
                              constantOrText(context, site.count, site.call) != site.count;
        lines.push_back(setter + "(" + site.count + (isNumber ? ")" : " or 1)"));
    }
    lines.push_back(defineHelper(context, fix, followFunction, fmt::format(fmt::runtime(followText), setter)) + "(" +
                    std::string(isSuper ? "self" : call.receiver().text()) + ")");
    fix.insertBefore(statement, lines);
}

void setSizeBeforeCall(RuleContext& context, const LoopSite& site, const std::vector<LoopSite>& sites) {
    const Node statement = statementOf(site.call);
    const Node inner = site.call.enclosing(
        {"lambda", "list_comprehension", "dictionary_comprehension", "set_comprehension", "generator_expression"});
    const auto sharesStatement = [&](const LoopSite& other) {
        return other.count != site.count && statement.contains(other.call);
    };
    if (site.count.empty() || !statement.isAnyOf({"expression_statement", "return_statement"}) ||
        (inner && statement.contains(inner)) || std::ranges::any_of(sites, sharesStatement)) {
        return context.reportAs("loop-offload", site.call,
                                msg("The code does not show how many batches this call of {} reads",
                                    inQuotes(site.call.firstChild().text())));
    }
    FixBuilder& fix = context.fix(site.call, msg("Set the loop size to {} before this call", site.count));
    fix.insertBefore(statement, {fix.adapterName("set_npu_loop_size") + "(" + site.count + ")"});
}

void setLoopSizes(RuleContext& context) {
    LoopFinder finder(context);
    std::vector<LoopSite> sites = finder.findCalls();
    findCompileSites(context, sites);
    const std::vector<SizeSetting> settings = findSizeSettings(context);
    // A fixed size is wrong for Keras's shorter last run, so it does not replace the helper function.
    const bool hasHelper = !context.script.names().allBindingsOf(followFunction).empty();
    const auto isRight = [&](const LoopSite& site) {
        return !(site.stepsPerExecution && (hasHelper || isSizeSetAbove(context, site))) &&
               hasRightSize(context, site, sites, settings);
    };
    const auto isFollowed = [](const LoopSite& site) {
        return isCallOfHelper(statementBefore(statementOf(site.call)).firstChild(), followFunction);
    };
    // A size that is set for one call stays in effect, so every other call then needs its own size.
    const bool areAllRight =
        std::ranges::all_of(sites, [&](const LoopSite& site) { return isFollowed(site) || isRight(site); });
    for (const LoopSite& site : sites) {
        const bool hasOwn = isSizeSetAbove(context, site) && isRight(site);
        if (areAllRight || hasOwn || isFollowed(site)) {
            continue;
        }
        site.stepsPerExecution ? followKerasSteps(context, site) : setSizeBeforeCall(context, site, sites);
    }
    const auto isSpare = [&](const SizeSetting& setting) {
        const Node next = statementOf(setting.place).nextSibling();
        return !isCallOfHelper(next.firstChild(), followFunction) &&
               std::ranges::none_of(sites, [&](const LoopSite& site) { return statementOf(site.call) == next; });
    };
    if (std::ranges::none_of(settings, isSpare)) {
        for (const Node loop : finder.findUnfollowed()) {
            context.reportAs("loop-offload", loop, msg("No call was found where the size of this loop can be set"));
        }
    }
}

}  // namespace

std::vector<Rule> loopSizeRules() {
    return {
        {.id = "loop-size",
         .kind = RuleClass::Safe,
         .level = Level::Error,
         .targets = tf2,
         .reason = msg("A graph with a loop gets as many batches as the loop size, which is 1 by default. If it gets "
                       "too few, the NPU waits forever. If it gets too many, data is lost."),
         .example = "model = tf.keras.Sequential()\nmodel.compile(\"sgd\", \"mse\", steps_per_execution=8)\n",
         .check = setLoopSizes},
        {.id = "loop-offload",
         .level = Level::Error,
         .targets = tf2,
         .reason = msg("Before each call, pass the number of batches that the call reads to npu.set_npu_loop_size. If "
                       "that number is not known in advance, move the loop out of tf.function."),
         .example =
             "@tf.function\ndef steps(batches, count):\n    for _ in tf.range(count):\n        step(next(batches))\n"},
    };
}

}  // namespace npuwb::rules
