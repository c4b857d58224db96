#include "core/runs/capture.h"

#include "app/cli/model_options.h"
#include "app/cli/run_options.h"

namespace npuwb::cli {
namespace {

struct CaptureArguments {
    ModelOptions model;
    RunArguments run;
    CaptureRequest request;
    bool withoutConstants = false;
    std::optional<std::string> sizeLimit;
};

ExitStatus runCapture(CaptureArguments& arguments, Console& console) {
    CaptureRequest request = arguments.request;
    request.model = arguments.model.request();
    request.options = arguments.run.options();
    request.withConstants = !arguments.withoutConstants;
    request.sizeLimit = arguments.sizeLimit ? parseCaptureLimit(*arguments.sizeLimit) : defaultCaptureLimit;
    return arguments.run.run(planCapture(request), console);
}

}  // namespace

Subcommand captureSubcommand() {
    const auto arguments = std::make_shared<CaptureArguments>();
    CaptureRequest& request = arguments->request;
    return {
        .name = "capture",
        .summary = msg("Save each operator's CPU output, as the reference for an NPU dump"),
        .examples =
            "  npuwb capture --model model.h5 --input image.npy --estimate\n"
            "  npuwb capture --model saved_model --input image.npy --no-constants -o cpu_run\n"
            "  npuwb capture --builder net.py:build --model weights.h5 --input x.npy --include Conv2D\n",
        .options = arguments->run.after(arguments->model.before(
            {{"--include", &request.include, "PATTERN", msg("Only operators of this type, or with this in their name")},
             {"--exclude", &request.exclude, "PATTERN", msg("Leave such operators out")},
             {"--no-constants", &arguments->withoutConstants, "",
              msg("Leave out weights, and all else that does not depend on the inputs")},
             {"--estimate", &request.estimateOnly, "", msg("Only say how large the capture would be")},
             {"--size-limit", &arguments->sizeLimit, "SIZE", msg("Refuse a larger capture; by default 4G")}})),
        .run = [arguments](Console& console) { return runCapture(*arguments, console); }};
}

}  // namespace npuwb::cli
