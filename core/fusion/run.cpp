#include "core/fusion/run.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/adapter/precision_modes.h"
#include "core/base/error.h"
#include "core/base/json.h"
#include "core/base/strings.h"
#include "core/io/files.h"
#include "core/runs/sweep/log.h"

namespace npuwb {
namespace {

/// A placeholder for the step's output folder, which only the host knows.
constexpr std::string_view outputMark = "/@out@";

/// The part of the request that a sweep knows how to check.
SweepRequest asSweep(const FusionRunRequest& request) {
    return {.script = request.script,
            .arguments = request.arguments,
            .original = request.original,
            .ported = request.ported,
            .result = request.result,
            .record = request.record,
            .modes = {request.mode},
            .judging = {.tolerance = request.tolerance},
            .options = request.options};
}

FusionRunRequest settledFusionRun(FusionRunRequest request) {
    request.mode = precisionMode(request.mode).name;
    if (!request.script.empty()) {
        const SweepRequest settled = settledSweep(asSweep(request));
        std::tie(request.script, request.original, request.ported) =
            std::tie(settled.script, settled.original, settled.ported);
        return request;
    }
    if (!request.result.empty() || request.record || !request.original.empty() || !request.ported.empty() ||
        !request.arguments.empty()) {
        throw Error(msg("--original, --ported, --result, --record and arguments are for a script. Give --script."));
    }
    const std::vector<FusionCase> chosen = chosenFusionCases(request.cases);
    request.cases.ids.clear();
    std::ranges::transform(chosen, std::back_inserter(request.cases.ids), &FusionCase::id);
    return request;
}

FusionFlags usableFusionFlags(const std::string& text) {
    const FlagCheck check = checkFusionFlags(text);
    if (check.hasErrors()) {
        throw Error(
            joinMessages({msg("CANN would not apply these flags as you intend."), check.findings.front().message,
                          msg("To check them all: {}", commandLine(FusionFlagsCommand{text}))}));
    }
    if (!check.flags.enabled) {
        throw Error(msg("These flags leave auto-fusion off. Start them with --enable_autofuse=true."));
    }
    return check.flags;
}

std::string resultFlagOf(const FusionRunRequest& request) {
    return request.record ? shellOption("--record", std::string(recordingId(*request.record)))
                          : shellOption("--result", request.result);
}

/// What follows the options of sweep.py, which runs the script and keeps its result.
std::string fusionSubjectWords(RunPlan& plan, const FusionRunRequest& request, const std::string& id, FusionSide side) {
    if (request.script.empty()) {
        return R"( script --tree "$NPUWB_FILES" --copy --result outputs.npz --file )" +
               shellWord(fusionCase(id).fileName()) + " -- --output outputs.npz" +
               (side == FusionSide::Cpu ? " --cpu --steps 1" : R"( --profile "$NPUWB_OUT"/profile)");
    }
    const std::string& tree = side == FusionSide::Cpu ? request.original : request.ported;
    std::string words = " script --tree " + placeOnHost(plan, tree, true) +
                        (tree.starts_with(onHostPrefix) ? "" : " --copy") + shellOption("--file", request.script) +
                        resultFlagOf(request) + " --";
    for (const std::string& argument : request.arguments) {
        words += " " + shellWord(argument);
    }
    return words;
}

RunStep fusionStep(RunPlan& plan, const FusionRunRequest& request, const std::string& id, FusionSide side,
                   const FusionFlags& flags) {
    const bool isCpu = side == FusionSide::Cpu;
    RunStep step{.name = fusionStepName(id, side),
                 .environment =
                     sweepFacts().at("variables").at(isCpu ? "cpu" : "npu").get<std::map<std::string, std::string>>()};
    std::string command =
        R"("$NPUWB_PYTHON" "$NPUWB_SCRIPTS"/sweep.py --save-as "$NPUWB_OUT"/)" + shellWord(fusionResultName(request));
    if (!isCpu) {
        const PrecisionMode& mode = precisionMode(request.mode);
        command += shellOption("--option", mode.option) + shellOption("--value", mode.value);
        if (mode.hf32) {
            command += shellOption("--hf32", *mode.hf32 ? "on" : "off");
            step.environment[sweepFacts().at("hf32_variable")] = *mode.hf32 ? "1" : "0";
        }
        // These two variables would redirect the graph dumps to another folder.
        step.script = "unset NPU_COLLECT_PATH ASCEND_DUMP_PATH\nmkdir -p \"$NPUWB_OUT\"/{graphs,profile}\n";
        const std::string out(outputMark);
        for (const auto& [name, value] :
             environmentVariables({.flags = side == FusionSide::On ? flags : FusionFlags{.enabled = false},
             .graphDumpFolder = out + "/graphs",
             .profileFolder = request.script.empty() ? "" : out + "/profile"})) {
            if (const std::size_t mark = value.find(outputMark); mark == std::string::npos) {
                step.environment[name] = value;
            } else {
                step.script += fmt::format("export {}={}\"$NPUWB_OUT\"{}\n", name, shellWord(value.substr(0, mark)),
                                           shellWord(value.substr(mark + outputMark.size())));
                command += shellOption("--pin", name);
            }
        }
    }
    for (const auto& variable : step.environment) {
        command += shellOption("--pin", variable.first);
    }
    step.script += command + fusionSubjectWords(plan, request, id, side);
    if (!isCpu) {
        step.script += R"sh( || exit
if ! command -v msprof >/dev/null; then
    echo "npuwb: there is no msprof here, so the profile was not exported"
elif ! msprof --export=on --output="$NPUWB_OUT"/profile; then
    echo "npuwb: msprof could not export the profile"
fi)sh";
    }
    return step;
}

}  // namespace

std::string fusionStepName(std::string_view caseId, FusionSide side) {
    return std::string(caseId) + (side == FusionSide::Cpu ? "-cpu" : side == FusionSide::Off ? "-off" : "-on");
}

std::string fusionResultName(const FusionRunRequest& request) {
    return sweepResultName(asSweep(request), "outputs");
}

Options optionsOf(FusionRunRequest& request) {
    // Saved as a sweep's list of modes.
    Value mode(&request.mode);
    mode.shape = Json::array({"text"});
    mode.save = [&] { return Json::array({request.mode}); };
    mode.load = [&](const Json& modes) {
        request.mode = modes.empty() ? request.mode : modes.front().get<std::string>();
    };
    return optionsOf(request.cases) +
           Options{{"--flags", &request.flags, "TEXT",
                    msg("The value of AUTOFUSE_FLAGS for the run with fusion on; write --flags=TEXT"), "flags"}} +
           savedUnder(
               "run",
               scriptOptions(request, msg("Run this Python script from your source folder instead of the test cases")) +
                   Options{{"--mode", mode, "MODE", msg("The precision mode on the NPU; by default origin"), "modes"},
                           {"--tol", toleranceValue(&request.tolerance), "X",
                            msg("Use this tolerance instead of the precision mode's default one"), "tolerance"}} +
                   optionsOf(request.options));
}

RunPlan planFusionRun(const FusionRunRequest& request) {
    const FusionRunRequest settled = settledFusionRun(request);
    const std::vector<std::string>& ids = settled.cases.ids;
    RunPlan plan = planOf(settled, !settled.script.empty() ? fileName(settled.script)
                                   : ids.size() == 1       ? ids.front()
                                                           : fmt::format("{} +{}", ids.front(), ids.size() - 1));
    // The window's form can have both cases and a script, but the command allows only one of the two.
    FusionRunRequest typed = settled;
    typed.cases = settled.script.empty() ? typed.cases : FusionCaseOptions();
    if (ids.size() == fusionCases().size()) {
        typed.cases.ids.clear();
    }
    plan.command = commandLine(typed);
    const auto addSteps = [&](const std::string& id, const FusionFlags& usual) {
        const FusionFlags flags = settled.flags.empty() ? usual : usableFusionFlags(settled.flags);
        for (const FusionSide side : {FusionSide::Cpu, FusionSide::Off, FusionSide::On}) {
            plan.steps.push_back(fusionStep(plan, settled, id, side, flags));
        }
    };
    if (!settled.script.empty()) {
        addSteps(std::string(ownScriptId), suggestedFusionFlags());
        return plan;
    }
    for (const FusionCase& one : chosenFusionCases(settled.cases)) {
        plan.files[one.fileName()] = fusionCaseScript(one, settled.cases);
        addSteps(one.id, one.flags());
    }
    return plan;
}

}  // namespace npuwb
