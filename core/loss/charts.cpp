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

Lines lossBackdrop(const LossResult& result) {
    const auto last = [](const LossSide& side) { return side.xAt(side.series->x.size() - 1); };
    Lines lines{.xSpan = ChartSpan{std::min(result.reference.xAt(0), result.candidate.xAt(0)),
                                   std::max(last(result.reference), last(result.candidate))}};
    bool continues = false;
    for (const LossWindow& window : result.windows) {
        if (window.differs == true && continues) {
            lines.bands.back().to = window.to;
        } else if (window.differs == true) {
            lines.bands.push_back({window.from, window.to, msg("Differs")});
        }
        continues = window.differs == true;
    }
    if (const LossSide* side = result.firstNonFiniteSide()) {
        lines.markers.push_back({msg("First NaN or Inf"), side->xAt(side->firstNonFinite.value_or(0))});
    } else if (result.request.seeded && result.firstOverLimit) {
        lines.markers.push_back({msg("The runs part"), result.firstOverLimit->x});
    }
    return lines;
}

}  // namespace

LossLook suitedLook(const LossResult& result) {
    constexpr int gentle = 35;
    constexpr double wideRatio = 20;
    double low = INFINITY;
    double high = 0;
    for (const LossPair& pair : result.pairs) {
        low = std::min({low, pair.reference, pair.candidate});
        high = std::max({high, pair.reference, pair.candidate});
    }
    return {.smoothing = result.pairs.size() >= lossLimits().fewestPoints ? gentle : 0,
            .isLogarithmic = low > 0 && high > wideRatio * low};
}

LossCharts lossCharts(const LossResult& result, const LossLook& look) {
    constexpr double widestShare = 0.05;
    const double extent = result.pairs.empty() ? 0 : result.pairs.back().x - result.pairs.front().x;
    const double span = extent * widestShare * std::pow(look.smoothing / 100.0, 2);

    Lines curves = lossBackdrop(result);
    Lines difference = curves;
    curves.isLogarithmic = look.isLogarithmic;
    for (const LossSide* side : {&result.reference, &result.candidate}) {
        const bool isReference = side == &result.reference;
        LineSeries line{.name = isReference ? msg("Reference") : msg("Candidate"),
                        .style = isReference ? 0 : 1,
                        .x = side->series->x,
                        .y = side->series->y};
        std::ranges::for_each(line.x, [&](double& x) { x += side->shift; });
        addLossLine(curves, std::move(line), span);
    }
    LineSeries gap{.name = msg("Candidate − reference"), .style = 1};
    gap.x.reserve(result.pairs.size());
    gap.y.reserve(result.pairs.size());
    for (const LossPair& pair : result.pairs) {
        gap.x.push_back(pair.x);
        gap.y.push_back(pair.candidate - pair.reference);
    }
    addLossLine(difference, std::move(gap), span);
    difference.levels.push_back({.position = 0});
    const Message axis = lossAxisTitle(result.axis);
    return {{.xTitle = axis, .yTitle = Message::verbatim(result.reference.series->name), .lines = std::move(curves)},
            {.xTitle = axis, .yTitle = msg("Difference"), .lines = std::move(difference)}};
}

}  // namespace npuwb
