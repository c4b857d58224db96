#include "core/loss/windows.h"

#include <algorithm>
#include <numeric>

#include "core/loss/statistics.h"

namespace npuwb {
namespace {

/// A reference's values at the paired steps.
class ReferenceCurve {
public:
    explicit ReferenceCurve(std::vector<double> values) : values_(std::move(values)) {}

    /// A point counts in part where `from` or `to` is a fraction.
    double mean(double from, double to) const {
        from = std::max(from, 0.0);
        to = std::min(to, static_cast<double>(values_.size()));
        double sum = 0;
        for (auto i = static_cast<std::size_t>(from); static_cast<double>(i) < to; ++i) {
            const auto start = static_cast<double>(i);
            sum += values_[i] * ((std::min(to, start + 1) - std::max(from, start)) / (to - from));
        }
        return sum;
    }

    /// The noise of one point, measured on the window and its surroundings.
    double noise(std::size_t first, std::size_t count) const {
        constexpr std::size_t fewestMeasured = 13;
        constexpr std::size_t longWindow = 10;
        const std::size_t measured = std::min(std::max(2 * count, fewestMeasured), values_.size());
        const std::size_t start = std::min(first - std::min(first, (measured - count) / 2), values_.size() - measured);
        const LossValues around = LossValues(values_).subspan(start, measured);
        if (count >= longWindow || std::ranges::min(around) <= 0) {
            return lossNoise(around);
        }
        // Around a short window the loss is at other levels, and noise is proportional to the level.
        std::vector<double> logarithms;
        std::ranges::transform(around, std::back_inserter(logarithms), [](double value) { return std::log(value); });
        return lossNoise(logarithms) * mean(static_cast<double>(first), static_cast<double>(first + count));
    }

private:
    std::vector<double> values_;
};

/// Infinite, unless the reference has a few spikes that the candidate does not have, and recovers from them.
double ownSpikeLimit(const LossSide& reference, const LossSide& candidate) {
    const LossRange range = lossRangeOf(candidate.series->worstValues());
    const double limit = range.isEmpty() ? INFINITY : range.high + range.spikeMargin();
    const std::vector<double>& values = reference.series->worstValues();
    // A high start is not a spike.
    const auto start = std::ranges::find_if(values, [&](double value) { return value <= limit; });
    const auto spikes = std::count_if(start, values.end(), [&](double value) { return value > limit; });
    const bool isRare = spikes > 0 && spikes <= std::max<std::ptrdiff_t>(1, std::ssize(values) / 100);
    return isRare && values.back() <= limit ? std::max(limit, values.front()) : INFINITY;
}

ReferenceCurve referenceCurve(const LossComparison& comparison, std::size_t index) {
    const LossSide& side = comparison.references[index];
    std::vector<double> values;
    values.reserve(comparison.pairs.size());
    for (const LossPair& pair : comparison.pairs) {
        const double value = index == 0 ? pair.reference : side.series->y[side.indexNearest(pair.x)];
        const bool isUsable = std::isfinite(value) && value <= comparison.spikeLimits[index];
        values.push_back(isUsable ? value : values.empty() ? pair.reference : values.back());
    }
    return ReferenceCurve(std::move(values));
}

/// Sets `low` and `high` to what the references reach, without a margin.
LossWindow measureLossWindow(const LossComparison& comparison, const std::vector<ReferenceCurve>& curves,
                             std::size_t first, std::size_t count) {
    const auto pairs = std::span(comparison.pairs).subspan(first, count);
    const auto start = static_cast<double>(first);
    const auto width = static_cast<double>(count);
    const auto references = static_cast<double>(curves.size());
    LossWindow window{.from = pairs.front().x, .to = pairs.back().x, .points = count};
    for (const LossPair& pair : pairs) {
        window.means.candidate += pair.candidate / width;
    }
    LossRange reach;
    LossRange means;
    for (const ReferenceCurve& curve : curves) {
        const double mean = curve.mean(start, start + width);
        means.include(mean);
        window.means.reference += mean / references;
        // A healthy run can be a little ahead or behind.
        for (const double shift : {-0.5, -0.25, 0.0, 0.25, 0.5}) {
            reach.include(curve.mean(start + shift * width, start + (1 + shift) * width));
        }
        // The first window cannot be shifted earlier, so the later shift is mirrored instead.
        reach.include(first == 0 ? 2 * mean - curve.mean(width / 2, 1.5 * width) : mean);
    }
    window.spread = means.width();
    window.low = reach.low;
    window.high = reach.high;
    if (comparison.pairs.size() >= fewestLossPoints) {
        window.standardError = curves.front().noise(first, count) * std::sqrt((1 + 1 / references) / width);
    }
    return window;
}

}  // namespace

double lossDescent(const std::vector<LossWindow>& windows) {
    LossRange means;
    for (const LossWindow& window : windows) {
        means.include(window.means.reference);
    }
    return means.isEmpty() ? 0 : means.width();
}

void measureLossWindows(LossComparison& comparison) {
    const LossLimits& limits = lossLimits();
    std::vector<ReferenceCurve> curves;
    for (const LossSide& reference : comparison.references) {
        comparison.spikeLimits.push_back(ownSpikeLimit(reference, comparison.candidate));
        curves.push_back(referenceCurve(comparison, curves.size()));
    }
    const std::size_t count = comparison.pairs.size();
    const std::size_t windows = std::min(limits.windows, count);
    for (std::size_t i = 0; i < windows; ++i) {
        const std::size_t first = count * i / windows;
        comparison.windows.push_back(measureLossWindow(comparison, curves, first, count * (i + 1) / windows - first));
    }
    const double descent = lossDescent(comparison.windows);
    const double digit = lastPrintedDigit(comparison.reference().series->y);
    for (LossWindow& window : comparison.windows) {
        const double level = std::abs(window.means.reference);
        const double noise = std::max(limits.standardErrors * window.standardError, digit);
        // Two runs are too few to show how far healthy runs lie apart.
        window.margin = curves.size() > 2 ? std::max({noise, window.spread, limits.levelWithReferences * level})
                                          : std::max(noise, limits.level * level) +
                                                std::min(limits.descent * descent, limits.level * level);
        window.low -= window.margin;
        window.high += window.margin;
        if (count >= fewestLossPoints && !comparison.pointLimit) {
            window.differs = !(window.means.candidate >= window.low && window.means.candidate <= window.high);
        }
    }
}

}  // namespace npuwb
