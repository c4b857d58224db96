#pragma once

#include <memory>

#include "core/loss/read/log.h"
#include "core/report/assessment.h"

namespace npuwb {

/// From `resources/facts/loss_curves.json`, which says what each one limits.
struct LossLimits {
    double seeded = 0;
    double standardErrors = 0;
    std::size_t windows = 0;
    double level = 0;
    double levelWithReferences = 0;
    double descent = 0;
    double spikeRanges = 0;
    double missingShare = 0;
    double otherSeries = 0;
};
const LossLimits& lossLimits();

/// One series of one run.
struct LossSide {
    std::string name;
    std::shared_ptr<const LossLog> log;
    /// Within `log`.
    const LossSeries* series = nullptr;
    /// Added to its steps to pair them: 1 for TensorBoard's epochs against the console's.
    double shift = 0;
    /// Another log has no step numbers, so this log's points are also numbered by position.
    bool isCounted = false;

    /// The same run, with another series of its log.
    LossSide withSeries(const LossSeries* other) const {
        return {name, log, other, other->axis == series->axis ? shift : 0};
    }
    std::size_t size() const { return series->x.size(); }
    double xAt(std::size_t index) const {
        return isCounted ? static_cast<double>(index + 1) : series->x[index] + shift;
    }
    double firstX() const { return xAt(0); }
    double lastX() const { return xAt(size() - 1); }
    /// The first point at `x` or after it; `size()` if there is none.
    std::size_t indexFrom(double x) const;
    std::size_t indexNearest(double x) const;
    /// Counts values that a later one replaced too.
    std::optional<std::size_t> firstNonFinite() const;
    std::size_t nonFinite() const;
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
    /// With several references, the mean of them all.
    LossPair means;
    /// Between the highest and the lowest mean of the references.
    double spread = 0;
    /// The standard error of the difference of the means, estimated from the reference's noise.
    double standardError = 0;
    /// The candidate's mean agrees if it is between these. They are the references' range, widened by `margin`.
    double low = 0;
    double high = 0;
    double margin = 0;
    /// Missing where the windows do not decide.
    std::optional<bool> differs;
};

/// A check that did not pass, or a gap, in words.
struct LossFinding {
    Verdict outcome = Verdict::Suspect;
    /// Follows "Fail:" or "Suspect:".
    Message title;
    std::vector<Message> lines;
    Message nextStep;
    /// Marked in the charts.
    std::optional<double> x;
    Message label;
};

/// One candidate against the references.
struct LossComparison {
    /// The points are paired with those of the first.
    std::vector<LossSide> references;
    LossSide candidate;
    LossAxis axis = LossAxis::Step;
    /// Set if randomness was fixed: how far each point may be off, as a share.
    std::optional<double> pointLimit;
    /// The user chose the series, by its name or by a pattern.
    bool isChosen = false;
    /// The logs share too few steps, so each point of the sparser one got the nearest of the other.
    bool isPairedByNearest = false;
    /// The pairs in which both values are finite.
    std::vector<LossPair> pairs;
    std::size_t nonFinitePairs = 0;
    /// For each reference: values above this limit are its own spikes, and do not widen its band.
    std::vector<double> spikeLimits;
    std::vector<LossWindow> windows;
    double meanPointDifference = 0;
    std::size_t pointsOverLimit = 0;
    std::optional<LossPair> firstOverLimit;
    /// The worst first.
    std::vector<LossFinding> findings;
    Assessment assessment;

    const LossSide& reference() const { return references.front(); }
    /// The references, then the candidate.
    std::vector<const LossSide*> sides() const;
    std::vector<LossWindow> differingWindows() const;
    /// The side whose compared series is NaN or Inf first, or null.
    const LossSide* firstNonFiniteSide() const;
    /// The names that all its logs have.
    std::vector<std::string> commonSeries() const;

    /// Each records the outcome in `assessment`, and words it in `findings` unless it passes.
    void addCheck(const Assessment::Check& check, LossFinding finding);
    void addGap(std::string_view id, LossFinding finding);
};

}  // namespace npuwb
