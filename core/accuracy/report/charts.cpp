#include "core/accuracy/report/charts.h"

#include <limits>
#include <set>

#include "core/accuracy/samples/samples.h"
#include "core/base/number_format.h"
#include "core/base/strings.h"

namespace npuwb {
namespace {

/// Where the limit lies for every element whose |r| is at most the floor; it is higher for the others.
double lowestLimit(const Comparison& comparison) {
    return elementLimitOf(comparison).at(0);
}

/// How many errors lie in [2^e, 2^(e+1)), by e.
using Octaves = std::map<int, std::size_t>;

/// Bins are octaves from `first` to `last`, since those are what floating-point errors come in.
struct OctaveRange {
    int first = 0;
    int last = 0;
    bool openBelow = false;
    bool openAbove = false;
};

OctaveRange rangeAround(const std::set<int>& used, std::set<int> limits, int mostBelowLimit, int mostAboveLimit) {
    constexpr int fewest = 12;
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

OctaveRange sharedOctaves(const CompareResult& result, std::span<const Comparison> shown) {
    std::set<std::string> outputs;
    std::ranges::transform(shown, std::inserter(outputs, outputs.end()), &Comparison::output);
    std::set<int> used;
    std::set<int> limits;
    for (const Comparison& comparison : result.comparisons) {
        if (result.hasSeveralOutputs() && !outputs.contains(comparison.output)) {
            continue;
        }
        for (const auto& [octave, count] : comparison.metrics().diffOctaves) {
            used.insert(octave);
        }
        if (lowestLimit(comparison) > 0) {
            limits.insert(std::clamp(std::ilogb(lowestLimit(comparison)), -900, 900));
        }
    }
    return rangeAround(used, limits, 30, 30);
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

/// `octaves` has an entry for each comparison.
ChartData histogramOf(const CompareResult& result, std::span<const Comparison> comparisons,
                      const std::vector<Octaves>& octaves, const OctaveRange& range) {
    Histogram histogram{.openBelow = range.openBelow,
                        .openAbove = range.openAbove,
                        .labelBefore = msg("exact"),
                        .labelAfter = msg("NaN/Inf")};
    for (int octave = range.first; octave <= range.last + 1; ++octave) {
        histogram.edges.push_back(std::ldexp(1.0, octave));
    }
    const bool isOneOutput =
        !result.hasSeveralOutputs() || std::ranges::all_of(comparisons, [&](const Comparison& one) {
            return one.output == comparisons.front().output;
        });
    for (std::size_t i = 0; i < comparisons.size(); ++i) {
        const Comparison& comparison = comparisons[i];
        const Metrics& metrics = comparison.metrics();
        ChartSeries series{Message::verbatim(isOneOutput ? comparison.name : result.titleOf(comparison)),
                           isOneOutput ? comparison.style : static_cast<int>(i),
                           std::vector<double>(histogram.edges.size() - 1), static_cast<double>(metrics.exactMatches),
                           static_cast<double>(metrics.nonFiniteMismatches)};
        for (const auto& [octave, count] : octaves[i]) {
            series.counts[static_cast<std::size_t>(std::clamp(octave, range.first, range.last) - range.first)] +=
                static_cast<double>(count);
        }
        histogram.series.push_back(std::move(series));
    }
    const bool namesOutput = isOneOutput && result.hasSeveralOutputs() && !comparisons.empty();
    return {.title = Message::verbatim(comparisons.size() == 1 ? result.titleOf(comparisons.front())
                                       : namesOutput           ? comparisons.front().output
                                                               : ""),
            .yTitle = msg("Elements"),
            .histogram = histogram};
}

Octaves octavesOverLimit(const Comparison& comparison, const Job& job) {
    constexpr int reach = 128;
    struct Part {
        std::array<std::size_t, 2 * reach + 1> counts{};
        void merge(const Part& more) { std::ranges::transform(counts, more.counts, counts.begin(), std::plus()); }
    };
    const ElementLimit limit = elementLimitOf(comparison);
    const auto total =
        scanPair<Part>(comparison.tensors(), job, msg("Comparing"), [&](Part& part, const PairBlock& block) {
            for (std::size_t i = 0; i < block.size(); ++i) {
                if (const double share = limit.shareOf({0, block.reference[i], block.candidate[i]}); share > 0) {
                    const int bin = std::clamp(std::ilogb(share), -reach, reach) + reach;
                    ++part.counts.at(static_cast<std::size_t>(bin));
                }
            }
        });
    comparison.input->requireUnchanged();
    Octaves octaves;
    for (int octave = -reach; const std::size_t count : total.counts) {
        if (count > 0) {
            octaves[octave] = count;
        }
        ++octave;
    }
    return octaves;
}

}  // namespace

ChartData errorHistogram(const CompareResult& result, std::span<const Comparison> comparisons) {
    std::vector<Octaves> octaves;
    std::vector<ChartMarker> markers;
    for (const Comparison& comparison : comparisons) {
        const Metrics& metrics = comparison.metrics();
        octaves.push_back(metrics.diffOctaves);
        const ElementLimit limit = elementLimitOf(comparison);
        const double lowest = limit.at(0);
        if (limit.isApplied && lowest > 0 && std::ranges::count(markers, lowest, &ChartMarker::position) == 0) {
            const std::string value =
                formatNumber(lowest, limit.floor == 1 ? NumberStyle::Setting : NumberStyle::General);
            const bool rises = limit.at(metrics.reference.maxMagnitude) > lowest;
            markers.push_back({rises ? msg("limit from {}", value) : msg("limit {}", value), lowest});
        }
    }
    std::ranges::sort(markers, {}, &ChartMarker::position);
    nameMarkers(markers, comparisons);
    ChartData chart = histogramOf(result, comparisons, octaves, sharedOctaves(result, comparisons));
    chart.xTitle = msg("Absolute difference |candidate − reference|");
    chart.histogram->markers = markers;
    return chart;
}

ChartData overLimitHistogram(const CompareResult& result, std::span<const Comparison> comparisons, const Job& job) {
    std::vector<Octaves> octaves;
    std::set<int> used;
    bool isApplied = true;
    for (const Comparison& comparison : comparisons) {
        for (const auto& [octave, count] : octaves.emplace_back(octavesOverLimit(comparison, job))) {
            used.insert(octave);
        }
        isApplied &= elementLimitOf(comparison).isApplied;
    }
    ChartData chart = histogramOf(result, comparisons, octaves, rangeAround(used, {0}, 24, 14));
    chart.xTitle = msg("Error ÷ limit");
    chart.histogram->markers = {{isApplied ? msg("limit") : msg("the mode's limit, which the criteria replace"), 1}};
    return chart;
}

std::vector<ChartData> oneChartEach(const ChartData& chart) {
    std::vector<ChartData> charts;
    for (const ChartSeries& series : chart.histogram->series) {
        ChartData& own = charts.emplace_back(chart);
        own.title = series.name;
        own.histogram->series = {series};
    }
    return charts;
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
