#include "ui/charts/plot.h"

#include <cmath>

#include "ui/charts/canvas.h"
#include "ui/charts/lines.h"
#include "ui/theme/text.h"

namespace npuwb::ui {

ChartAxis linearAxis(double low, double high, double most, NumberStyle style) {
    const double rough = (high - low) / std::max(most, 2.0);
    const double decade = std::pow(10, std::floor(std::log10(rough)));
    double step = decade * (rough <= decade ? 1 : rough <= 2 * decade ? 2 : rough <= 5 * decade ? 5 : 10);
    step = style == NumberStyle::Count ? std::max(step, 1.0) : step;
    ChartAxis axis{low, high};
    for (int i = 0; i <= 2 * most + 2; ++i) {
        if (const double value = (std::ceil(low / step) + i) * step; value <= high) {
            axis.ticks.push_back({value, toQt(formatNumber(value + 0.0, style))});
        }
    }
    return axis;
}

QString powerOfTenLabel(int exponent, int firstInShort, NumberStyle style) {
    return exponent < firstInShort ? toQt(formatNumber(std::pow(10, exponent), style))
                                   : "1e" + QString::number(exponent);
}

QColor chartColour(const Theme& theme, int style) {
    return style == -1 ? theme.bad : style == -3 ? theme.disabled : style < 0 ? theme.muted : theme.seriesColour(style);
}

QColor withOpacity(QColor colour, float opacity) {
    colour.setAlphaF(opacity);
    return colour;
}

QString readoutRow(const QString& name, const QString& value, const QColor& swatch) {
    return "<tr><td style='white-space:pre'>" +
           (swatch.isValid() ? "<font color='" + swatch.name() + "'>■ </font>" : "") + name.toHtmlEscaped() +
           "   </td><td align='right' style='white-space:pre'>" + value + "</td></tr>";
}

std::unique_ptr<Plot> makePlot(const ChartData& data, const ChartLook& look, const QSizeF& size) {
    if (data.lines) {
        return std::make_unique<LinesPlot>(data, look, size);
    }
    const auto make = data.bars        ? makeBarsPlot
                      : data.heatMap   ? makeHeatMapPlot
                      : data.picture   ? makePicturePlot
                      : data.histogram ? makeHistogramPlot
                                       : makeDensityPlot;
    return make(data, look, size);
}

Plot::Plot(const ChartData& chart, const ChartLook& chartLook, const QSizeF& chartSize)
    : data(chart), look(chartLook), theme(*look.theme), size(chartSize), metrics(look.font), line(metrics.height()) {}

void Plot::fitHeight(qreal legendLeft) {
    // The title names a single series.
    legend_.resize(legend_.size() < 2 ? 0 : legend_.size());
    QPointF next(legendLeft, data.title.empty() ? 0 : line);
    for (LegendEntry& entry : legend_) {
        const qreal width = std::min(widthOf(entry.name) + 1.6 * line, size.width() - legendLeft - 4);
        next = next.x() + width > size.width() ? QPointF(legendLeft, next.y() + line) : next;
        entry.area = {next, QSizeF(width, line)};
        next.rx() += width + 0.7 * line;
    }
    area.setTop(std::ceil(next.y() + (legend_.empty() ? 0.5 : 1.5) * line));
    area.setHeight(std::floor(std::max(size.height() - area.top() - 2.6 * line, 2 * line)));
}

void Plot::fitWidth(qreal left, qreal rightMargin) {
    area.setLeft(std::ceil(left));
    area.setWidth(std::floor(std::max(size.width() - area.left() - rightMargin, 4 * line)));
}

qreal Plot::widestLabel() const {
    qreal width = 0;
    for (const ChartAxis::Tick& tick : y.ticks) {
        width = std::max(width, widthOf(tick.label));
    }
    return width;
}

QPen Plot::penOf(int style) const {
    const bool recedes = look.emphasis && look.emphasis != style;
    const qreal width = look.emphasis ? 2.2 : 1.6;
    return {mixed(chartColour(theme, style), theme.surface, recedes ? 0.25F : 0), recedes ? 1.3 : width,
            style < 0 || look.gauge ? Qt::SolidLine : Theme::seriesLine(style), Qt::FlatCap, Qt::MiterJoin};
}

std::optional<std::ptrdiff_t> Plot::partAt(const QPointF& point) const {
    for (std::ptrdiff_t part = firstPart_; part < endOfParts_; ++part) {
        if (areaOf(part).contains(point)) {
            return part;
        }
    }
    return std::nullopt;
}

void Plot::paint(QPainter& painter) const {
    ChartCanvas canvas(painter, *this);
    draw(canvas);
    drawLegendAndTitles(canvas);
}

/// The legend of Qt Charts cuts long names off, and its titles move with the tick labels and leave no room for a stamp.
void Plot::drawLegendAndTitles(ChartCanvas& canvas) const {
    for (const LegendEntry& entry : legend_) {
        const QPointF start(entry.area.left(), entry.area.center().y());
        const QPen pen = penOf(entry.style);
        if (entry.symbol == Symbol::Box) {
            canvas.painter.fillRect(QRectF(start.x(), start.y() - 0.3 * line, 1.2 * line, 0.6 * line), pen.color());
        } else if (entry.symbol == Symbol::Dot) {
            canvas.shape(pen.color()).drawEllipse(start + QPointF(0.8 * line, 0), 3, 3);
        } else {
            canvas.rule(start, start + QPointF(1.2 * line, 0), pen);
        }
        canvas.text(entry.area.adjusted(1.5 * line, 0, 0, 0), entry.name, theme.text, Qt::AlignLeft);
    }
    const QRectF foot(area.left(), area.bottom() + 1.45 * line, area.width(), line);
    canvas.text(foot.adjusted(0, 0, -widthOf(look.stamp), 0), toQt(data.xTitle),
                data.picture ? theme.text : theme.muted, data.picture ? Qt::AlignLeft : Qt::AlignHCenter);
    canvas.text(foot.adjusted(-area.left(), 0, 0, 0), look.stamp, theme.warning, Qt::AlignRight);
    canvas.text({area.left(), 0, area.width(), line}, toQt(data.title), theme.text, Qt::AlignLeft);
    canvas.uprightText(2, toQt(data.yTitle));
}

}  // namespace npuwb::ui
