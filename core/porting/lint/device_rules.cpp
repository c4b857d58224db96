#include "core/porting/lint/code_paths.h"
#include "core/porting/lint/lint_rules.h"
#include "core/porting/lint/open_order.h"
#include "core/porting/rules/context_settings.h"
#include "core/porting/rules/families.h"
#include "core/porting/rules/helper_functions.h"

namespace npuwb::rules {
namespace {

using lint::runsAfter;

/// These nodes, and the calls in this file of the functions that contain them.
std::vector<Node> withCallers(const RuleContext& context, std::vector<Node> nodes) {
    constexpr std::size_t mostFollowed = 50;
    for (std::size_t next = 0; next < std::min(nodes.size(), mostFollowed); ++next) {
        const Node function = enclosingFunction(nodes[next]);
        for (const Node use : function ? context.fileTracer.usesOf(function) : std::vector<Node>()) {
            if (use.role() == "function" && !isAmong(use.parent(), nodes)) {
                nodes.push_back(use.parent());
            }
        }
    }
    return nodes;
}

/// The part of an assignment's target that is the object of global options.
Node globalOptionsIn(const RuleContext& context, Node target) {
    for (Node owner = target.field("object"); owner; owner = owner.field("object")) {
        if (comesFromCallOf(context, owner, {"npu.global_options"})) {
            return owner;
        }
    }
    return {};
}

/// Whether an option's assignment keeps its meaning when it moves right above the statement that opens the device.
bool canMoveAbove(const RuleContext& context, Node assignment, Node owner, Node opening) {
    const Node statement = statementOf(assignment);
    const SourceText& source = context.source();
    const auto isSettledBefore = [&](Node name) {
        const auto bindings =
            name.role() == "attribute" ? std::vector<const Binding*>() : context.script.names().bindingsReaching(name);
        return std::ranges::all_of(bindings,
                                   [&](const Binding* binding) { return binding->offset <= opening.range().begin; });
    };
    const std::size_t end = statement.range().end;
    return statement.parent() == opening.parent() && source.lineOf(statement.range().begin) == source.lineOf(end) &&
           !contains(std::string_view(source.text()).substr(end, source.lineEnd(end) - end), ";") &&
           assignment.field("right").isAnyOf({"string", "integer", "float", "true", "false", "none", "identifier"}) &&
           std::ranges::all_of(owner.all("identifier"), isSettledBefore) &&
           std::ranges::all_of(assignment.field("right").all("identifier"), isSettledBefore);
}

void findOptionsAfterOpen(RuleContext& context) {
    std::vector<Node> opens;
    std::ranges::transform(context.script.callsTo({"npu.open"}), std::back_inserter(opens), &Call::node);
    if (opens.empty()) {
        return;
    }
    opens = withCallers(context, opens);
    std::ranges::sort(opens, {}, &Node::index);
    int order = 0;
    for (const Node assignment : context.script.module().all("assignment")) {
        const Node owner = globalOptionsIn(context, assignment.firstChild());
        const std::vector<Node> places = owner ? withCallers(context, {assignment}) : std::vector<Node>();
        // A function that sets options and then opens the device may well be called twice.
        const bool isInTime =
            std::ranges::any_of(opens, [&](Node open) { return owner && runsAfter(open, assignment); });
        const auto open = std::ranges::find_if(opens, [&](Node candidate) {
            return std::ranges::any_of(places, [&](Node place) {
                return runsAfter(place, candidate) && (place == assignment || !isInTime || !isAmong(candidate, places));
            });
        });
        if (open == opens.end()) {
            continue;
        }
        const Message what =
            msg("{} is set after line {} opened the device, so it has no effect. Set it before that line.",
                assignment.firstChild().field("attribute").text(), context.source().lineOf(open->range().begin));
        if (context.script.calleeOf(*open) == "npu.open" &&
            canMoveAbove(context, assignment, owner, statementOf(*open))) {
            context.fix(assignment, what)
                .insertBefore(statementOf(*open), {std::string(assignment.text())}, ++order)
                .removeStatement(statementOf(assignment));
        } else {
            context.report(assignment, what);
        }
    }
}

/// Whether one of the `later` places runs after one of the `earlier` places.
bool anyRunsAfter(const std::vector<Node>& later, const std::vector<Node>& earlier) {
    const auto follows = [](Node second, Node first) {
        // A file's top-level code runs before the functions below it, even if the file does not call them itself.
        return runsAfter(second, first) || (statementOf(first).parent().is("module") && enclosingFunction(second) &&
                                            first.range().end <= second.range().begin);
    };
    return std::ranges::any_of(later, [&](Node second) {
        return std::ranges::any_of(earlier, [&](Node first) { return first != second && follows(second, first); });
    });
}

void findMisplacedSettings(RuleContext& context) {
    using Kind = ContextSetting::Kind;
    const std::vector<Call> calls = context.script.callsTo({"npu.open"});
    if (calls.empty()) {
        return;
    }
    const OpeningPlace opening{.statement = statementOf(calls.front().node())};
    const std::vector<Node> opens = withCallers(context, {calls.front().node()});
    const std::vector<ContextSetting> settings = findContextSettings(context);
    const auto isEarly = [&](const ContextSetting& setting) {
        return anyRunsAfter(opens, withCallers(context, {setting.call.node()}));
    };
    const auto isLate = [&](const ContextSetting& setting) {
        return anyRunsAfter(withCallers(context, {setting.call.node()}), opens);
    };
    for (const ContextSetting& setting : settings) {
        const auto isLike = [&](const ContextSetting& other) {
            return context.script.nameOf(other.call.callee()) == context.script.nameOf(setting.call.callee());
        };
        const auto isSameAndEarly = [&](const ContextSetting& other) {
            return isLike(other) && isEarly(other) &&
                   (other.value().text() == setting.value().text() ||
                    constantOf(context, setting.value()).text() == other.value().text());
        };
        const auto isRepeat = [&](const ContextSetting& other) { return isLike(other) && isLate(other); };
        // Choosing among devices of one type changes nothing on a host that has no GPU.
        const bool changesDevices =
            setting.kind == Kind::Devices &&
            (!setting.call.find(1, "device_type") || !contains(setting.call.callee().text(), "visible"));
        if (setting.kind == Kind::Threads && (isEarly(setting) || isLate(setting))) {
            settleThreads(context, setting, opening);
        } else if (changesDevices && (isEarly(setting) || isLate(setting))) {
            settleDevices(context, setting);
        } else if (setting.kind == Kind::ReadByOpen && isLate(setting) &&
                   std::ranges::none_of(settings, isSameAndEarly)) {
            settleLateTf32(context, setting, opening);
        } else if (setting.kind == Kind::ResetByOpen && isEarly(setting) && std::ranges::none_of(settings, isRepeat)) {
            settleResetSetting(context, setting, opening.statement.nextSibling());
        }
    }
}

/// Whether the handle may be passed to code outside this file.
bool handleEscapes(const RuleContext& context, Node open) {
    const auto isHandedOn = [](Node node) {
        return withParentheses(node).parent().isAnyOf({"return_statement", "argument_list", "keyword_argument"});
    };
    const Node target = assignmentTargetOf(open);
    return isHandedOn(open) ||
           (target && ((!enclosingFunction(open) && context.isImported()) ||
                       std::ranges::any_of(context.script.module().all(target.kind()),
                                           [&](Node use) { return use.text() == target.text() && isHandedOn(use); })));
}

void findDeviceNotDefault(RuleContext& context) {
    const std::vector<Call> opens = context.script.callsTo({"npu.open"});
    const auto isOnHandle = [&](const Call& call) {
        const std::vector<Node> origins = context.tracer.originsOf(call.receiver());
        return std::ranges::any_of(origins,
                                   [&](Node origin) { return context.script.calleeOf(origin) == "npu.open"; }) ||
               std::ranges::any_of(opens, [&](const Call& open) {
                   return assignmentTargetOf(open.node()).text() == call.receiver().text();
               });
    };
    // A process has one device, so one as_default() serves every open().
    if (opens.empty() || std::ranges::any_of(context.script.methodCalls("as_default"), isOnHandle)) {
        return;
    }
    for (const Call& open : opens) {
        const Node parent = open.node().parent();
        const Message what = msg(
            "The device is opened but never made the default, so operations stay on the CPU. Call as_default() on it.");
        if (parent.is("expression_statement")) {
            context.fix(open.node(), what).wrap(open.node(), "", ".as_default()");
        } else if (parent.field("attribute").text() == "as_default" && parent.parent().is("expression_statement")) {
            context.fix(open.node(), what).wrap(parent, "", "()");
        } else if (!handleEscapes(context, open.node())) {
            context.report(open.node(), what);
        }
    }
}

}  // namespace

std::vector<Rule> deviceLintRules() {
    return {
        {.id = "options-after-open",
         .kind = RuleClass::Review,
         .level = Level::Error,
         .reason = msg("open() reads the global options once. Options that are set later never reach the device."),
         .caveat = msg("With the fix, the option takes effect."),
         .example = "import npu_device\n\nnpu_device.open().as_default()\n"
                    "npu_device.global_options().precision_mode = \"allow_mix_precision\"\n",
         .check = findOptionsAfterOpen},
        {.id = "settings-around-open",
         .kind = RuleClass::Review,
         .level = Level::Error,
         .reason = msg("open() reads the TF32 switch, then creates a new TensorFlow context and starts it. Context "
                       "settings before open() are lost. Thread and device settings after open() raise an error."),
         .caveat = msg("A setting that was lost takes effect. One that cannot take effect is removed."),
         .example = "import npu_device\nimport tensorflow as tf\n\nnpu_device.open().as_default()\n"
                    "tf.config.experimental.enable_tensor_float_32_execution(False)\n",
         .check = findMisplacedSettings},
        {.id = "device-not-default",
         .kind = RuleClass::Review,
         .level = Level::Error,
         .reason = msg("open() only returns a handle. Operations go to the NPU once as_default() is called on it."),
         .caveat = msg("With the fix, the script's operations run on the NPU."),
         .example = "import npu_device\n\nnpu_device.open()\n",
         .check = findDeviceNotDefault},
        {.id = "open-misplaced",
         .level = Level::Error,
         .reason = msg("Only code that runs after open() uses the NPU. Call open() at the start of the script."),
         .example = "import npu_device\n\nif False:\n    npu_device.open().as_default()\n",
         .check = lint::findMisplacedOpen},
    };
}

}  // namespace npuwb::rules
