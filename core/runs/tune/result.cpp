#include "core/runs/tune/result.h"

#include <fmt/format.h>

#include "core/accuracy/report/json.h"
#include "core/base/enum_ids.h"
#include "core/base/strings.h"
#include "core/io/json_file.h"

namespace npuwb {
namespace {

constexpr std::array<std::string_view, 5> keepReasonIds = {"overflow", "underflow", "cancellation", "accumulation",
                                                           "device"};

std::optional<double> numberIfAny(const Json& json) {
    return json.is_null() ? std::nullopt : std::optional(json.get<double>());
}

Json nullIfMissing(std::optional<double> number) {
    return number ? Json(*number) : Json();
}

std::vector<KeptOperator> keptFromJson(const Json& list) {
    std::vector<KeptOperator> kept;
    for (const Json& one : list) {
        kept.push_back({one.at("name"), one.at("type"),
                        enumFromId<KeepReason>(one.at("reason").get<std::string>(), keepReasonIds), one.at("at"),
                        numberIfAny(one.at("size")), one.at("followers")});
    }
    return kept;
}

TuneSummary tuneSummaryFromJson(const Json& json) {
    TuneSummary summary{.mode = precisionMode(json.at("mode").get<std::string>()).name,
                        .chip = chipFamily(json.at("chip").get<std::string>()),
                        .lists = json.at("lists"),
                        .operators = json.at("operators"),
                        .loweredOperators = json.at("lowered_operators"),
                        .unemulatedTypes = json.at("unemulated"),
                        .share = json.value("share_16_bit", 0.0),
                        .hasMatrixWork = json.value("has_matrix_work", true),
                        .isMinimal = json.at("minimal"),
                        .reachedLimit = json.value("reached_limit", false),
                        .isComplete = json.at("is_complete"),
                        .isUntrained = json.value("untrained", false),
                        .checksDevice = json.at("checks_device"),
                        .lackingAdapter = json.value("lacking_adapter", ""),
                        .hasFailedOnDevice = !json.value("device_has_run", true),
                        .problem = json.value("problem", "")};
    if (const auto inputs = json.find("inputs"); inputs != json.end()) {
        summary.samples = {inputs->at("count"), inputs->at("are_rows"), inputs->at("first_held_back"),
                           inputs->at("held_back")};
    }
    for (const Json& trial : json.at("trials")) {
        summary.trials.push_back({trial.at("on") == "device", trial.at("kept"), trial.at("all_inputs"),
                                  trial.at("passes"), numberIfAny(trial.at("error"))});
    }
    if (!json.at("kept").is_null()) {
        summary.kept = keptFromJson(json.at("kept"));
    }
    if (const auto mixlist = json.find("mixlist"); mixlist != json.end()) {
        summary.mixlist = {mixlist->at("content"), mixlist->at("share_16_bit"), mixlist->at("passes"),
                           mixlist->at("more_operators")};
    }
    for (const Json& mode : json.value("other_modes", Json::array())) {
        summary.otherModes.push_back({mode.at("mode"), mode.at("passes"), numberIfAny(mode.at("error"))});
    }
    for (const char* name : {"untuned", "tuned", "device_first", "device"}) {
        if (json.contains(name)) {
            summary.saved[name] = trialOutputsFromJson(json.at(name));
        }
    }
    return summary;
}

Message whyNotCheckedOnUnusedInputs(const TuneSamples& samples) {
    if (samples.firstHeldBack > 0) {
        return msg(
            "The search needed all inputs, so none was left to check its result. Other inputs may need more operators, "
            "so tune with more inputs.");
    }
    return samples.count > 1
               ? msg("The inputs are copies of one sample, or cannot be judged in parts, so no input was held back to "
                     "check the result. Check the result on other inputs with npuwb preview --tuned.")
               : msg("There is only one sample, so none was held back to check the result. Give two or more.");
}

Json keptToJson(const TuneSummary& summary) {
    Json kept = Json::array();
    for (const KeptOperator& one : summary.kept.value_or(std::vector<KeptOperator>())) {
        kept.push_back({{"name", one.name},
                        {"type", one.type},
                        {"reason", keepReasonIds.at(static_cast<std::size_t>(one.reason))},
                        {"cause_at", one.causeAt},
                        {"followers", one.followers}});
    }
    return kept;
}

Json trialsToJson(const TuneSummary& summary) {
    Json trials = Json::array();
    for (const Trial& trial : summary.trials) {
        trials.push_back({{"on", trial.isOnDevice ? "device" : "emulation"},
                          {"kept", trial.kept},
                          {"all_inputs", trial.isOnAllInputs},
                          {"passes", trial.passes},
                          {"error_over_limit", nullIfMissing(trial.errorOverLimit)}});
    }
    return trials;
}

Json deliveredToJson(const TuneResult& result) {
    Json files = Json::array();
    for (const std::string_view name : {tunedGraphFile, tunedMixlistFile, std::string_view("npu_keep_dtype.py"),
                                        std::string_view("npu_keep_dtype.json")}) {
        if (const std::string path = join({result.folder(), std::string(name)}, "/"); pathExists(path)) {
            files.push_back(path);
        }
    }
    return files;
}

}  // namespace

bool TuneSummary::isHopeless() const {
    return isComplete && !otherModes.empty() && !reachedLimit && (!kept || isFloat32());
}

const TriedMode* TuneSummary::bestOtherMode() const {
    return !otherModes.empty() && otherModes.back().passes ? &otherModes.back() : nullptr;
}

std::optional<TuneSummary> readTuneSummary(const RunRecord& run) {
    const std::string path = run.outputOf(tuneStep) + "/tune.json";
    try {
        return pathExists(path) ? std::optional(tuneSummaryFromJson(parseJson(*openFile(path)))) : std::nullopt;
    } catch (const Json::exception&) {
        throw Error::in(path, msg("it is damaged. Repeat the run."));
    }
}

bool TuneResult::isFromDevice() const {
    return judged && judgedName.starts_with("device") && judged->proofGaps.empty();
}

std::vector<Message> TuneResult::gaps() const {
    std::vector<Message> gaps;
    if (!summary || !summary->kept || !judged) {
        return gaps;
    }
    const bool isOnAllInputs = !summary->saved.at(judgedName).rows;
    if (!summary->isComplete || !isOnAllInputs) {
        gaps.push_back(isOnAllInputs ? msg("The search did not finish. This is its best result so far.")
                                     : msg("The search did not finish. This is its best result so far, and it was not "
                                           "checked on the inputs that were held back."));
    } else if (!summary->kept->empty() && summary->samples.heldBack == 0) {
        gaps.push_back(whyNotCheckedOnUnusedInputs(summary->samples));
    }
    if (summary->isUntrained) {
        gaps.push_back(whyUntrainedCannotPass());
    }
    if (summary->operators == 0) {
        gaps.push_back(msg("The model has no float32 operator that can be emulated."));
    }
    if (!summary->lackingAdapter.empty()) {
        gaps.push_back(
            msg("The result was not checked on the device, because the host's Python has no {}. Choose another "
                "interpreter with --python, or give --emulate-only.",
                summary->lackingAdapter));
    } else if (summary->checksDevice && !isFromDevice()) {
        gaps.push_back(msg("The result was not confirmed on the device."));
    }
    return gaps;
}

Assessment TuneResult::assessment() const {
    Assessment assessment{
        {{"has-result", "", failsIf(!judged || !summary || (!summary->kept && !summary->isComplete))}}};
    if (summary && judged) {
        Assessment own = judged->assessment;
        if (summary->isComplete) {
            own.checks.push_back({"tuned", "", failsIf(!summary->kept || summary->isFloat32())});
            own.checks.push_back(
                {"runs-on-device", "", failsIf(summary->hasFailedOnDevice || !summary->problem.empty())});
        } else if (!summary->kept) {
            // If the search was cut short, the failure of the untuned mode is not its verdict.
            own = {};
        }
        for (const Message& gap : gaps()) {
            own.gaps.push_back({"", gap});
        }
        assessment.includeAsOne(own, summary->mode);
    }
    std::ranges::copy(modelGaps(folder()), std::back_inserter(assessment.gaps));
    assessment.evidence = isFromDevice() ? Evidence::Device : Evidence::Emulated;
    assessment.stamp = isFromDevice() ? Message() : msg("Emulated on CPU, not checked against a device");
    return assessment;
}

TrialFiles filesOfTrial(const TuneResult& result, const std::string& name) {
    const std::string folder = result.folder() + "/";
    const std::size_t reference = result.summary.value().saved.at(name).reference;
    return {folder + (reference == 0 ? "reference.npz" : fmt::format("reference-{}.npz", reference)),
            folder + name + ".npz", folder + name + ".log", folder + "check.log"};
}

TuneResult readTune(const RunRecord& run, const Job& job) {
    TuneResult result{.run = run, .request = requestOf<TuneRequest>(run), .summary = readTuneSummary(run)};
    for (const char* name : {"device", "device_first", "tuned", "untuned"}) {
        if (result.summary && result.summary->saved.contains(name)) {
            result.judgedName = name;
            result.judged = judgeTrial(run, result.summary->saved.at(name), filesOfTrial(result, name), job);
            break;
        }
    }
    return result;
}

Json toJson(const TuneResult& result) {
    const bool isCompared = result.judged && result.judged->compared;
    Json json = isCompared ? toJson(*result.judged->compared) : Json{{"comparisons", Json::array()}};
    json["verdict"] = verdictId(result.verdict());
    json["emulated"] = !result.isFromDevice();
    if (!result.isFromDevice()) {
        json["notice"] = "emulated on CPU, not checked against a device";
    }
    const TuneSummary summary = result.summary.value_or(TuneSummary{.mode = tunedModeOf(result.request)});
    const TriedMode* other = summary.bestOtherMode();
    json["tune"] = {{"verdict", verdictId(result.verdict())},
                    {"mode", summary.mode},
                    {"chip", summary.chip.id},
                    {"lists", summary.lists},
                    {"on_device", result.isFromDevice()},
                    {"found", summary.kept.has_value()},
                    {"kept", keptToJson(summary)},
                    {"trials", summary.trials.size()},
                    {"minimal", summary.isMinimal},
                    {"reached_limit", summary.reachedLimit},
                    {"share_16_bit", summary.share},
                    {"samples", summary.samples.count},
                    {"held_back", summary.samples.heldBack},
                    {"history", trialsToJson(summary)},
                    {"mixlist", !summary.mixlist ? Json()
                                                 : Json{{"content", summary.mixlist->content},
                                                        {"share_16_bit", summary.mixlist->share},
                                                        {"more_operators", summary.mixlist->moreOperators},
                                                        {"passes", summary.mixlist->passes}}},
                    {"best_other_mode", other != nullptr ? Json(other->name) : Json()},
                    {"files", deliveredToJson(result)}};
    return json;
}

}  // namespace npuwb
