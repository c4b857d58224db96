#include "core/runs/tune/trial.h"

#include <cmath>

#include "core/accuracy/compare.h"
#include "core/accuracy/labels.h"
#include "core/base/strings.h"
#include "core/runs/sweep/proof.h"
#include "core/tensor/npy_writer.h"
#include "core/tensor/views.h"

namespace npuwb {
namespace {

void keepLabelsOfRows(CompareRequest& request, const TrialOutputs& outputs, const TemporaryFolder& folder,
                      const Job& job) {
    const Array labels = openLabels(*openInput(request.labels.value(), job), request.labelsKey, job);
    const Shape& shape = labels.tensor.shape();
    if (labels.texts || shape.empty() || shape.front() != outputs.rowCount ||
        std::ranges::any_of(outputs.rows.value(), [&](std::size_t row) { return row >= outputs.rowCount; })) {
        throw Error::in(*request.labels, msg("it does not have one label for each row of the inputs."));
    }
    request.labels = folder.path("labels.npy");
    request.labelsKey.reset();
    writeNpy({*request.labels, {}}, withRows(labels.tensor, *outputs.rows), job);
}

/// The same proof as a sweep needs.
std::vector<Callout> trialProofGaps(const std::string& mode, const TrialFiles& files, const Job& job) {
    const SweepEntry trial{
        .step = mode, .result = files.candidate, .evidence = readNpuEvidence(*openFile(files.log), job)};
    const SweepResult sweep{.check = SweepEntry{.evidence = readNpuEvidence(*openFile(files.checkLog), job)}};
    return proofGaps(sweep, trial);
}

std::optional<double> shareOfLimit(const Assessment::Check& check) {
    if (!check.figure || !check.limit) {
        return std::nullopt;
    }
    if (check.id == "criterion:psnr") {
        return std::pow(10, (*check.limit - *check.figure) / 20);
    }
    const bool isBestAtOne = isAnyOf(
        check.id, {"row-cosine", "criterion:cosine", "criterion:top1", "criterion:top5_order", "criterion:iou"});
    const double figure = isBestAtOne ? 1 - *check.figure : *check.figure;
    const double limit = isBestAtOne ? 1 - *check.limit : *check.limit;
    // With a limit of 0, any count above 0 is drawn above the limit's line.
    return limit > 0 ? figure / limit : figure > 0 ? 1 + figure : 0;
}

}  // namespace

TrialOutputs trialOutputsFromJson(const Json& question) {
    const Json& rows = question.at("rows");
    return {.reference = question.at("reference"),
            .rows = rows.is_null() ? std::nullopt : std::optional(rows.get<std::vector<std::size_t>>()),
            .rowCount = question.at("row_count"),
            .changed = question.at("changed"),
            .empty = question.at("empty"),
            .isOnDevice = question.value("on", "") == "device"};
}

bool TrialResult::passesChecks() const {
    return !assessment.checks.empty() && Assessment{assessment.checks}.verdict() == Verdict::Pass;
}

std::optional<double> TrialResult::errorOverLimit() const {
    std::optional<double> worst;
    for (const Assessment::Check& check : assessment.checks) {
        if (isAnyOf(check.id, {"nonfinite", "same-shape"}) && check.outcome != Verdict::Pass) {
            return std::nullopt;
        }
        worst = std::max(worst, shareOfLimit(check));
    }
    return worst && std::isfinite(*worst) ? worst : std::nullopt;
}

TrialResult judgeTrial(const RunRecord& run, const TrialOutputs& outputs, const TrialFiles& files, const Job& job) {
    const auto tune = requestOf<TuneRequest>(run);
    const std::string mode = tunedModeOf(tune);
    TrialResult result{.proofGaps = outputs.isOnDevice ? trialProofGaps(mode, files, job) : std::vector<Callout>()};
    CompareRequest request = tune.judging.comparison();
    request.reference = files.reference;
    request.candidates = {
        {.path = files.candidate, .mode = mode, .unproven = !result.proofGaps.empty(), .doubtful = run.isDoubtful()}};
    if (request.labels && outputs.rows) {
        result.scratch = std::make_shared<const TemporaryFolder>();
        keepLabelsOfRows(request, outputs, *result.scratch, job);
    }
    for (const std::string& output : outputs.empty) {
        request.outputs[output].excluded = true;
        result.assessment.gaps.push_back({"", msg("The output {} is empty, so it was not compared.", output)});
    }
    for (const std::string& output : outputs.changed) {
        request.outputs[output].excluded = true;
        result.assessment.checks.push_back({"same-shape", "", Verdict::Fail});
    }
    const InputPointer reference = openInput(files.reference, job);
    if (std::ranges::any_of(reference->content->entries, [&](const ArrayEntry& entry) {
            return !isAmong(entry.key, outputs.empty) && !isAmong(entry.key, outputs.changed);
        })) {
        result.compared = compare(request, job);
        result.assessment.include(result.compared->assessmentOf(0), "");
    }
    return result;
}

}  // namespace npuwb
