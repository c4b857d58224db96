#include <fmt/format.h>

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/runs/capture/capture.h"
#include "ui/runs/run_forms.h"
#include "ui/theme/text.h"

namespace npuwb::ui {
namespace {

constexpr double bytesInGibibyte = 1 << 30;

std::string gibibytesOf(std::uint64_t bytes) {
    return fmt::format("{}", static_cast<double>(bytes) / bytesInGibibyte);
}

void addCaptureRows(FormRows& rows, FormValues& values) {
    addModelRows(rows, values);
    const QString patterns =
        say("Operator types, or parts of names in which * and ? are wildcards, separated by semicolons.");
    rows.addHeading(say("Operators"));
    rows.addText({"include", say("Only"), say("All, or Conv2D; block1/*"), patterns});
    rows.addText({"exclude", say("Except"), say("None"), patterns});
    rows.addSwitch({"skipConstants",
                    say("Leave out weights and other constants"),
                    {},
                    say("They do not depend on the inputs, and can be half of a capture's size.")});
    rows.addHeading(say("Options"));
    rows.addText({"sizeLimit", say("Limit (GiB)"), toQt(gibibytesOf(defaultCaptureLimit)),
                  say("A larger capture is refused before anything is written.")});
    rows.addText(
        {"captureModes", say("NPU modes"), say("None, or mixed_float16"),
         say("The precision modes to show dump settings for, separated by semicolons. The reference stays float32.")});
    addOptionRows(rows);
    addFileRows(rows);
}

CaptureRequest captureOfForm(const FormValues& values) {
    CaptureRequest request{.model = modelOf(values),
                           .options = optionsOf(values),
                           .include = values.list("include"),
                           .exclude = values.list("exclude"),
                           .withConstants = !values.isOn("skipConstants"),
                           .modes = values.list("captureModes")};
    if (const std::string limit = values.text("sizeLimit"); !limit.empty()) {
        const double size = toQt(limit).toDouble();
        if (!(size > 0 && size < bytesInGibibyte)) {
            throw Error(msg("The size limit is {}. Give a number of GiB, such as 0.5.", inQuotes(limit)));
        }
        request.sizeLimit = static_cast<std::uint64_t>(size * bytesInGibibyte);
    }
    return request;
}

RunPlan planCaptureEstimate(const FormValues& values) {
    CaptureRequest request = captureOfForm(values);
    request.estimateOnly = true;
    return planCapture(request);
}

void fillCaptureForm(FormValues& values, const Json& json) {
    const CaptureRequest request = fromJson<CaptureRequest>(json);
    fillModel(values, request.model);
    values.setList("include", request.include);
    values.setList("exclude", request.exclude);
    values.setList("captureModes", request.modes);
    values.setOn("skipConstants", !request.withConstants);
    values.setText("sizeLimit", request.sizeLimit == defaultCaptureLimit ? "" : gibibytesOf(request.sizeLimit));
}

}  // namespace

RunForm captureForm() {
    return {.kind = "capture",
            .purpose = say("Writes each operator's CPU output, as the reference for an NPU dump."),
            .promise = say("Make a reference for finding the faulty operator"),
            .explanation = say(
                "Drop a model with its inputs, and estimate the size first: a detection model can write a gigabyte for "
                "one image. You get a folder for the Operators page, and the dump settings for the matching NPU run."),
            .icon = "operators",
            .addRows = addCaptureRows,
            .plan = [](const FormValues& values) { return planCapture(captureOfForm(values)); },
            .fill = fillCaptureForm,
            .planEstimate = planCaptureEstimate};
}

}  // namespace npuwb::ui
