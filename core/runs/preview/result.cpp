#include "core/runs/preview/result.h"

#include "core/accuracy/compare.h"
#include "core/accuracy/report/json.h"
#include "core/adapter/mixlist.h"
#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/io/json_file.h"
#include "core/runs/report.h"
#include "core/runs/tune/offer.h"

namespace npuwb {
namespace {

constexpr std::array<std::string_view, 3> rangeKindIds = {"exceeds", "approaches", "underflows"};

RangeFinding rangeFindingFromJson(const Json& json) {
    const std::string kind = json.at("kind");
    return {.name = json.at("name"),
            .type = json.at("type"),
            .kind = kind == rangeKindIds[0]   ? RangeFinding::Kind::Exceeds
                    : kind == rangeKindIds[1] ? RangeFinding::Kind::Approaches
                                              : RangeFinding::Kind::Underflows,
            .peak = json.at("peak"),
            .isOutput = json.at("tensor") == "output",
            .isBlocked = json.at("blocked"),
            .isConstant = json.value("constant", false)};
}

std::vector<Message> blocklistWarningsOf(const Json& summary) {
    std::vector<Message> texts;
    auto unused = summary.at("unused_types").get<std::set<std::string>>();
    if (const Json mixlist = summary.value("mixlist", Json()); whyMixlistIsRefused(mixlist).empty()) {
        for (const MixlistWarning& warning :
             mixlistWarnings(mixlist, summary.at("types").get<std::set<std::string>>())) {
            // A type that is not in the built-in lists may be in the host's lists.
            if (warning.isCertain || summary.value(Json::json_pointer("/lists/files"), Json::array()).empty()) {
                texts.push_back(warning.text);
                unused.erase(warning.type);
            }
        }
    }
    if (!unused.empty()) {
        texts.push_back(msg("The preview emulates no operator of these types in this model: {}.",
                            listOf({unused.begin(), unused.end()})));
    }
    return texts;
}

void readPreviewSummary(const std::string& path, PreviewResult& result) {
    const Json summary = parseJson(*openFile(path));
    try {
        result.emulatedOperators = summary.at("emulated_operators");
        result.unemulated = summary.at("unemulated").get<std::map<std::string, std::size_t>>();
        result.lists = summary.value("lists", Json());
        result.blocklistWarnings = blocklistWarningsOf(summary);
        result.advisedBlocklist = summary.value("advised_blocklist", Json());
        result.isUntrained = summary.value("untrained", false);
        for (const Json& finding : summary.at("ranges")) {
            result.ranges.push_back(rangeFindingFromJson(finding));
        }
        for (const Json& mode : summary.at("modes")) {
            result.modes.push_back({precisionMode(mode.at("name").get<std::string>()).name, mode.at("rewritten"),
                                    mode.at("overflowed"), mode.at("error")});
            for (const Json& output : mode.at("unpaired")) {
                if (!isAmong(output.get<std::string>(), result.unpairedOutputs)) {
                    result.unpairedOutputs.push_back(output);
                }
            }
        }
    } catch (const Json::exception&) {
        throw Error::in(path, msg("this is not the summary of a preview. Run the preview again."));
    }
}

bool passesWithBlocklist(CompareRequest request, const std::string& outputs, const Job& job) try {
    request.candidates = {{.path = outputs, .mode = "mixed_float16"}};
    return pathExists(outputs) && compare(request, job).verdict() == Verdict::Pass;
} catch (const Error&) {
    // The list has changed the shape of an output.
    return false;
}

}  // namespace

Message whyUntrainedCannotPass() {
    return msg(
        "The model has random weights from its builder. Trained weights give other ranges and errors. Give them with "
        "--model, or load them in the builder.");
}

std::vector<Message> PreviewResult::doubts() const {
    std::vector<Message> reasons;
    if (!modes.empty() && emulatedOperators == 0) {
        reasons.push_back(
            msg("The model has no float32 operator that can be emulated, so every mode gave the reference's values."));
    }
    if (isUntrained) {
        reasons.push_back(whyUntrainedCannotPass());
    }
    if (lists.is_null() && std::ranges::any_of(modes, isMixedMode, &EmulatedMode::name)) {
        reasons.push_back(
            msg("This run kept some operators in float32 that CANN's mixed modes run in 16 bits, so it may have missed "
                "an overflow. Run the preview again."));
    }
    return reasons;
}

Assessment PreviewResult::assessment() const {
    const StepRecord* step = run.step(previewStep);
    const bool hasEnded = step != nullptr && step->outcome == StepOutcome::Succeeded;
    Assessment assessment{{{"has-result", "", failsIf(!hasEnded || modes.empty())}}};
    for (const EmulatedMode& mode : modes) {
        assessment.includeAsOne(assessMode(compared, mode.name), mode.name);
    }
    for (const std::string& mode : modes.empty() ? Words() : requestedModes(request)) {
        if (!isAmong(mode, lackingModes) && std::ranges::count(modes, mode, &EmulatedMode::name) == 0) {
            assessment.checks.push_back({"has-result", mode, Verdict::Fail});
        }
    }
    for (const Message& doubt : doubts()) {
        assessment.gaps.push_back({"", doubt});
    }
    if (!unpairedOutputs.empty()) {
        assessment.gaps.push_back(
            {"", msg("These outputs are empty, or change their shape: {}.", listOf(unpairedOutputs))});
    }
    std::ranges::copy(modelGaps(run.outputOf(previewStep)), std::back_inserter(assessment.gaps));
    assessment.leftOut = lackingModes;
    assessment.evidence = Evidence::Emulated;
    return assessment;
}

std::size_t PreviewResult::unemulatedCount() const {
    std::size_t total = 0;
    for (const auto& [type, count] : unemulated) {
        total += count;
    }
    return total;
}

bool PreviewResult::misses(std::string_view name) const {
    const auto mode = std::ranges::find(modes, name, &EmulatedMode::name);
    return mode != modes.end() && verdictOf(*mode) != Verdict::Pass &&
           (mode->error.empty() || !mode->overflowed.empty());
}

std::string PreviewResult::tuneCommand() const {
    const std::optional<TuneRequest> tune = tuningFor(run, assessment());
    if (!tune) {
        return {};
    }
    RunRecord search = run;
    search.command = commandLine(*tune);
    return maskedCommandLine(search);
}

PreviewResult readPreview(const RunRecord& run, const Job& job) {
    PreviewResult result{.run = run, .request = requestOf<PreviewRequest>(run)};
    result.chip = chipFamilyOf(result.request.chip, {run.versions.contains("chip") ? run.versions.at("chip") : ""});
    result.lackingModes = requestedModes(result.request);
    std::erase_if(result.lackingModes,
                  [&](const std::string& mode) { return whyChipLacks(result.chip, mode).empty(); });

    const std::string folder = run.outputOf(previewStep) + "/";
    if (!pathExists(folder + "preview.json")) {
        return result;
    }
    readPreviewSummary(folder + "preview.json", result);
    CompareRequest request = requestOf<PreviewRequest>(run).judging.comparison();
    request.reference = folder + "reference.npz";
    for (const EmulatedMode& mode : result.modes) {
        if (mode.error.empty()) {
            request.candidates.push_back({.path = join({folder, mode.name, ".npz"}, ""),
                                          .mode = mode.name,
                                          .doubtful = result.run.isDoubtful()});
        }
    }
    for (const std::string& output : result.unpairedOutputs) {
        request.outputs[output].excluded = true;
    }
    if (request.isComplete()) {
        result.compared = compare(request, job);
    }
    if (!result.misses("mixed_float16") || !passesWithBlocklist(request, folder + "with_blocklist.npz", job)) {
        result.advisedBlocklist = {};
    }
    return result;
}

Json toJson(const PreviewResult& result) {
    Json json = result.compared ? toJson(*result.compared) : Json{{"comparisons", Json::array()}};
    json["verdict"] = verdictId(result.verdict());
    json["emulated"] = true;
    json["notice"] = "emulated on CPU, not checked against a device";
    Json modes = Json::array();
    for (const EmulatedMode& mode : result.modes) {
        modes.push_back({{"mode", mode.name},
                         {"verdict", verdictId(result.verdictOf(mode))},
                         {"rewritten", mode.rewritten},
                         {"overflowed", mode.overflowed},
                         {"error", mode.error.empty() ? Json() : Json(mode.error)}});
    }
    Json ranges = Json::array();
    for (const RangeFinding& finding : result.ranges) {
        ranges.push_back({{"name", finding.name},
                          {"type", finding.type},
                          {"kind", rangeKindIds.at(static_cast<std::size_t>(finding.kind))},
                          {"tensor", finding.isOutput ? "output" : "input"},
                          {"peak", finding.peak},
                          {"constant", finding.isConstant},
                          {"blocked", finding.isBlocked}});
    }
    Json lists = result.lists.is_object() ? result.lists : Json{{"source", "approximation"}};
    lists["description"] = describeLists(result.lists).text();
    Json warnings = Json::array();
    for (const Message& warning : result.blocklistWarnings) {
        warnings.push_back(warning.text());
    }
    const std::string tune = result.tuneCommand();
    json["preview"] = {{"chip", result.chip.id},
                       {"lists", result.modes.empty() ? Json() : lists},
                       {"untrained_weights", result.isUntrained},
                       {"modes", modes},
                       {"lacking_modes", result.lackingModes},
                       {"emulated_operators", result.emulatedOperators},
                       {"unemulated_operators", result.unemulatedCount()},
                       {"unemulated_types", result.unemulated},
                       {"unpaired_outputs", result.unpairedOutputs},
                       {"ranges", ranges},
                       {"blocklist", result.advisedBlocklist},
                       {"blocklist_warnings", warnings},
                       {"tune_command", tune.empty() ? Json() : Json(tune)}};
    return json;
}

}  // namespace npuwb
