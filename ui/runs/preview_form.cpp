#include "core/base/strings.h"
#include "core/runs/preview/preview.h"
#include "ui/runs/run_forms.h"
#include "ui/theme/text.h"
#include "ui/widgets/controls.h"

namespace npuwb::ui {
namespace {

/// Says which of the ticked modes the chosen chip cannot run.
QLabel* makeChipRemark(FormValues& values) {
    QLabel* remark = makeProse({}, "doubtful");
    const auto follow = [remark, &values] {
        std::vector<Message> reasons;
        for (const std::string& mode : values.list("previewModes")) {
            const auto chip = std::ranges::find(chipFamilies(), values.text("chip"), &ChipFamily::id);
            if (chip != chipFamilies().end() && isAmong(mode, previewModes())) {
                reasons.push_back(whyChipLacks(*chip, mode));
            }
        }
        remark->setText(toQt(joinMessages(reasons)));
        remark->setHidden(remark->text().isEmpty());
    };
    QObject::connect(&values, &FormValues::changed, remark, follow);
    QMetaObject::invokeMethod(remark, follow, Qt::QueuedConnection);
    return remark;
}

void addPreviewRows(FormRows& rows, FormValues& values) {
    addModelRows(rows, values);
    addModeRows(rows, values, "previewModes", previewModes(), defaultPreviewModes());
    rows.addWide(makeChipRemark(values));
    rows.addHeading(say("Options"));
    addChipRow(rows, "chip");
    rows.addText(
        {"blocklist", say("Blocklist"), say("The built-in lists"),
         say("A file in the format of modify_mixlist. It moves operator types between the lists of the mixed modes."),
         Browse::File});
    rows.addText({"keep", say("Keep"), say("Scopes that stay in float32"),
                  say("Operators or scopes that stay in float32 in the 16-bit modes, separated by semicolons.")});
    addTunedRow(rows);
    addOptionRows(rows);
    addJudgingRows(rows);
    addFileRows(rows);
}

RunPlan planPreviewOfForm(const FormValues& values) {
    return planPreview({.model = modelOf(values),
                        .options = optionsOf(values),
                        .modes = modesOf(values, "previewModes"),
                        .chip = values.text("chip"),
                        .blocklist = values.path("blocklist"),
                        .keep = values.list("keep"),
                        .judging = judgingOf(values),
                        .tuned = values.text("tuned").empty() ? Words() : Words{values.path("tuned")}});
}

void fillPreviewForm(FormValues& values, const Json& json) {
    const PreviewRequest request = fromJson<PreviewRequest>(json);
    fillModel(values, request.model);
    fillModes(values, "previewModes", request.modes.empty() ? defaultPreviewModes() : request.modes);
    values.setText("chip", request.chip.empty() ? "" : chipFamily(request.chip).id);
    values.setText("blocklist", request.blocklist);
    values.setList("keep", request.keep);
    values.setText("tuned", "");
    fillJudging(values, request.judging);
}

}  // namespace

RunForm previewForm() {
    return {.kind = "preview",
            .purpose = say("Emulates each precision mode on the CPU, by rounding where the chip would."),
            .promise = say("Choose a mode before you have an NPU"),
            .explanation = say("Drop a model with its inputs. You can use any host that has TensorFlow. You get each "
                               "mode's errors and the operators that exceed float16's range. This is an estimate that "
                               "has not been checked against a device."),
            .icon = "accuracy",
            .addRows = addPreviewRows,
            .plan = planPreviewOfForm,
            .fill = fillPreviewForm};
}

}  // namespace npuwb::ui
