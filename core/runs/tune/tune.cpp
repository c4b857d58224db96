#include "core/runs/tune/tune.h"

namespace npuwb {

const std::vector<std::string>& tunableModes() {
    static const std::vector<std::string> names = {"mixed_float16", "mixed_bfloat16", "force_fp16",
                                                   "allow_fp32_to_fp16", "cube_fp16in_fp32out"};
    return names;
}

Options optionsOf(TuneRequest& request) {
    return optionsOf(request.model) +
           Options{{"--mode,--modes", &request.mode, "MODE",
                    msg("The precision mode to tune; by default {}", tunableModes().front()), "mode"},
                   {"--chip", &request.chip, "FAMILY", msg("The chip family: a2 (the default, also A3), 910 or 950"),
                    "chip"},
                   {"--trials", &request.mostTrials, "COUNT",
                    msg("The most runs of the model; by default {}", TuneRequest::defaultMostTrials), "trials"},
                   {"--emulate-only", &request.emulatesOnly, "", msg("Do not check the result on the host's NPU"),
                    "emulate_only"}} +
           optionsOf(request.judging) + optionsOf(request.options);
}

RunPlan planTune(const TuneRequest& request) {
    RunPlan plan = planOf(request, modelTitle(request.model));
    modelArguments(request.model, plan);
    return plan;
}

}  // namespace npuwb
