#include "core/porting/lint/open_order.h"

#include "core/base/strings.h"
#include "core/porting/lint/code_paths.h"

namespace npuwb::lint {
namespace {

std::optional<bool> fixedTruthOf(Node condition) {
    condition = withoutParentheses(condition);
    if (condition.is("boolean_operator")) {
        const Node left = condition.field("left");
        const Node right = condition.field("right");
        const std::string_view between =
            condition.text().substr(left.text().size(), right.range().begin - left.range().end);
        const bool decisive = trimmed(between) == "or";
        const auto decides = [&](Node side) { return side.is(decisive ? "true" : "false"); };
        return decides(left) || decides(right) ? std::optional(decisive) : std::nullopt;
    }
    if (condition.isAnyOf({"false", "none"}) || condition.text() == "0") {
        return false;
    }
    return condition.is("true") || condition.text() == "1" ? std::optional(true) : std::nullopt;
}

/// Under a condition that is never true, or below a statement that leaves its block.
bool isDeadCode(Node node) {
    for (; node; node = node.parent()) {
        const Node owner = node.parent();
        if (owner.isAnyOf({"if_statement", "elif_clause", "while_statement"}) && node.role() != "condition" &&
            fixedTruthOf(owner.field("condition")) == (node.role() == "alternative")) {
            return true;
        }
        for (Node above = owner.is("block") ? owner.firstChild() : node; above != node; above = above.nextSibling()) {
            if (above.isAnyOf({"return_statement", "raise_statement", "break_statement", "continue_statement"})) {
                return true;
            }
        }
    }
    return false;
}

/// What a script does when it is run, in order, through the functions of its own file.
class ScriptRun {
public:
    enum class Kind { Opens, Trains, RunsModel, MayCompute };
    struct Event {
        Kind kind = Kind::MayCompute;
        /// The uses of functions that lead to the event, and then the event's own node.
        std::vector<Node> path;
    };

    explicit ScriptRun(const RuleContext& context) : context_(context) {
        const Node module = context.script.module();
        for (const Node call : module.all("call")) {
            steps_[call.enclosing({"function_definition"})].push_back(call);
        }
        for (const ProjectIndex::Link& link : context.settings.index->linksIn(context.fileNumber())) {
            if (link.use.role() != "function") {
                steps_[link.use.enclosing({"function_definition"})].push_back(link.use);
            }
        }
        for (auto& [function, steps] : steps_) {
            std::ranges::stable_sort(steps, {}, [](Node step) { return step.range().end; });
        }
        follow({}, {});
        // A decorator may hand a function to a library that calls it, and `app.run()` finds `main` by its name.
        const bool runsMain = std::ranges::any_of(
            module.all("call"), [](Node call) { return call.firstChild().text().ends_with("app.run"); });
        for (const Node function : module.all("function_definition")) {
            const bool isHandedOn = function.parent().is("decorated_definition") && !classOfMethod(function);
            if (!hasOpened_ && (isHandedOn || (runsMain && function.field("name").text() == "main"))) {
                follow(function, {function});
            }
        }
    }

    const std::vector<Event>& events() const { return events_; }

private:
    // NOLINTNEXTLINE(misc-no-recursion)
    void follow(Node function, std::vector<Node> path) {
        constexpr std::size_t deepest = 100;
        if (path.size() > deepest || !followed_.emplace(function, hasOpened_).second) {
            return;
        }
        path.emplace_back();
        for (const Node step : steps_[function]) {
            path.back() = step;
            const Node name = step.is("call") ? step.firstChild() : step;
            const std::vector<Node> functions = ownFunctionsNamed(name);
            if (functions.empty()) {
                record(name, path);
            } else if (!isDeadCode(step)) {
                for (const Node called : functions) {
                    follow(called, path);
                }
            }
        }
    }

    std::vector<Node> ownFunctionsNamed(Node name) const {
        std::vector<Node> functions;
        if (const ProjectIndex::Link* link = context_.settings.index->linkAt(name)) {
            for (const Binding* binding : link->bindings) {
                if (binding->value.is("function_definition") && context_.script.module().contains(binding->value)) {
                    functions.push_back(binding->value);
                }
            }
        }
        return functions;
    }

    void record(Node name, const std::vector<Node>& path) {
        const Traits traits = context_.settings.reach->ofCall(name);
        const std::string_view method = name.field("attribute").text();
        const std::string known = context_.script.names().resolve(name).value_or("");
        if (traits.hasAny(Traits::OpensDevice)) {
            if (method != "as_default" && !isDeadCode(name)) {
                events_.push_back({Kind::Opens, path});
                hasOpened_ = true;
                if (traits.hasAny(Traits::Computes)) {
                    events_.push_back({Kind::Trains, path});
                }
            }
        } else if (isAnyOf(method, {"fit", "fit_generator", "train_on_batch", "apply_gradients"})) {
            // Other libraries also have a `fit`. After open(), an uncertain `fit` counts as training, which avoids a
            // false finding.
            const bool isSure = method != "fit" || context_.tracer.kindOf(name.firstChild()) == ObjectKind::KerasModel;
            if (hasOpened_ || !isDeadCode(name)) {
                events_.push_back({isSure || hasOpened_ ? Kind::Trains : Kind::RunsModel, path});
            }
        } else if (traits.hasAny(Traits::RunsModel) || isAnyOf(method, {"predict", "evaluate"})) {
            const bool mayTrain = hasOpened_ && context_.settings.index->linkAt(name) != nullptr;
            events_.push_back({mayTrain ? Kind::Trains : Kind::RunsModel, path});
        } else if (!isWithin(known, {"os", "sys", "time", "logging", "npu_device", "builtins.print"}) &&
                   !isAnyOf(method, {"as_default", "save", "save_weights", "format", "close"})) {
            events_.push_back(
                {traits.hasAny(Traits::Computes) && !hasOpened_ ? Kind::RunsModel : Kind::MayCompute, path});
        }
    }

    const RuleContext& context_;
    /// The steps of each function. The top-level code is under the null node.
    std::map<Node, std::vector<Node>> steps_;
    std::set<std::pair<Node, bool>> followed_;
    std::vector<Event> events_;
    bool hasOpened_ = false;
};

bool callsByComputedName(const Script& script) {
    return script.uses({"fire.Fire", "sys.modules"}) ||
           std::ranges::any_of(Names{"globals", "locals", "eval", "exec"},
                               [&](std::string_view name) { return !script.names().usesOf(name).empty(); });
}

void reportIdleOpen(RuleContext& context, Node open) {
    // The finding is placed at the function's name, because a finding in unreached code does not count.
    Node function;
    for (Node outer = open; outer; outer = outer.enclosing({"function_definition"})) {
        function = outer;
    }
    const bool isReached = context.settings.reach->isReached(context.fileNumber(), open.range().begin);
    if (isDeadCode(open) && (isReached || function == open)) {
        context.report(open, msg("This open() can never run, so the script stays on the CPU."));
    } else if (function != open) {
        context.report(
            function.field("name"),
            msg("The device is opened in {}, which the script never calls. Call it before the model is built.",
                function.field("name").text()));
    }
}

void reportLateOpen(RuleContext& context, const std::vector<ScriptRun::Event>& events) {
    using Kind = ScriptRun::Kind;
    const auto open = std::ranges::find(events, Kind::Opens, &ScriptRun::Event::kind);
    // A script may run its model on the CPU first, to compare. Then it runs the model again.
    const bool trainsLater =
        std::any_of(open, events.end(), [](const auto& event) { return event.kind == Kind::Trains; });
    const bool worksLater =
        std::any_of(open, events.end(), [](const auto& event) { return event.kind != Kind::Opens; });
    for (const ScriptRun::Event& event : std::ranges::subrange(events.begin(), open)) {
        const auto [early, late] = std::ranges::mismatch(event.path, open->path);
        const bool isLost = event.kind == Kind::Trains ? !trainsLater : event.kind == Kind::RunsModel && !worksLater;
        if (isLost && early != event.path.end() && late != open->path.end() && runsAfter(*late, *early)) {
            context.report(
                open->path.back(),
                msg("The device is opened after line {} has used the model on the CPU. Open the device first.",
                    context.source().lineOf(early->range().begin)));
            return;
        }
    }
}

}  // namespace

void findMisplacedOpen(RuleContext& context) {
    const Script& script = context.script;
    const Reach& reach = *context.settings.reach;
    const std::vector<Call> opens = script.callsTo({"npu.open"});
    const auto opensDevice = [&](const Import& entry) { return reach.ofImport(entry).hasAny(Traits::OpensDevice); };
    if (!reach.ofProject().hasAny(Traits::OpensDevice) || std::ranges::any_of(script.names().imports(), opensDevice)) {
        return;
    }
    const Traits run = reach.ofRun(context.fileNumber());
    const bool isScript = context.isEntry() || (context.settings.lintOnly && !context.isImported() &&
                                                (run.hasAny(Traits::RunsModel) || findMainGuard(script.module())));
    if (!isScript) {
        const auto opensToo = [&](const IndexedFile& file) {
            return file.script != nullptr && file.script != &script && !file.script->callsTo({"npu.open"}).empty();
        };
        if (!opens.empty() && std::ranges::all_of(opens, isDeadCode, &Call::node) &&
            std::ranges::none_of(context.settings.index->files(), opensToo)) {
            reportIdleOpen(context, opens.front().node());
        }
        return;
    }
    const ScriptRun steps(context);
    if (std::ranges::count(steps.events(), ScriptRun::Kind::Opens, &ScriptRun::Event::kind) > 0) {
        reportLateOpen(context, steps.events());
    } else if (!opens.empty() && (isDeadCode(opens.front().node()) || !callsByComputedName(script))) {
        reportIdleOpen(context, opens.front().node());
    }
}

}  // namespace npuwb::lint
