#include "core/project/sample_project.h"

#include "core/accuracy/compare.h"
#include "core/dumps/report/report.h"
#include "core/environment/snapshot.h"
#include "core/fusion/profile/pair.h"
#include "core/io/sample_files.h"
#include "core/logs/doctor.h"
#include "core/porting/port.h"

namespace npuwb {
namespace {

ReportDetails sampleDetails() {
    return {
        .title = msg("Sample: a classifier of machine states").text(),
        .notes = msg("A small TensorFlow 1 model that tells a machine's state from its vibration is being moved to "
                     "an Atlas A2 server. It will be trained with allow_hf32, and served with force_fp16. It squares "
                     "its readings, which overflows in that mode until three operators are kept in float32. Nothing "
                     "here is from a device: the numbers are emulated or trained on CPU, or made up.")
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

Acceptance sampleAcceptance(const CompareRequest& predictions) {
    const Assessment assessment = compare(predictions).assessment();
    return {.reason = msg("force_fp16 overflows at classifier/power/Square. It will be used only with the tuned "
                          "settings in Runs.")
                          .text(),
            .date = "2026-01-05",
            .problems = assessment.problems(),
            .figures = figuresOf(assessment)};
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
    const CompareRequest predictions = sampleCompareRequest();
    const std::string runs = unpackSample("preview");
    return {.details = sampleDetails(),
            .environment = toText(toJson(loadSnapshot("sample:environment/snapshot.json")), -1),
            .logs = {std::string(sampleLogPath)},
            .port = port,
            .decisions = sampleDecisions(port),
            .options = {.mode = "allow_hf32"},
            .predictions = predictions,
            .loss = sampleLossRequest(),
            .operators = sampleDumpRequest(),
            .fusion = sampleFusion(),
            .runs = {runs + "/run", runs + "/tuned"},
            .accepted = {{WorkStep::Predictions, sampleAcceptance(predictions)}}};
}

}  // namespace npuwb
