#include "core/project/sample_project.h"

#include "core/dumps/report/report.h"
#include "core/environment/snapshot.h"
#include "core/fusion/profile/pair.h"
#include "core/io/sample_files.h"
#include "core/logs/doctor.h"
#include "core/porting/port.h"
#include "core/project/comparisons.h"

namespace npuwb {
namespace {

ReportDetails sampleDetails() {
    return {.title = msg("Sample: a classifier of machine states").text(),
            .notes = msg("A small TensorFlow 1 model that detects a machine's state from its vibration is being moved "
                         "to an Atlas A2 server. Four modes were tried, and force_fp16 was chosen. The model squares "
                         "its readings, which overflows in that mode unless three operators are kept in float32. "
                         "Nothing here is from a device: the numbers are emulated or trained on CPU, or made up.")
                         .text()};
}

/// A review that is under way: one fix still awaits a decision.
Decisions sampleDecisions(const PortRequest& request) {
    const std::map<std::string, FixDecision> byRule = {{"gpu-dependency", FixDecision::Accepted},
                                                       {"batch-drop-remainder", FixDecision::Accepted},
                                                       {"dropout-npu", FixDecision::Rejected}};
    const PortResult result = analyseProject(request);
    Decisions decisions;
    for (const PortedFile& file : result.files) {
        for (const Fix& fix : file.fixes) {
            if (const auto decided = byRule.find(fix.rule->id); decided != byRule.end() && !fix.isOffered) {
                decisions.fixes[fix.id] = decided->second;
            }
        }
    }
    return decisions;
}

constexpr const char* sampleMode = "force_fp16";

/// The modes are stated, because a guessed mode does not count for a chosen mode.
NamedComparison sampleComparison() {
    CompareRequest request = sampleCompareRequest();
    for (CandidateRequest& candidate : request.candidates) {
        if (const PrecisionMode* mode = guessPrecisionMode(candidate.path, request.reference)) {
            candidate.mode = mode->name;
        }
    }
    return {.request = request};
}

Acceptance sampleAcceptance(const NamedComparison& comparison) {
    const Assessment assessment = comparisonsState({readComparison(comparison, {})}, sampleMode).assessment;
    return {
        .reason =
            msg("force_fp16 overflows at classifier/power/Square. This mode will be used only with the tuned settings.")
                .text(),
        .date = "2026-01-05",
        .problems = assessment.problems(),
        .figures = figuresOf(assessment),
        .chosenMode = sampleMode};
}

FusionInputs sampleFusion() {
    const std::vector<std::string> sides = sampleProfilePaths();
    return {.folders = FusionFolders{.off = sides[0], .on = sides[1], .cpu = unpackSample("fusion") + "/cpu"},
            .graphs = {sides[1] + "/graphs"},
            .profiles = sides};
}

}  // namespace

Project sampleProject() {
    const PortRequest port = samplePortRequest();
    const NamedComparison comparison = sampleComparison();
    const std::string runs = unpackSample("preview");
    return {.details = sampleDetails(),
            .environment = toText(toJson(loadSnapshot("sample:environment/snapshot.json")), -1),
            .logs = {std::string(sampleLogPath)},
            .port = port,
            .decisions = sampleDecisions(port),
            .options = {.mode = sampleMode},
            .comparisons = {comparison},
            .chosenMode = sampleMode,
            .loss = sampleLossRequest(),
            .operators = sampleDumpRequest(),
            .fusion = sampleFusion(),
            .runs = {runs + "/run", runs + "/tuned"},
            .accepted = {{WorkStep::Predictions, sampleAcceptance(comparison)}}};
}

}  // namespace npuwb
