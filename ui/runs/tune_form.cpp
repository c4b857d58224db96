#include "core/adapter/precision_modes.h"
#include "core/runs/preview/preview.h"
#include "core/runs/tune/tune.h"
#include "ui/runs/run_forms.h"
#include "ui/theme/text.h"

namespace npuwb::ui {
namespace {

void addTuneRows(FormRows& rows, FormValues& values) {
    addModelRows(rows, values);
    rows.addHeading(say("Search"));
    std::vector<FieldChoice> modes;
    for (const std::string& mode : tunableModes()) {
        modes.push_back({toQt(mode), toQt(mode), toQt(precisionMode(mode).summary)});
    }
    rows.addChoice({"tuneMode", say("Mode"), {}, say("The precision mode that should pass.")}, modes);
    addChipRow(rows, "tuneChip");
    rows.addText(
        {"mostTrials", say("Trial limit"), QString::number(TuneRequest::defaultMostTrials),
         say("The largest number of times that the model is run. At the limit, the search keeps its best result.")});
    rows.addSwitch({"emulatesOnly",
                    say("Emulate only"),
                    {},
                    say("Do not check the result on the host's NPU. A host without an NPU always emulates.")});
    addJudgingRows(rows);
    rows.addHeading(say("Options"));
    addOptionRows(rows);
    addFileRows(rows);
}

RunPlan planTuneOfForm(const FormValues& values) {
    return planTune({.model = modelOf(values),
                     .options = optionsOf(values),
                     .mode = values.text("tuneMode"),
                     .chip = values.text("tuneChip"),
                     .mostTrials = values.number("mostTrials", say("Trial limit"), 1),
                     .emulatesOnly = values.isOn("emulatesOnly"),
                     .judging = judgingOf(values)});
}

void fillTuneForm(FormValues& values, const Json& json) {
    const TuneRequest request = fromJson<TuneRequest>(json);
    fillModel(values, request.model);
    const auto mode = std::ranges::find_if(tunableModes(), [&](const std::string& name) {
        return findPrecisionMode(name) == findPrecisionMode(request.mode);
    });
    values.setText("tuneMode", mode == tunableModes().end() ? tunableModes().front() : *mode);
    values.setText("tuneChip", request.chip.empty() ? "" : chipFamily(request.chip).id);
    values.setNumber("mostTrials", request.mostTrials);
    values.setOn("emulatesOnly", request.emulatesOnly);
    fillJudging(values, request.judging);
}

}  // namespace

RunForm tuneForm() {
    return {
        .kind = "tune",
        .purpose = say("Finds which operators to keep in float32, at the lowest cost, so that a 16-bit mode passes."),
        .promise = say("Make a failing mode pass, and keep it fast"),
        .explanation = say("Drop a model with its inputs, or name a script. You get the operators to keep in "
                           "float32, with the reason for each. With no NPU, the search is emulated on CPU and its "
                           "result has not been checked against a device."),
        .icon = "options",
        .addRows = addTuneRows,
        .plan = planTuneOfForm,
        .fill = fillTuneForm};
}

}  // namespace npuwb::ui
