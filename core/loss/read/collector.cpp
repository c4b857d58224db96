#include "core/loss/read/collector.h"

#include <cmath>
#include <numeric>

#include "core/base/limits.h"
#include "core/base/number_format.h"
#include "core/base/strings.h"

namespace npuwb {
namespace {

/// Names that hold a counter would otherwise make a series of each line. Losses get as many again.
constexpr std::size_t mostLossSeries = 1000;
constexpr std::size_t pointsBetweenMemoryChecks = std::size_t{1} << 22;

void appendLossPoint(LossSeries& series, double x, double y) {
    if (series.x.empty() || series.x.back() != x) {
        series.x.push_back(x);
        series.y.push_back(y);
        return;
    }
    const bool isSame = series.y.back() == y || (std::isnan(y) && std::isnan(series.y.back()));
    series.replaced += isSame ? 0 : 1;
    series.y.back() = y;
}

void sortBySteps(LossSeries& series) {
    if (std::ranges::is_sorted(series.x)) {
        return;
    }
    std::vector<std::size_t> order(series.x.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t i) { return series.x[i]; });
    LossSeries sorted{.name = series.name, .axis = series.axis, .replaced = series.replaced};
    for (const std::size_t i : order) {
        appendLossPoint(sorted, series.x[i], series.y[i]);
    }
    series = std::move(sorted);
}

}  // namespace

bool namesALoss(std::string_view name) {
    return contains(lowerCase(name), "loss");
}

void LossCollector::add(std::string_view name, LossAxis axis, double x, double y) {
    auto& places = places_[axis];
    auto place = places.find(name);
    if (place == places.end()) {
        if (series_.size() >= mostLossSeries * (namesALoss(name) ? 2 : 1)) {
            ++pointsOverLimit_;
            return;
        }
        place = places.emplace(name, series_.size()).first;
        series_.push_back({.name = std::string(name), .axis = axis});
    }
    if (++points_ % pointsBetweenMemoryChecks == 0) {
        requireMemory(path_, points_ * 2 * sizeof(double));
    }
    LossSeries& series = series_[place->second];
    appendLossPoint(series, axis == LossAxis::Point ? static_cast<double>(series.x.size() + 1) : x, y);
}

void LossCollector::moveInto(LossLog& log) {
    const auto earlier = static_cast<std::ptrdiff_t>(log.series.size());
    const auto rank = [](const LossSeries& one) {
        return std::pair(one.axis != LossAxis::Point && one.x.size() > 1, one.x.size());
    };
    for (LossSeries& series : series_) {
        sortBySteps(series);
        const auto same = std::ranges::find(log.series, series.name, &LossSeries::name);
        if (same == log.series.end()) {
            log.series.push_back(std::move(series));
        } else if (same - log.series.begin() >= earlier && rank(series) > rank(*same)) {
            *same = std::move(series);
        }
    }
    if (pointsOverLimit_ > 0) {
        log.remarks.push_back(msg("Values left out, as there are over {} series: {}.", formatCount(mostLossSeries),
                                  formatCount(pointsOverLimit_)));
    }
}

}  // namespace npuwb
