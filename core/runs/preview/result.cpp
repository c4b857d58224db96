#include "core/runs/preview/result.h"

#include <set>

#include "core/accuracy/compare.h"
#include "core/accuracy/report/json.h"
#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/io/json_file.h"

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
            .isBlocked = json.at("blocked")};
}

void readPreviewSummary(const std::string& path, PreviewResult& result) {
    const Json summary = parseJson(*openFile(path));
    try {
        result.emulatedOperators = summary.at("emulated_operators");
        result.unemulated = summary.at("unemulated").get<std::map<std::string, std::size_t>>();
        result.unusedTypes = summary.at("unused_types").get<std::vector<std::string>>();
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

}  // namespace

Message whyNothingIsEmulated() {
    return msg("The model has no float32 operator that can be emulated, so every mode gave the reference's values.");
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
    if (!modes.empty() && emulatedOperators == 0) {
        assessment.gaps.push_back({"", whyNothingIsEmulated()});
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

Json PreviewResult::blocklist() const {
    std::set<std::string> types;
    for (const RangeFinding& finding : ranges) {
        if (!finding.isBlocked) {
            types.insert(finding.type);
        }
    }
    return types.empty() ? Json() : Json{{"black-list", {{"to-add", types}}}};
}

PreviewResult readPreview(const RunRecord& run, const Job& job) {
    PreviewResult result{.run = run, .request = requestOf<PreviewRequest>(run)};
    result.chip = chipFamily(result.request.chip);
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
                          {"blocked", finding.isBlocked}});
    }
    json["preview"] = {{"chip", result.chip.id},
                       {"modes", modes},
                       {"lacking_modes", result.lackingModes},
                       {"emulated_operators", result.emulatedOperators},
                       {"unemulated_operators", result.unemulatedCount()},
                       {"unemulated_types", result.unemulated},
                       {"unpaired_outputs", result.unpairedOutputs},
                       {"ranges", ranges},
                       {"blocklist", result.blocklist()}};
    return json;
}

}  // namespace npuwb
