#include "core/runs/tune/tune.h"

#include "core/base/strings.h"
#include "core/runs/preview/preview.h"
#include "core/runs/sweep/log.h"
#include "core/runs/tune/trial.h"

namespace npuwb {
namespace {

/// The tuned mode, and then the others that the chip has, from the fastest.
std::vector<std::string> modesToEmulate(const std::string& tuned, const ChipFamily& chip) {
    std::vector<std::string> modes = {tuned};
    for (const char* other :
         {"mixed_float16", "mixed_bfloat16", "allow_fp32_to_fp16", "cube_fp16in_fp32out", "allow_hf32", "allow_fp32"}) {
        if (other != tuned && whyChipLacks(chip, other).empty()) {
            modes.emplace_back(other);
        }
    }
    return modes;
}

Json deviceSettings(const PrecisionMode& mode) {
    const Json& variables = sweepFacts().at("variables");
    return {{"option", mode.option},
            {"value", mode.value},
            {"variables", variables.at("npu")},
            {"check_variables", variables.at("check")}};
}

RunPlan tuneOnTarget(const TuneRequest& request, const RunTarget& target) {
    const std::string mode = tunedModeOf(request);
    const ChipFamily& chip = chipFamilyOf(request.chip, target);
    if (const Message why = whyChipLacks(chip, mode); !why.empty()) {
        throw Error(msg("{} Choose another mode or chip family.", why));
    }
    // In a container, npu-smi may be missing although the NPU is there.
    const bool checksDevice = !request.emulatesOnly && (!target.isThisMachine || !target.chip.empty());
    Json settings = emulationSettings(chip, modesToEmulate(mode, chip), target);
    settings["trials"] = request.mostTrials.value_or(TuneRequest::defaultMostTrials);
    settings["device"] = checksDevice ? deviceSettings(precisionMode(mode)) : Json();

    RunPlan plan = planOf(request, modelTitle(request.model));
    plan.files["npuwb_tune.json"] = toText(settings);
    plan.needsFollower = true;
    const std::string arguments = modelArguments(request.model, plan);
    plan.steps.push_back({.name = std::string(tuneStep),
                          .script = R"("$NPUWB_PYTHON" "$NPUWB_SCRIPTS/tune.py" --out "$NPUWB_OUT")"
                                    R"( --settings "$NPUWB_FILES/npuwb_tune.json")" +
                                    arguments,
                          .environment = {{"CUDA_VISIBLE_DEVICES", "-1"}, {"TF_CPP_MIN_LOG_LEVEL", "2"}}});
    return plan;
}

}  // namespace

const std::vector<std::string>& tunableModes() {
    static const std::vector<std::string> names = {"mixed_float16", "mixed_bfloat16", "force_fp16",
                                                   "allow_fp32_to_fp16", "cube_fp16in_fp32out"};
    return names;
}

std::string tunedModeOf(const TuneRequest& request) {
    if (contains(request.mode, ",")) {
        throw Error(msg("A search tunes one mode. Choose one of {}.", listOf(tunableModes())));
    }
    std::string mode = request.mode.empty() ? tunableModes().front() : precisionMode(request.mode).name;
    if (!isAmong(mode, tunableModes())) {
        throw Error(
            msg("{} cannot be tuned. Choose a mode that puts operators in 16 bits: {}.", mode, listOf(tunableModes())));
    }
    return mode;
}

Options optionsOf(TuneRequest& request) {
    return optionsOf(request.model) +
           Options{{"--mode,--modes", &request.mode, "MODE",
                    msg("The precision mode to tune; by default {}", tunableModes().front()), "mode"},
                   {"--chip", &request.chip, "FAMILY",
                    msg("The chip family: a2 (also A3), 910 or 950; by default the host's, or else a2"), "chip"},
                   {"--trials", &request.mostTrials, "COUNT",
                    msg("The largest number of times that the search runs the model; by default {}",
                        TuneRequest::defaultMostTrials),
                    "trials"},
                   {"--emulate-only", &request.emulatesOnly, "",
                    msg("Only emulate; do not check the result on the host's NPU"), "emulate_only"}} +
           optionsOf(request.judging) + optionsOf(request.options);
}

RunPlan planTune(const TuneRequest& request) {
    if (request.mostTrials == 0U) {
        throw Error(msg("--trials must be at least 1."));
    }
    request.judging.requireUsable();
    RunPlan plan = tuneOnTarget(request, {});
    plan.forTarget = [request](const RunTarget& target) { return tuneOnTarget(request, target); };
    return plan;
}

}  // namespace npuwb
