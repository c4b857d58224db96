#include "core/adapter/precision_modes.h"
#include "core/runs/sweep/sweep.h"
#include "ui/runs/run_forms.h"
#include "ui/runs/script_rows.h"
#include "ui/theme/text.h"

namespace npuwb::ui {
namespace {

void addSweepRows(FormRows& rows, FormValues& values) {
    FormRows script(values);
    addScriptRows(script, values);
    addSubjectRows(rows, values, script);

    // Ticks that the user has already changed are kept.
    if (!values.has("sweepModeChoice") && values.has("sweepModes") &&
        values.list("sweepModes") != modesOfChip("").swept) {
        values.set("sweepModeChoice", "ticked");
    }
    std::vector<std::string> modes;
    std::ranges::transform(precisionModes(), std::back_inserter(modes), &PrecisionMode::name);
    rows.addChoice({"sweepModeChoice", say("Modes")},
                   {{"chip", say("Those that suit the host's chip")}, {"ticked", say("Those that I tick")}});
    FormRows ticks(values);
    addModeRows(ticks, values, "sweepModes", modes, modesOfChip("").swept);
    rows.addWide(ticks.widget());
    ticks.showWhile("sweepModeChoice", "ticked", true);
    if (!values.has("check")) {
        values.setOn("check", SweepRequest().check);
    }
    rows.addHeading(say("Options"));
    rows.addSwitch(
        {"referenceTwice", say("Run the reference twice"), {}, say("Shows whether the model itself is random.")});
    rows.addSwitch({"check", say("List operators that fall back to the CPU"), {}, say("Adds a run with NPU_DEBUG=1.")});
    rows.addText({"key", say("Key"), say("All"), say("Compare only this array of the result.")});
    rows.addText(
        {"excluded", say("Leave out"), say("No output"), say("Outputs that are not judged, separated by semicolons.")});
    rows.addText(
        {"blocklist", say("Blocklist"), say("The built-in lists"),
         say("A file in the format of modify_mixlist. It moves operator types between the lists of the mixed modes."),
         Browse::File});
    rows.addText({"keep", say("Keep"), say("Scopes that stay in float32"),
                  say("Operators or scopes that stay in float32, separated by semicolons.")});
    addTunedRow(rows);
    addOptionRows(rows);
    addJudgingRows(rows);
    addFileRows(rows);
}

RunPlan planSweepOfForm(const FormValues& values) {
    SweepRequest request{.modes = values.text("sweepModeChoice") == "ticked" ? modesOf(values, "sweepModes")
                                                                             : std::vector<std::string>(),
                         .referenceTwice = values.isOn("referenceTwice"),
                         .check = values.isOn("check"),
                         .options = optionsOf(values)};
    request.excluded = values.list("excluded");
    request.keep = values.list("keep");
    request.blocklist = values.path("blocklist");
    request.tuned = values.text("tuned").empty() ? Words() : Words{values.path("tuned")};
    if (!values.text("key").empty()) {
        request.key = values.text("key");
    }
    request.judging = judgingOf(values);
    if (values.text("subject") != "script") {
        request.model = modelFileOf(values);
        return planSweep(request);
    }
    readScriptRows(values, request);
    requireCompleteScript(request);
    return planSweep(request);
}

void fillSweepForm(FormValues& values, const Json& json) {
    const SweepRequest request = fromJson<SweepRequest>(json);
    values.set("subject", request.script.empty() ? "model" : "script");
    if (request.script.empty()) {
        fillModel(values, request.model);
    } else {
        fillScriptRows(values, request);
    }
    values.set("sweepModeChoice", request.modes.empty() ? "chip" : "ticked");
    fillModes(values, "sweepModes", request.modes.empty() ? modesOfChip("").swept : request.modes);
    values.setOn("referenceTwice", request.referenceTwice);
    values.setOn("check", request.check);
    values.setList("excluded", request.excluded);
    values.setList("keep", request.keep);
    values.setText("blocklist", request.blocklist);
    values.setText("tuned", "");
    values.setText("key", request.key.value_or(""));
    fillJudging(values, request.judging);
}

}  // namespace

RunForm sweepForm() {
    return {
        .kind = "sweep",
        .purpose = say("Runs your model or script on the CPU, then on the NPU in each precision mode."),
        .promise = say("Find the fastest mode that passes"),
        .explanation = say("Drop a model with its inputs, or name a script, and choose a host with an NPU in the side "
                           "bar. Each mode runs in its own process, and the run continues if you close this window."),
        .icon = "compare",
        .addRows = addSweepRows,
        .plan = planSweepOfForm,
        .fill = fillSweepForm};
}

}  // namespace npuwb::ui
