#include "core/report/chart_thinning.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace npuwb {
namespace {

/// Indices from `begin` to before `end`, rising; some repeat.
std::array<std::size_t, 6> tellingPointsOf(const std::vector<double>& y, std::size_t begin, std::size_t end) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    double lowest = infinity;
    double lowestPositive = infinity;
    double highest = -infinity;
    std::size_t lowestAt = begin;
    std::size_t lowestPositiveAt = begin;
    std::size_t highestAt = begin;
    std::size_t gapAt = end - 1;
    for (std::size_t i = begin; i < end; ++i) {
        const double value = y[i];
        if (!std::isfinite(value)) {
            gapAt = std::min(gapAt, i);
            continue;
        }
        if (value < lowest) {
            lowest = value;
            lowestAt = i;
        }
        if (value > highest) {
            highest = value;
            highestAt = i;
        }
        if (const double positive = value > 0 ? value : HUGE_VAL; positive < lowestPositive) {
            lowestPositive = positive;
            lowestPositiveAt = i;
        }
    }
    std::array points = {begin, lowestAt, lowestPositiveAt, highestAt, gapAt, end - 1};
    std::ranges::sort(points);
    return points;
}

}  // namespace

LineSeries thinned(const LineSeries& series, double from, double to, std::size_t columns) {
    const std::vector<double>& x = series.x;
    const auto indexOf = [&](auto place) { return static_cast<std::size_t>(place - x.begin()); };
    std::size_t begin = indexOf(std::ranges::lower_bound(x, from));
    const std::size_t end = std::max(begin, indexOf(std::ranges::upper_bound(x, to)));

    LineSeries kept{series.name, series.style, series.stroke};
    std::size_t next = 0;
    const auto keep = [&](std::size_t index) {
        if (index >= next && index < x.size()) {
            kept.x.push_back(x[index]);
            kept.y.push_back(series.y[index]);
            next = index + 1;
        }
    };
    if (begin > 0) {
        keep(begin - 1);
    }
    if (end - begin <= 4 * columns) {
        for (; begin < end; ++begin) {
            keep(begin);
        }
    }
    for (std::size_t column = 1; begin < end; ++column) {
        const double edge = from + (to - from) * static_cast<double>(column) / static_cast<double>(columns);
        const std::size_t stop = column >= columns ? end : std::min(end, indexOf(std::ranges::lower_bound(x, edge)));
        if (stop > begin) {
            std::ranges::for_each(tellingPointsOf(series.y, begin, stop), keep);
            begin = stop;
        }
    }
    keep(end);
    return kept;
}

}  // namespace npuwb
