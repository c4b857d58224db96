// The two charts of coloured cells. Qt Charts has no such chart, and draws only their axes.

#include <array>
#include <cmath>

#include "ui/charts/canvas.h"
#include "ui/theme/elision.h"
#include "ui/theme/text.h"

namespace npuwb::ui {
namespace {

constexpr int heatShades = 64;
constexpr int zeroShade = 0;
constexpr int overLimitShade = heatShades + 1;
constexpr int notFiniteShade = heatShades + 2;

/// Lightness moves evenly away from the background, so large values stand out in both themes and in grey print.
/// There is no red in it: that is for NaN.
QColor heatColour(const Theme& theme, int shade) {
    if (shade == zeroShade || shade == notFiniteShade) {
        return shade == zeroShade ? mixed(theme.surface, theme.border, 0.6F) : theme.bad;
    }
    constexpr std::array<QRgb, 6> onLight = {0xF6F2B4, 0xA9DBA0, 0x52B7A8, 0x2B88AC, 0x2D559B, 0x221F5E};
    constexpr std::array<QRgb, 6> onDark = {0x2F3277, 0x2D5CA0, 0x2B88AC, 0x45B3A2, 0x9AD77E, 0xFAF07A};
    const auto& stops = theme.surface.lightness() > 128 ? onLight : onDark;
    const float place = static_cast<float>(shade - 1) / (heatShades - 1) * 5;
    const std::size_t stop = std::min<std::size_t>(static_cast<std::size_t>(place), 4);
    return mixed(stops.at(stop), stops.at(stop + 1), place - static_cast<float>(stop));
}

/// Errors within the limit get muted colours, so that errors over it stand out.
QColor colourOverLimit(const Theme& theme, int shade) {
    const float strength = static_cast<float>(shade) / heatShades;
    return shade == notFiniteShade ? theme.text
           : shade == overLimitShade
               ? theme.bad
               : mixed(theme.surface, theme.accent, shade == zeroShade ? 0 : 0.06F + 0.7F * strength * strength);
}

/// Whole decades around the magnitudes, but at most the top eight.
struct HeatScale {
    int low = 0;
    int high = 1;
    bool isOpenBelow = false;
    bool hasMagnitudes = false;
    bool isOverLimit = false;

    explicit HeatScale(const HeatMap& map) : isOverLimit(map.isOverLimit) {
        double least = HUGE_VAL;
        double most = 0;
        for (const double value : map.values) {
            if (std::isfinite(value) && value != 0 && !(isOverLimit && value >= 1)) {
                least = std::min(least, std::abs(value));
                most = std::max(most, std::abs(value));
            }
        }
        hasMagnitudes = most > 0;
        if (hasMagnitudes) {
            high = static_cast<int>(std::ceil(std::log10(most)));
            low = std::clamp(static_cast<int>(std::floor(std::log10(least))), high - (isOverLimit ? 4 : 8), high - 1);
            isOpenBelow = std::log10(least) < low;
        }
    }

    int shadeOf(double value) const {
        if (isOverLimit && value >= 1) {
            return overLimitShade;
        }
        if (value == 0 || !std::isfinite(value)) {
            return value == 0 ? zeroShade : notFiniteShade;
        }
        const double share = (std::log10(std::abs(value)) - low) / (high - low);
        return std::clamp(1 + static_cast<int>(share * heatShades), 1, heatShades);
    }
};

QString nameOfCell(std::size_t cell, std::size_t cells, std::size_t extent, const std::vector<std::string>& names) {
    if (!names.empty()) {
        return toQt(Message::verbatim(names[cell])).toHtmlEscaped();
    }
    const auto firstOf = [&](std::size_t each) { return (each * std::max(extent, cells) + cells - 1) / cells; };
    const std::size_t last = firstOf(cell + 1) - 1;
    return last == firstOf(cell) ? toQt(formatCount(last))
                                 : say("{} to {}", formatCount(firstOf(cell)), formatCount(last));
}

/// Row 0 is at the top, as in a printed matrix. Cells are counted as in `HeatMap::values`.
class HeatMapPlot : public Plot {
public:
    HeatMapPlot(const ChartData& chart, const ChartLook& chartLook, const QSizeF& chartSize)
        : Plot(chart, chartLook, chartSize) {
        const auto indexAxis = [](std::size_t extent, double most) {
            return linearAxis(-0.5, std::max(static_cast<double>(extent), 1.0) - 0.5, most, NumberStyle::Count);
        };
        endOfParts_ = static_cast<std::ptrdiff_t>(std::min(map_.values.size(), map_.columns * map_.rows));
        fitHeight();
        y = indexAxis(std::max(map_.yExtent, map_.rows), area.height() / (1.7 * line));
        std::swap(y.low, y.high);
        nameTicks(y, map_.rowNames, area.height() / (1.1 * line), size.width() / 5);
        fitWidth(marginFor(widestLabel()), 2.6 * line + keyLabelWidth_ + 4);
        const std::size_t extent = std::max(map_.xExtent, map_.columns);
        x = indexAxis(extent, area.width() / (widthOf(toQt(formatCount(extent))) + 1.5 * line));
        nameTicks(x, map_.columnNames, area.width() / (4 * line), area.width());
        x.hasGrid = y.hasGrid = false;
    }

    QRectF areaOf(std::ptrdiff_t cell) const override {
        const auto span = [](std::size_t index, std::size_t count, qreal length) {
            const qreal each = length / static_cast<qreal>(count);
            const qreal start = std::min(std::round(static_cast<qreal>(index) * each), length - 1);
            return std::pair(start, std::max(std::round(static_cast<qreal>(index + 1) * each) - start, 1.0));
        };
        const auto [left, width] = span(static_cast<std::size_t>(cell) % map_.columns, map_.columns, area.width());
        const auto [top, height] = span(static_cast<std::size_t>(cell) / map_.columns, map_.rows, area.height());
        return {area.left() + left, area.top() + top, width, height};
    }

    QString describe(std::ptrdiff_t part) const override {
        const auto cell = static_cast<std::size_t>(part);
        return "<table>" + readoutRow(toQt(map_.valueTitle), "<b>" + toQt(formatNumber(map_.values[cell])) + "</b>") +
               readoutRow(toQt(data.yTitle), nameOfCell(cell / map_.columns, map_.rows, map_.yExtent, map_.rowNames)) +
               readoutRow(toQt(data.xTitle),
                          nameOfCell(cell % map_.columns, map_.columns, map_.xExtent, map_.columnNames)) +
               "</table>";
    }

private:
    /// Every name if there is room, else those at the ticks.
    void nameTicks(ChartAxis& axis, const std::vector<std::string>& names, qreal most, qreal width) const {
        if (names.empty()) {
            return;
        }
        if (static_cast<qreal>(names.size()) <= most) {
            axis.ticks.clear();
            while (axis.ticks.size() < names.size()) {
                axis.ticks.push_back({static_cast<double>(axis.ticks.size())});
            }
        }
        for (ChartAxis::Tick& tick : axis.ticks) {
            const std::string& name = names[std::min(static_cast<std::size_t>(tick.position), names.size() - 1)];
            tick.label = elided(metrics, toQt(Message::verbatim(name)).simplified(), Qt::ElideMiddle,
                                &axis == &x ? width / static_cast<qreal>(axis.ticks.size() + 1) : width);
        }
    }

    QColor colourOf(int shade) const {
        return map_.isOverLimit ? colourOverLimit(theme, shade) : heatColour(theme, shade);
    }

    void draw(ChartCanvas& canvas) const override {
        const HeatScale scale(map_);
        std::array<QList<QRectF>, notFiniteShade + 1> cells;
        int previous = -1;
        for (std::size_t cell = 0; std::cmp_less(cell, endOfParts_); ++cell) {
            const int shade = scale.shadeOf(map_.values[cell]);
            QList<QRectF>& list = cells.at(static_cast<std::size_t>(shade));
            // The overlap closes the seams that PDF viewers leave between shapes.
            const QRectF place = areaOf(static_cast<std::ptrdiff_t>(cell)).adjusted(-0.2, -0.2, 0.2, 0.2);
            if (std::exchange(previous, shade) == shade && cell % map_.columns > 0) {
                list.back().setRight(place.right());
            } else {
                list << place;
            }
        }
        // The worst come last, so that they show where cells are smaller than pixels.
        canvas.painter.setRenderHint(QPainter::Antialiasing, false);
        for (int shade = 0; shade <= notFiniteShade; ++shade) {
            const QColor colour = colourOf(shade);
            for (const QRectF& cell : cells.at(static_cast<std::size_t>(shade))) {
                canvas.painter.fillRect(cell, colour);
            }
        }
        drawKey(canvas, scale, !cells.front().isEmpty(), !cells.back().isEmpty());
        canvas.painter.setRenderHint(QPainter::Antialiasing);
        canvas.painter.setPen(theme.outline);
        canvas.painter.drawRect(area.adjusted(-0.5, -0.5, 0.5, 0.5));
    }

    void drawKey(ChartCanvas& canvas, const HeatScale& scale, bool hasZeros, bool hasNotFinite) const {
        const qreal side = std::round(0.7 * line);
        QRectF bar(area.right() + side, area.top(), side, area.height());
        const auto label = [&](qreal middle, const QString& words) {
            canvas.text({bar.right() + 5, middle - line / 2, keyLabelWidth_, line}, words, theme.muted, Qt::AlignLeft);
        };
        const auto swatch = [&](qreal top, int shade, const QString& words) {
            canvas.painter.fillRect(QRectF(bar.left(), top, side, side), colourOf(shade));
            label(top + side / 2, words);
        };
        if (hasNotFinite) {
            swatch(bar.top(), notFiniteShade, "NaN/Inf");
            bar.setTop(bar.top() + 2 * side);
        }
        if (map_.isOverLimit) {
            swatch(bar.top(), overLimitShade, "≥ 1");
            bar.setTop(bar.top() + 2 * side);
        }
        if (hasZeros && !map_.isOverLimit) {
            swatch(bar.bottom() - side, zeroShade, "0");
            bar.setBottom(bar.bottom() - 2 * side);
        }
        if (scale.hasMagnitudes && bar.height() > 0) {
            for (int shade = 1; shade <= heatShades; ++shade) {
                canvas.painter.fillRect(bar.adjusted(0, 0, 0, -bar.height() * (shade - 1) / heatShades),
                                        colourOf(shade));
            }
            const qreal decade = bar.height() / (scale.high - scale.low);
            const int step = static_cast<int>(std::ceil(1.1 * line / decade));
            for (int exponent = scale.high; exponent >= scale.low; exponent -= step) {
                label(bar.top() + (scale.high - exponent) * decade,
                      (exponent == scale.low && scale.isOpenBelow ? "≤ " : "") + powerOfTenLabel(exponent, 4));
            }
        }
        canvas.uprightText(bar.right() + keyLabelWidth_ + 3, toQt(map_.valueTitle));
    }

    const HeatMap& map_ = *data.heatMap;
    qreal keyLabelWidth_ = widthOf("≤ 1e-000");
};

class DensityPlot : public Plot {
public:
    DensityPlot(const ChartData& chart, const ChartLook& chartLook, const QSizeF& chartSize)
        : Plot(chart, chartLook, chartSize) {
        fitHeight();
        y = linearAxis(density_.low, density_.high, area.height() / (1.7 * line), NumberStyle::Value);
        fitWidth(marginFor(widestLabel()), line / 2);
        x = linearAxis(y.low, y.high, area.width() / (widestLabel() + 1.5 * line), NumberStyle::Value);
    }

private:
    void draw(ChartCanvas& canvas) const override {
        if (density_.counts.empty()) {
            return;
        }
        const auto fill = [&](const QRectF& place, double strength) {
            canvas.painter.fillRect(
                place, mixed(chartColour(theme, density_.style), theme.text, 0.85F * static_cast<float>(strength)));
        };
        const double largest = std::max(std::ranges::max(density_.counts), 2.0);
        const QSizeF cell = area.size() / static_cast<qreal>(density_.side);
        canvas.line({area.bottomLeft(), area.topRight()}, QPen(theme.outline, 1, Qt::DashLine));
        for (std::size_t i = 0; i < density_.counts.size(); ++i) {
            const std::size_t rowsUp = i / density_.side + 1;
            const QPointF corner(area.left() + static_cast<qreal>(i % density_.side) * cell.width(),
                                 area.bottom() - static_cast<qreal>(rowsUp) * cell.height());
            if (density_.counts[i] >= 1) {
                fill(QRectF(corner, cell).adjusted(-0.4, -0.4, 0.4, 0.4),
                     std::log(density_.counts[i]) / std::log(largest));
            }
        }
        const QPointF key = area.topLeft() + QPointF(8, 4);
        for (int step = 0; step < 6; ++step) {
            fill({key.x() + step * line / 2, key.y() + line / 4, line / 2 + 0.3, line / 2}, step / 5.0);
        }
        canvas.text({key.x(), key.y() + line, area.width() - 8, line},
                    say("1 to {} elements", formatNumber(largest, NumberStyle::Count)), theme.muted, Qt::AlignLeft);
    }

    Density density_ = data.density.value_or(Density());
};

}  // namespace

std::unique_ptr<Plot> makeHeatMapPlot(const ChartData& data, const ChartLook& look, const QSizeF& size) {
    return std::make_unique<HeatMapPlot>(data, look, size);
}

std::unique_ptr<Plot> makeDensityPlot(const ChartData& data, const ChartLook& look, const QSizeF& size) {
    return std::make_unique<DensityPlot>(data, look, size);
}

}  // namespace npuwb::ui
