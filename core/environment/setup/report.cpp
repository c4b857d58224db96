#include "core/environment/setup/report.h"

#include "core/base/strings.h"
#include "core/environment/setup/script.h"

namespace npuwb {
namespace {

struct StepLook {
    std::string_view id;
    Message word;
    Tone tone;
};

StepLook lookOfStep(SetupStepState state) {
    switch (state) {
    case SetupStepState::Done: return {"done", msg("Done"), Tone::Good};
    case SetupStepState::NotNeeded: return {"not-needed", msg("Not needed"), Tone::Good};
    case SetupStepState::Pending: return {"to-do", msg("To do"), Tone::Warning};
    default: return {"unknown", msg("Not checked"), Tone::Muted};
    }
}

FactList setupFactList(const SetupPlan& plan) {
    const SetupRequest& request = plan.request;
    const auto text = Message::verbatim;
    FactList list{{{msg("Stack"), text(stackTitle(request.stack))}, {msg("Architecture"), text(archId(request.arch))}}};
    if (!plan.host.empty()) {
        list.facts.push_back({msg("Host"), plan.host});
    }
    list.facts.push_back({msg("Work folder"), text(request.workDir)});
    list.facts.push_back({msg("Python"), request.python.empty() ? msg("Its own environment, {}/env-{}", request.workDir,
                                                                      stackId(request.stack))
                                                                : text(request.python)});
    list.facts.push_back({msg("Adapter"), request.adapter.empty()
                                              ? msg("{} in the work folder", plan.setting("ADAPTER_WHEEL"))
                                              : text(request.adapter)});
    return list;
}

Blocks setupOverview(const SetupPlan& plan) {
    Callout summary{plan.stepsLeft() == 0 ? Tone::Good : Tone::Info, summaryOf(plan)};
    if (plan.host.empty()) {
        summary.lines.push_back(msg("No host was checked, so no step is marked as done."));
    } else if (const auto next = std::ranges::find_if(plan.steps, &SetupStep::isLeft); next != plan.steps.end()) {
        summary.lines.push_back(joinMessages({msg("Next: {}.", next->title), next->summary}));
    }
    Blocks blocks{summary, setupFactList(plan), stepTable(plan)};
    if (!plan.warnings.empty()) {
        blocks.emplace_back(Callout{Tone::Warning, msg("Before you run it"), plan.warnings});
    }
    return blocks;
}

Code setupCommands(const std::string& path) {
    return {msg("Read the script, and run it on the host"),
            "bash " + shellWord(path) + " --status\nbash " + shellWord(path)};
}

Callout setupLimits(const SetupPlan& plan) {
    Callout limits{Tone::Info, msg("Limits"), plan.limits};
    limits.lines.push_back(msg("The whole set-up has not been run on an Ascend host."));
    return limits;
}

Blocks setupStepProse(const SetupPlan& plan, const SetupStep& step) {
    FactList facts{{{msg("Done when"), step.needed}}};
    if (step.state != SetupStepState::Unknown || !step.evidence.empty()) {
        facts.facts.push_back({lookOfStep(step.state).word, step.evidence.empty() ? plan.host : step.evidence});
    }
    return {Heading{msg("{}. {}", &step - plan.steps.data() + 1, step.title), 2}, Paragraph{step.summary}, facts};
}

}  // namespace

Message summaryOf(const SetupPlan& plan) {
    if (plan.host.empty()) {
        return msg("{} steps", plan.steps.size());
    }
    return plan.stepsLeft() == 0 ? msg("All steps are done")
                                 : msg("{} of {} steps left", plan.stepsLeft(), plan.steps.size());
}

Table stepTable(const SetupPlan& plan) {
    Table table{
        {{Message::verbatim("#")}, {msg("State"), Align::Left}, {msg("Step"), Align::Left}, {msg("Id"), Align::Left}}};
    for (const SetupStep& step : plan.steps) {
        const StepLook look = lookOfStep(step.state);
        Cell state = Cell::of(look.word, look.tone);
        state.isStatus = true;
        state.hint = step.evidence;
        table.rows.push_back({Cell::count(table.rows.size() + 1), state, Cell::of(step.title),
                              Cell::of(Message::verbatim(step.id), Tone::Muted)});
    }
    return table;
}

Blocks stepDetails(const SetupPlan& plan, const SetupStep& step) {
    Blocks blocks = setupStepProse(plan, step);
    if (const std::string settings = settingsUsedBy(step.code, plan); !settings.empty()) {
        blocks.emplace_back(Code{msg("Its settings"), std::string(trimmed(settings))});
    }
    blocks.emplace_back(Code{msg("Its part of the script"), std::string(trimmed(step.code))});
    return blocks;
}

Blocks setupAdvice(const SetupPlan& plan) {
    return {setupFactList(plan), setupCommands(setupScriptName(plan.request)), setupLimits(plan)};
}

Blocks terminalReport(const SetupPlan& plan, const std::string& scriptPath) {
    Blocks blocks = setupOverview(plan);
    blocks.emplace_back(setupLimits(plan));
    if (scriptPath.empty()) {
        blocks.emplace_back(
            Paragraph{msg("Add --script {} to get the script that does these steps.", setupScriptName(plan.request))});
    } else {
        blocks.emplace_back(setupCommands(scriptPath));
    }
    return blocks;
}

Document setupDocument(const SetupPlan& plan) {
    Document document{.title = msg("Set-up plan"),
                      .subtitle = msg("{} for {}", stackTitle(plan.request.stack), archId(plan.request.arch)),
                      .stamp = plan.stamp,
                      .blocks = setupOverview(plan)};
    append(document.blocks, {setupCommands(setupScriptName(plan.request)), setupLimits(plan), Heading{msg("Steps")}});
    for (const SetupStep& step : plan.steps) {
        append(document.blocks, setupStepProse(plan, step));
        if (const std::string settings = settingsUsedBy(step.code, plan); !settings.empty()) {
            document.blocks.emplace_back(Code{msg("Its settings"), std::string(trimmed(settings))});
        }
    }
    return document;
}

Json toJson(const SetupPlan& plan) {
    const auto textOrNull = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
    const auto sentences = [](const std::vector<Message>& messages) {
        Json list = Json::array();
        for (const Message& message : messages) {
            list.push_back(message.text());
        }
        return list;
    };
    Json steps = Json::array();
    for (const SetupStep& step : plan.steps) {
        steps.push_back({{"id", step.id},
                         {"state", lookOfStep(step.state).id},
                         {"title", step.title.text()},
                         {"summary", step.summary.text()},
                         {"done_when", step.needed.text()},
                         {"evidence", textOrNull(step.evidence.text())}});
    }
    return {{"arch", archId(plan.request.arch)},
            {"stack", stackId(plan.request.stack)},
            {"host", textOrNull(plan.host.text())},
            {"work_dir", plan.request.workDir},
            {"existing_python", textOrNull(plan.request.python)},
            {"mirror", textOrNull(plan.request.mirror)},
            {"adapter", textOrNull(plan.request.adapter)},
            {"steps", steps},
            {"warnings", sentences(plan.warnings)},
            {"limits", sentences(plan.limits)}};
}

}  // namespace npuwb
