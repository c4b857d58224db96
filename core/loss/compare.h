#pragma once

#include <memory>

#include "core/loss/read/log.h"
#include "core/loss/request.h"
#include "core/report/assessment.h"
#include "core/report/verdict.h"

namespace npuwb {

/// From `resources/facts/loss_curves.json`.
struct LossLimits {
    double relative = 0;
    double standardErrors = 0;
    std::size_t windows = 0;
    std::size_t fewestPoints = 0;
};
const LossLimits& lossLimits();

struct LossSide {
    std::string name;
    std::shared_ptr<const LossLog> log;
    /// Within `log`.
    const LossSeries* series = nullptr;
    /// Added to its steps to pair them: 1 for TensorBoard's epochs against the console's.
    double shift = 0;
    std::size_t nonFinite = 0;
    /// As an index into `series`.
    std::optional<std::size_t> firstNonFinite;

    double xAt(std::size_t index) const { return series->x[index] + shift; }
};

struct LossPair {
    double x = 0;
    double reference = 0;
    double candidate = 0;

    /// Candidate less reference, as a share of the reference's magnitude.
    double relative() const;
};

struct LossWindow {
    double from = 0;
    double to = 0;
    std::size_t points = 0;
    LossPair means;
    /// Of the difference of the means. Missing for a single point.
    std::optional<double> standardError;
    /// Missing where there are too few points to tell.
    std::optional<bool> differs;
};

struct LossResult {
    LossRequest request;
    LossSide reference;
    LossSide candidate;
    LossAxis axis = LossAxis::Step;
    /// The logs share too few steps, so each point of the sparser one got the nearest of the other.
    bool isPairedByNearest = false;
    /// Those in which both values are finite.
    std::vector<LossPair> pairs;
    std::size_t nonFinitePairs = 0;
    std::vector<LossWindow> windows;
    double meanPointDifference = 0;
    std::size_t pointsOverLimit = 0;
    std::optional<LossPair> firstOverLimit;
    Assessment assessment;

    /// Missing with too few points.
    std::optional<Verdict> verdict() const { return assessment.verdictIfJudged(); }
    std::vector<LossWindow> differingWindows() const;
    /// The side that is NaN or Inf first, or null.
    const LossSide* firstNonFiniteSide() const;
    /// The names that both logs have.
    std::vector<std::string> commonSeries() const;
};

/// Logs that `previous` has read, and that have not changed, are not read again.
LossResult compareLoss(const LossRequest& request, const Job& job = {}, const LossResult* previous = nullptr);

}  // namespace npuwb
