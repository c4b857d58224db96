#include "core/runs/sweep/sweep.h"

#include "core/adapter/precision_modes.h"
#include "core/base/json.h"
#include "core/io/files.h"
#include "core/runs/sweep/log.h"
#include "core/runs/sweep/settings_files.h"
#include "core/runs/tuned_request.h"

namespace npuwb {
namespace {

using Variables = std::map<std::string, std::string>;

void requireOneSubject(const SweepRequest& request) {
    if (request.model.isGiven() == !request.script.empty()) {
        throw Error(msg("Give either a model with its inputs, or a script with --script."));
    }
    if (request.model.isGiven()) {
        if (!request.result.empty() || request.record || !request.original.empty() || !request.ported.empty() ||
            !request.arguments.empty()) {
            throw Error(msg("--original, --ported, --result, --record and arguments are for a script, not a model."));
        }
    } else if (!request.model.customObjects.empty()) {
        throw Error(msg("--custom-objects is for a model. A script loads its own custom objects."));
    } else if (request.model != ModelRequest()) {
        throw Error(msg("--input, --output, --feed and --batch are for a model. Give a script's arguments after --."));
    } else if (request.result.empty() != request.record.has_value()) {
        throw Error(
            msg("Give either --result, with the file that the script writes, or --record, with the calls to "
                "record: predict, call, session or estimator."));
    }
}

std::string scriptWords(const SweepRequest& request) {
    std::string words = request.arguments.empty() ? "" : " --";
    for (const std::string& argument : request.arguments) {
        words += " " + shellWord(argument);
    }
    return words;
}

std::string whatToCompareFlag(const SweepRequest& request) {
    return request.record ? shellOption("--record", std::string(recordingId(*request.record)))
                          : shellOption("--result", request.result);
}

/// The reference if there is no mode.
RunStep sweepStep(RunPlan& plan, const SweepRequest& request, std::string_view name, const PrecisionMode* mode) {
    const Json& variables = sweepFacts().at("variables");
    RunStep step{.name = std::string(name),
                 .script = R"("$NPUWB_PYTHON" "$NPUWB_SCRIPTS"/sweep.py --save-as "$NPUWB_OUT"/)" +
                           shellWord(sweepResultName(request, name)),
                 .environment = variables.at(mode != nullptr ? "npu" : "cpu").get<Variables>(),
                 .after = std::string(name == sweepReferenceStep ? "" : sweepReferenceStep)};
    if (mode != nullptr) {
        step.script += shellOption("--option", mode->option) + shellOption("--value", mode->value);
        if (mode->hf32) {
            step.script += shellOption("--hf32", *mode->hf32 ? "on" : "off");
            step.environment[sweepFacts().at("hf32_variable")] = *mode->hf32 ? "1" : "0";
        }
    }
    step.script += settingsFileArguments(request, mode);
    if (name == sweepReferenceStep) {
        step.script += " --needed";
    }
    if (request.key) {
        step.script += " " + shellWord("--key=" + *request.key);
    }
    for (const std::string& key : request.excluded) {
        step.script += " " + shellWord("--exclude=" + key);
    }
    if (name == sweepCheckStep) {
        for (const auto& [variable, value] : variables.at("check").get<Variables>()) {
            step.environment[variable] = value;
        }
        step.script += " --untimed";
    }
    for (const auto& [variable, value] : step.environment) {
        step.script += shellOption("--pin", variable);
    }
    if (request.model.isGiven()) {
        step.script += " model" + modelArguments(request.model, plan);
    } else {
        const std::string& tree = mode != nullptr ? request.ported : request.original;
        step.script +=
            " script" + treeArguments(plan, tree, request.script) + whatToCompareFlag(request) + scriptWords(request);
    }
    if (name == sweepCheckStep) {
        // At this level CANN's other parts write far more than the adapter, and none of it is needed.
        step.script =
            "set -o pipefail\n" + step.script + R"( 2>&1 | awk '!/^\[INFO\] / || /TF_ADAPTER/ { print; fflush() }')";
    }
    return step;
}

RunPlan sweepOnChip(SweepRequest request, const std::string& chip) {
    const ChipModes& ofChip = modesOfChip(chip);
    request.modes = request.modes.empty() ? ofChip.swept : request.modes;
    std::vector<std::string> modes = request.modes;
    std::erase_if(modes, [&](const std::string& mode) { return isAmong(mode, ofChip.lacking); });
    if (modes.empty()) {
        throw Error(msg("The chip {} does not support {}. Choose from: {}.", chip, listOf(request.modes),
                        listOf(ofChip.swept)));
    }
    RunPlan plan = planOf(request, request.model.isGiven() ? modelTitle(request.model) : fileName(request.script));
    addSettingsFiles(request, modes, plan);
    plan.steps.push_back(sweepStep(plan, request, sweepReferenceStep, nullptr));
    if (request.referenceTwice) {
        plan.steps.push_back(sweepStep(plan, request, sweepRepeatStep, nullptr));
    }
    for (const std::string& mode : modes) {
        plan.steps.push_back(sweepStep(plan, request, mode, &precisionMode(mode)));
    }
    if (request.check) {
        plan.steps.push_back(sweepStep(plan, request, sweepCheckStep, &precisionMode(modes.front())));
    }
    return plan;
}

}  // namespace

std::string sweepResultName(const SweepRequest& request, std::string_view step) {
    if (contains(request.result, "*")) {
        return std::string(step);
    }
    const std::string name = request.result.empty() ? "result.npz" : fileName(request.result);
    const std::string extension = fileExtension(name);
    return std::string(step) + (extension == ".gz" ? fileExtension(fileStem(name)) : "") + extension;
}

std::string savedResultOf(const SweepRequest& request, const std::string& folder, std::string_view step) {
    const std::size_t star = request.result.find('*');
    const std::string saved = folder + "/" + sweepResultName(request, step);
    return star == std::string::npos ? saved : saved + "/" + request.result.substr(request.result.rfind('/', star) + 1);
}

Options optionsOf(SweepRequest& request) {
    return modelFileOptions(request.model) +
           scriptOptions(request, msg("Instead of a model, run this Python script from your source folder")) +
           Options{{"--mode,--modes", listValue(&request.modes), "MODE,...",
                    msg("The precision modes to run; by default those that suit the host's chip"), "modes"},
                   {"--keep", &request.keep, "NAME", msg("An operator or scope to keep in float32"), "keep"},
                   {"--blocklist", pathValue(&request.blocklist), "FILE",
                    msg("A modify_mixlist file to apply to the mixed modes"), "blocklist"},
                   tunedOption(&request.tuned),
                   {"--twice", &request.referenceTwice, "",
                    msg("Run the reference twice, to show whether the model is random"), "reference_twice"},
                   {"--no-check", &request.check, "",
                    msg("Skip the extra run that lists the operators that fall back to the CPU"), "check"},
                   {"--key", &request.key, "KEY", msg("The one output to compare: a name or a dotted path"), "key"},
                   {"--exclude", &request.excluded, "KEY", msg("Leave an output out"), "excluded"}} +
           optionsOf(request.judging) + optionsOf(request.options);
}

SweepRequest settledSweep(SweepRequest request) {
    requireOneSubject(request);
    request = withTunedSettings(request);
    if (!request.script.empty()) {
        settleTrees(request.script, request.original, request.ported);
    }
    if (!request.result.empty() && isAnyOf(fileName(request.result), {"", ".", "..", "/"})) {
        throw Error::in(request.result, msg("the result must be a separate file or folder. Give its name."));
    }
    std::vector<std::string> modes;
    for (const std::string& name : request.modes) {
        if (const std::string& mode = precisionMode(name).name; !isAmong(mode, modes)) {
            modes.push_back(mode);
        }
    }
    request.modes = modes;
    return request;
}

RunPlan planSweep(const SweepRequest& request) {
    const SweepRequest settled = settledSweep(request);
    settled.judging.requireUsable();
    RunPlan plan = sweepOnChip(settled, "");
    // Without --mode, the command suits whichever host it is given.
    plan.command = planOf(settled, plan.title).command;
    plan.forTarget = [settled](const RunTarget& target) { return sweepOnChip(settled, target.chip); };
    return plan;
}

}  // namespace npuwb
