#include "app/cli/run_options.h"
#include "core/fusion/run.h"
#include "core/runs/capture/capture.h"
#include "core/runs/preview/preview.h"
#include "core/runs/sweep/sweep.h"
#include "core/runs/tune/tune.h"

namespace npuwb::cli {
namespace {

RunPlan planTypedFusionRun(const FusionRunRequest& request) {
    if (!request.script.empty() && request.cases != FusionCaseOptions()) {
        throw Error(
            msg("--case, --stack, --dtype, --shape and --steps apply only to the generated cases, not to a script."));
    }
    return planFusionRun(request);
}

}  // namespace

Subcommand sweepSubcommand() {
    return runSubcommand(
        planSweep, msg("Run a model or a script on the CPU and in each precision mode, and compare"),

        "  npuwb sweep --model model.h5 --input x.npy --host npu --pdf sweep.pdf\n"
        "  npuwb sweep --script eval.py --original src --ported src_npu --result scores.npy -- --batch 8\n"
        "  npuwb sweep --script eval.py --original host:src --ported host:src_npu --record predict --host npu\n");
}

Subcommand previewSubcommand() {
    return runSubcommand(planPreview, msg("Estimate each precision mode's accuracy without an NPU, emulated on CPU"),

                         "  npuwb preview --model model.h5 --input x.npy --python ~/tf2/bin/python --pdf preview.pdf\n"
                         "  npuwb preview --script predict.py --record predict -- --data test.csv\n"
                         "  npuwb preview --builder net.py:build --input x.npz --chip 910 --modes force_fp16\n"
                         "  npuwb preview --model saved_model --input x.npy --blocklist ops_info.json\n");
}

Subcommand tuneSubcommand() {
    return runSubcommand(
        planTune, msg("Find which operators to keep in float32, at the lowest cost, so that a 16-bit mode passes"),

        "  npuwb tune --model model.h5 --input x.npy --python ~/tf2/bin/python -o tuned --pdf tuned.pdf\n"
        "  npuwb tune --script predict.py --record predict --criterion 'changed=0' --host npu\n"
        "  npuwb port -i src -o ported --tuned tuned\n");
}

Subcommand captureSubcommand() {
    return runSubcommand(planCapture, msg("Save each operator's CPU output, as the reference for an NPU dump"),

                         "  npuwb capture --model model.h5 --input image.npy --estimate\n"
                         "  npuwb capture --model saved_model --input image.npy --no-constants -o cpu_run\n"
                         "  npuwb capture --script detect.py --record call -- --image street.jpg\n"
                         "  npuwb capture --builder net.py:build --model weights.h5 --input x.npy --include Conv2D\n");
}

Subcommand fusionRunSubcommand() {
    return runSubcommand(
        planTypedFusionRun, msg("Run cases or a script on the CPU, with fusion off and with fusion on, and compare"),

        "  npuwb fusion run --host npu --stack tf2 --dtype float16 --pdf fusion.pdf\n"
        "  npuwb fusion run --script eval.py --original src --ported src_npu --result scores.npy --host npu\n");
}

}  // namespace npuwb::cli
