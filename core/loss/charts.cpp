#include "core/loss/charts.h"

#include <algorithm>
#include <cmath>

#include "core/loss/words.h"

namespace npuwb {
namespace {

/// An exponential moving mean that forgets over `span` steps, so runs logged at different rates lag alike.
LineSeries smoothedLoss(LineSeries line, double span) {
    double sum = 0;
    double weight = 0;
    double gap = 0;
    double decay = 1;
    for (std::size_t i = 0; i < line.y.size(); ++i) {
        if (i > 0 && line.x[i] - line.x[i - 1] != gap) {
            gap = line.x[i] - line.x[i - 1];
            decay = std::exp(-gap / span);
        }
        sum *= decay;
        weight *= decay;
        if (std::isfinite(line.y[i])) {
            sum += line.y[i];
            line.y[i] = sum / ++weight;
        }
    }
    return line;
}

/// The faint lines come first, so that none covers a smoothed one.
void addLossLine(Lines& lines, LineSeries line, double span) {
    if (span > 0) {
        lines.series.push_back(smoothedLoss(line, span));
        line.stroke = LineSeries::Stroke::Faint;
        line.name = msg("{}, raw", line.name);
        lines.series.insert(lines.series.begin() + (std::ssize(lines.series) - 1) / 2, std::move(line));
    } else {
        line.stroke = line.x.size() == 1 ? LineSeries::Stroke::Dots : LineSeries::Stroke::Line;
        lines.series.push_back(std::move(line));
    }
}

Lines lossBackdrop(const LossComparison& comparison) {
    ChartSpan span{HUGE_VAL, -HUGE_VAL};
    for (const LossSide* side : comparison.sides()) {
        span = {std::min(span.from, side->firstX()), std::max(span.to, side->lastX())};
    }
    Lines lines{.xSpan = span};
    bool continues = false;
    for (const LossWindow& window : comparison.windows) {
        if (window.differs == true && continues) {
            lines.bands.back().to = window.to;
        } else if (window.differs == true) {
            lines.bands.push_back({window.from, window.to, msg("Differs")});
        }
        continues = window.differs == true;
    }
    const auto marked =
        std::ranges::find_if(comparison.findings, [](const LossFinding& one) { return one.x.has_value(); });
    if (marked != comparison.findings.end()) {
        lines.markers.push_back({marked->label, marked->x.value_or(0)});
    }
    return lines;
}

}  // namespace

LossLook suitedLook(const LossComparison& comparison) {
    constexpr int gentle = 35;
    constexpr std::size_t fewestSmoothed = 100;
    constexpr double wideRatio = 20;
    double low = INFINITY;
    double high = 0;
    for (const LossPair& pair : comparison.pairs) {
        low = std::min({low, pair.reference, pair.candidate});
        high = std::max({high, pair.reference, pair.candidate});
    }
    return {.smoothing = comparison.pairs.size() >= fewestSmoothed ? gentle : 0,
            .isLogarithmic = low > 0 && high > wideRatio * low};
}

LossCharts lossCharts(const LossComparison& comparison, const LossLook& look) {
    constexpr double widestShare = 0.05;
    const double extent = comparison.pairs.empty() ? 0 : comparison.pairs.back().x - comparison.pairs.front().x;
    const double span = extent * widestShare * std::pow(look.smoothing / 100.0, 2);

    Lines curves = lossBackdrop(comparison);
    Lines difference = curves;
    curves.isLogarithmic = look.isLogarithmic;
    for (const LossSide* side : comparison.sides()) {
        const bool isCandidate = side == &comparison.candidate;
        const auto place = isCandidate ? 0 : static_cast<int>(side - comparison.references.data());
        LineSeries line{.name = isCandidate                         ? msg("Candidate")
                                : comparison.references.size() == 1 ? msg("Reference")
                                                                    : Message::verbatim(side->name),
                        .style = isCandidate ? 1 : place + (place > 0 ? 1 : 0),
                        .x = std::vector<double>(side->size()),
                        .y = side->series->y};
        for (std::size_t i = 0; i < side->size(); ++i) {
            line.x[i] = side->xAt(i);
        }
        addLossLine(curves, std::move(line), span);
    }
    LineSeries gap{.name = msg("Candidate − reference"), .style = 1};
    gap.x.reserve(comparison.pairs.size());
    gap.y.reserve(comparison.pairs.size());
    for (const LossPair& pair : comparison.pairs) {
        gap.x.push_back(pair.x);
        gap.y.push_back(pair.candidate - pair.reference);
    }
    addLossLine(difference, std::move(gap), span);
    difference.levels.push_back({.position = 0});
    const Message axis = lossAxisTitle(comparison.axis);
    return {
        {.xTitle = axis, .yTitle = Message::verbatim(comparison.reference().series->name), .lines = std::move(curves)},
        {.xTitle = axis, .yTitle = msg("Difference"), .lines = std::move(difference)}};
}

}  // namespace npuwb
