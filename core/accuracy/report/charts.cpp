#include "core/accuracy/report/charts.h"

#include <limits>
#include <set>

#include "core/base/number_format.h"
#include "core/base/strings.h"

namespace npuwb {
namespace {

/// Where the limit lies for every element whose |r| is at most the floor; it is higher for the others.
double lowestLimit(const Comparison& comparison) {
    return comparison.tolerance * comparison.metrics().floor;
}

/// Bins are octaves from `first` to `last`, since those are what floating-point errors come in.
struct OctaveRange {
    int first = 0;
    int last = 0;
    bool openBelow = false;
    bool openAbove = false;
};

OctaveRange sharedOctaves(const CompareResult& result) {
    constexpr int mostBelowLimit = 30;
    constexpr int mostAboveLimit = 30;
    constexpr int fewest = 12;
    std::set<int> used;
    std::set<int> limits;
    for (const Comparison& comparison : result.comparisons) {
        for (const auto& [octave, count] : comparison.metrics().diffOctaves) {
            used.insert(octave);
        }
        if (lowestLimit(comparison) > 0) {
            limits.insert(std::clamp(std::ilogb(lowestLimit(comparison)), -900, 900));
        }
    }
    if (limits.empty()) {
        limits.insert(used.empty() ? 0 : std::clamp(*used.rbegin(), -900, 900));
    }
    const int smallest = used.empty() ? *limits.begin() : *used.begin();
    const int largest = used.empty() ? *limits.rbegin() : *used.rbegin();
    // Tiny outputs have all their errors far below the limit, and must still show their spread.
    const int lowestShown =
        std::max(std::min(*limits.begin() - mostBelowLimit, largest - fewest), *limits.begin() - 3 * mostBelowLimit);
    const int last = std::clamp(largest, *limits.rbegin() + 2, *limits.rbegin() + mostAboveLimit);
    const int first = std::min(std::clamp(smallest, lowestShown, *limits.begin() - 2), last - fewest);
    return {first, last, smallest<first, largest> last};
}

/// Among several limits, each says which number formats it is for.
void nameMarkers(std::vector<ChartMarker>& markers, std::span<const Comparison> comparisons) {
    for (ChartMarker& marker : markers) {
        std::vector<std::string> names;
        for (const Comparison& comparison : comparisons) {
            const std::string& name = comparison.toleranceIsUsers ? comparison.output : comparison.mode->tier.name;
            if (lowestLimit(comparison) == marker.position && !isAmong(name, names)) {
                names.push_back(name);
            }
        }
        if (markers.size() > 1) {
            marker.label = joinMessages({listOf(names, 2), marker.label});
        }
    }
}

}  // namespace

ChartData errorHistogram(const CompareResult& result, std::span<const Comparison> comparisons) {
    const OctaveRange range = sharedOctaves(result);
    Histogram histogram{.openBelow = range.openBelow,
                        .openAbove = range.openAbove,
                        .labelBefore = msg("exact"),
                        .labelAfter = msg("NaN/Inf")};
    for (int octave = range.first; octave <= range.last + 1; ++octave) {
        histogram.edges.push_back(std::ldexp(1.0, octave));
    }
    std::set<double> limits;
    for (const Comparison& comparison : comparisons) {
        const Metrics& metrics = comparison.metrics();
        ChartSeries series{Message::verbatim(result.titleOf(comparison)), comparison.style,
                           std::vector<double>(histogram.edges.size() - 1), static_cast<double>(metrics.exactMatches),
                           static_cast<double>(metrics.nonFiniteMismatches)};
        for (const auto& [octave, count] : metrics.diffOctaves) {
            series.counts[static_cast<std::size_t>(std::clamp(octave, range.first, range.last) - range.first)] +=
                static_cast<double>(count);
        }
        histogram.series.push_back(std::move(series));
        if (const double limit = lowestLimit(comparison); limit > 0 && limits.insert(limit).second) {
            const std::string value =
                formatNumber(limit, metrics.floor == 1 ? NumberStyle::Setting : NumberStyle::General);
            histogram.markers.push_back(
                {metrics.reference.maxMagnitude > metrics.floor ? msg("limit from {}", value) : msg("limit {}", value),
                 limit});
        }
    }
    nameMarkers(histogram.markers, comparisons);
    return {.title = comparisons.size() == 1 ? histogram.series.front().name : Message(),
            .xTitle = msg("Absolute difference |candidate − reference|"),
            .yTitle = msg("Elements"),
            .histogram = histogram};
}

ElementFilter filterOfBin(const Histogram& histogram, std::ptrdiff_t bin) {
    const std::ptrdiff_t last = std::ssize(histogram.edges) - 2;
    if (bin < 0 || bin > last) {
        return {bin < 0 ? ElementFilter::Kind::ExactMatches : ElementFilter::Kind::NonFiniteMismatches};
    }
    const auto index = static_cast<std::size_t>(bin);
    return {ElementFilter::Kind::Range, bin == 0 && histogram.openBelow ? 0 : histogram.edges[index],
            bin == last && histogram.openAbove ? std::numeric_limits<double>::infinity() : histogram.edges[index + 1]};
}

ChartData densityChart(const Comparison& comparison) {
    ChartData chart{
        .xTitle = msg("Reference value"), .yTitle = msg("Candidate value"), .density = comparison.details->density};
    if (chart.density) {
        chart.density->style = comparison.style;
    }
    return chart;
}

}  // namespace npuwb
