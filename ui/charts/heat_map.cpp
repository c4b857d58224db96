#include "ui/charts/heat_map.h"

#include <QPainter>

#include <array>
#include <cmath>

#include "ui/charts/canvas.h"
#include "ui/theme/text.h"

namespace npuwb::ui {
namespace {

constexpr int heatShades = 64;
constexpr int zeroShade = 0;
constexpr int notFiniteShade = heatShades + 1;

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

/// Whole decades around the magnitudes, but at most the top eight.
struct HeatScale {
    int low = 0;
    int high = 1;
    bool isOpenBelow = false;
    bool hasMagnitudes = false;

    explicit HeatScale(const HeatMap& map) {
        double least = HUGE_VAL;
        double most = 0;
        for (const double value : map.values) {
            if (std::isfinite(value) && value != 0) {
                least = std::min(least, std::abs(value));
                most = std::max(most, std::abs(value));
            }
        }
        hasMagnitudes = most > 0;
        if (hasMagnitudes) {
            high = static_cast<int>(std::ceil(std::log10(most)));
            low = std::clamp(static_cast<int>(std::floor(std::log10(least))), high - 8, high - 1);
            isOpenBelow = std::log10(least) < low;
        }
    }

    int shadeOf(double value) const {
        if (value == 0 || !std::isfinite(value)) {
            return value == 0 ? zeroShade : notFiniteShade;
        }
        const double share = (std::log10(std::abs(value)) - low) / (high - low);
        return std::clamp(1 + static_cast<int>(share * heatShades), 1, heatShades);
    }
};

QString indicesOfCell(std::size_t cell, std::size_t cells, std::size_t extent) {
    const auto firstOf = [&](std::size_t each) { return (each * std::max(extent, cells) + cells - 1) / cells; };
    const std::size_t last = firstOf(cell + 1) - 1;
    return last == firstOf(cell) ? toQt(formatCount(last))
                                 : say("{} to {}", formatCount(firstOf(cell)), formatCount(last));
}

class HeatMapPainter : public ChartCanvas {
public:
    HeatMapPainter(QPainter& painter, const ChartLook& look, const HeatMapLayout& layout, const HeatMap& map)
        : ChartCanvas(painter, look, layout), layout_(layout), map_(map), scale_(map) {}

    void paint() {
        std::array<QList<QRectF>, notFiniteShade + 1> areas;
        int previous = -1;
        for (std::size_t cell = 0; cell < std::min(map_.values.size(), map_.columns * map_.rows); ++cell) {
            const int shade = scale_.shadeOf(map_.values[cell]);
            QList<QRectF>& list = areas.at(static_cast<std::size_t>(shade));
            // The overlap closes the seams that PDF viewers leave between shapes.
            const QRectF area = layout_.areaOf(cell).adjusted(-0.2, -0.2, 0.2, 0.2);
            if (std::exchange(previous, shade) == shade && cell % map_.columns > 0) {
                list.back().setRight(area.right());
            } else {
                list << area;
            }
        }
        // The worst come last, so that they show where cells are smaller than pixels.
        painter_.setRenderHint(QPainter::Antialiasing, false);
        for (int shade = 0; shade <= notFiniteShade; ++shade) {
            const QColor colour = heatColour(theme_, shade);
            for (const QRectF& area : areas.at(static_cast<std::size_t>(shade))) {
                painter_.fillRect(area, colour);
            }
        }
        paintKey(!areas.front().isEmpty(), !areas.back().isEmpty());
        painter_.setRenderHint(QPainter::Antialiasing);
        painter_.setPen(QPen(theme_.outline, 1));
        painter_.setBrush(Qt::NoBrush);
        painter_.drawRect(plot_.adjusted(-0.5, -0.5, 0.5, 0.5));
        paintTicks();
    }

private:
    void paintKey(bool hasZeros, bool hasNotFinite) {
        const qreal side = std::round(0.7 * line_);
        QRectF bar(plot_.right() + side, plot_.top(), side, plot_.height());
        const qreal labelWidth = metrics_.horizontalAdvance("≤ 1e-000");
        const auto label = [&](qreal y, const QString& words) {
            text({bar.right() + 5, y - line_ / 2, labelWidth, line_}, words, theme_.muted, Qt::AlignLeft);
        };
        const auto swatch = [&](qreal top, int shade, const QString& words) {
            painter_.fillRect(QRectF(bar.left(), top, side, side), heatColour(theme_, shade));
            label(top + side / 2, words);
        };
        if (hasNotFinite) {
            swatch(bar.top(), notFiniteShade, "NaN/Inf");
            bar.setTop(bar.top() + 2 * side);
        }
        if (hasZeros) {
            swatch(bar.bottom() - side, zeroShade, "0");
            bar.setBottom(bar.bottom() - 2 * side);
        }
        if (scale_.hasMagnitudes && bar.height() > 0) {
            for (int shade = 1; shade <= heatShades; ++shade) {
                painter_.fillRect(bar.adjusted(0, 0, 0, -bar.height() * (shade - 1) / heatShades),
                                  heatColour(theme_, shade));
            }
            const qreal decade = bar.height() / (scale_.high - scale_.low);
            const int step = static_cast<int>(std::ceil(1.1 * line_ / decade));
            for (int exponent = scale_.high; exponent >= scale_.low; exponent -= step) {
                label(bar.top() + (scale_.high - exponent) * decade,
                      (exponent == scale_.low && scale_.isOpenBelow ? "≤ " : "") +
                          (exponent < 4 ? toQt(formatNumber(std::pow(10, exponent), NumberStyle::Setting))
                                        : "1e" + QString::number(exponent)));
            }
        }
        painter_.save();
        painter_.translate(bar.right() + labelWidth + 3, plot_.bottom() + line_);
        painter_.rotate(-90);
        text({0, 0, plot_.height() + 2 * line_, line_}, toQt(map_.valueTitle), theme_.muted);
        painter_.restore();
    }

    const HeatMapLayout& layout_;
    const HeatMap& map_;
    HeatScale scale_;
};

}  // namespace

HeatMapLayout::HeatMapLayout(const ChartData& data, const ChartLook& look, const QSizeF& size)
    : columns_(data.heatMap->columns), rows_(data.heatMap->rows) {
    const QFontMetricsF metrics(look.font);
    const qreal line = metrics.height();
    const auto indexAxis = [](std::size_t extent, double most) {
        return linearAxis(-0.5, static_cast<double>(std::max<std::size_t>(extent, 1)) - 0.5, most, NumberStyle::Count);
    };
    const qreal top = std::ceil(placeLegend(data, {}, look.font, size.width()) + line / 2);
    const qreal height = std::floor(std::max(size.height() - top - 2.6 * line, 2 * line));
    y = indexAxis(std::max(data.heatMap->yExtent, rows_), height / (1.7 * line));
    std::swap(y.low, y.high);
    const qreal left = std::ceil(1.3 * line + widestLabel(y, metrics) + 10);
    const qreal keyWidth = 2.6 * line + metrics.horizontalAdvance("≤ 1e-000") + 4;
    plot = {left, top, std::floor(std::max(size.width() - left - keyWidth, 2 * line)), height};
    const std::size_t xExtent = std::max(data.heatMap->xExtent, columns_);
    x = indexAxis(xExtent, plot.width() / (metrics.horizontalAdvance(toQt(formatCount(xExtent))) + 1.5 * line));
}

QRectF HeatMapLayout::areaOf(std::size_t cell) const {
    const auto span = [](std::size_t index, std::size_t count, qreal length) {
        const qreal each = length / static_cast<qreal>(count);
        const qreal start = std::min(std::round(static_cast<qreal>(index) * each), length - 1);
        return std::pair(start, std::max(std::round(static_cast<qreal>(index + 1) * each) - start, 1.0));
    };
    const auto [left, width] = span(cell % columns_, columns_, plot.width());
    const auto [top, height] = span(cell / columns_, rows_, plot.height());
    return {plot.left() + left, plot.top() + top, width, height};
}

std::optional<std::size_t> HeatMapLayout::cellAt(const QPointF& point) const {
    if (!plot.contains(point) || columns_ == 0 || rows_ == 0) {
        return std::nullopt;
    }
    const auto index = [](qreal share, std::size_t count) {
        return std::min(static_cast<std::size_t>(share * static_cast<qreal>(count)), count - 1);
    };
    return index((point.y() - plot.top()) / plot.height(), rows_) * columns_ +
           index((point.x() - plot.left()) / plot.width(), columns_);
}

void paintHeatMap(QPainter& painter, const ChartData& data, const ChartLook& look, const HeatMapLayout& layout) {
    painter.save();
    HeatMapPainter map(painter, look, layout, *data.heatMap);
    map.paintTitles(data);
    map.paint();
    painter.restore();
}

QString describeHeatMapCell(const ChartData& data, std::size_t cell) {
    const HeatMap& map = *data.heatMap;
    const auto row = [](const Message& name, const QString& value) {
        return "<tr><td style='white-space:pre'>" + toQt(name).toHtmlEscaped() +
               "   </td><td align='right' style='white-space:pre'>" + value + "</td></tr>";
    };
    return "<table>" + row(map.valueTitle, "<b>" + toQt(formatNumber(map.values.at(cell))) + "</b>") +
           row(data.yTitle, indicesOfCell(cell / map.columns, map.rows, map.yExtent)) +
           row(data.xTitle, indicesOfCell(cell % map.columns, map.columns, map.xExtent)) + "</table>";
}

}  // namespace npuwb::ui
