#include "ui/charts/bars.h"

#include <QPainter>

#include <cmath>

#include "ui/charts/canvas.h"
#include "ui/theme/text.h"

namespace npuwb::ui {
namespace {

QString barValueText(double value) {
    return toQt(formatNumber(value, value >= 1000 && value < 1e15 ? NumberStyle::Count : NumberStyle::General));
}

class BarsPainter : public ChartCanvas {
public:
    BarsPainter(QPainter& painter, const ChartLook& look, const BarsLayout& layout)
        : ChartCanvas(painter, look, layout), layout_(layout) {}

    void paint(const ChartData& data) {
        const Bars& bars = *data.bars;
        for (std::size_t i = 0; i < layout_.legend.size(); ++i) {
            const QRectF& entry = layout_.legend[i];
            painter_.fillRect(QRectF(entry.left(), entry.top() + 0.2 * line_, line_, 0.6 * line_),
                              chartColour(theme_, bars.series[i].style));
            text(entry.adjusted(1.3 * line_, 0, 0, 0), toQt(bars.series[i].name), theme_.text, Qt::AlignLeft);
        }
        for (std::size_t row = 0; row < bars.labels.size(); ++row) {
            paintRow(bars, row);
        }
        rule(plot_.topLeft(), plot_.bottomLeft(), QPen(theme_.outline, 1));
        paintTitles(data);
    }

private:
    void paintRow(const Bars& bars, std::size_t row) {
        const QRectF strip = layout_.stripOf(row);
        // Text that would overlap is left to the tooltip.
        const qreal least = 0.7 * line_;
        if (strip.height() >= least) {
            text({4, strip.center().y() - line_ / 2, plot_.left() - 12, line_}, toQt(bars.labels[row]), theme_.text,
                 Qt::AlignRight);
        }
        for (std::size_t i = 0; i < bars.series.size(); ++i) {
            const double value = bars.series[i].counts[row];
            const QRectF bar = layout_.barOf(row, i, value);
            painter_.fillRect(bar, chartColour(theme_, bars.series[i].style));
            if (strip.height() >= least * static_cast<qreal>(bars.series.size())) {
                const QString label = barValueText(value);
                text({bar.right() + 5, bar.center().y() - line_ / 2, metrics_.horizontalAdvance(label) + 2, line_},
                     label, theme_.muted, Qt::AlignLeft);
            }
        }
    }

    const BarsLayout& layout_;
};

}  // namespace

BarsLayout::BarsLayout(const ChartData& data, const ChartLook& look, const QSizeF& size)
    : rows_(data.bars->labels.size()),
      seriesCount_(static_cast<qreal>(std::max<std::size_t>(data.bars->series.size(), 1))) {
    const QFontMetricsF metrics(look.font);
    const qreal line = metrics.height();
    std::vector<Message> names;
    double largest = 0;
    qreal valueWidth = 0;
    for (const ChartSeries& series : data.bars->series) {
        names.push_back(series.name);
        for (const double value : series.counts) {
            largest = std::isfinite(value) ? std::max(largest, value) : largest;
            valueWidth = std::max(valueWidth, metrics.horizontalAdvance(barValueText(value)));
        }
    }
    qreal labelWidth = 0;
    for (const Message& label : data.bars->labels) {
        labelWidth = std::max(labelWidth, metrics.horizontalAdvance(toQt(label)));
    }
    const qreal top = std::ceil(placeLegend(data, names, look.font, size.width()) + line / 2);
    const qreal left = std::ceil(std::min(labelWidth + 14, 0.45 * size.width()));
    const auto rows = static_cast<qreal>(std::max<std::size_t>(rows_, 1));
    rowHeight_ = std::min(std::max(size.height() - top - 2.6 * line, line) / rows, (1.1 * seriesCount_ + 0.8) * line);
    thickness_ = rowHeight_ / (seriesCount_ + 0.45);
    plot = {left, top, std::max(size.width() - left - valueWidth - 14, 2 * line), rowHeight_ * rows};
    x = {0, largest > 0 ? largest : 1};
}

QRectF BarsLayout::stripOf(std::size_t row) const {
    return {0, plot.top() + static_cast<qreal>(row) * rowHeight_, plot.right(), rowHeight_};
}

QRectF BarsLayout::barOf(std::size_t row, std::size_t series, double value) const {
    const qreal top = stripOf(row).center().y() + (static_cast<qreal>(series) - seriesCount_ / 2) * thickness_;
    const qreal length = value > 0 ? std::max(pixelX(std::min(value, x.high)) - plot.left(), 1.0) : 0;
    return {plot.left() + 1, std::round(top), length, std::max(std::round(thickness_) - 1, 1.0)};
}

std::optional<std::size_t> BarsLayout::rowAt(const QPointF& point) const {
    for (std::size_t row = 0; row < rows_; ++row) {
        if (stripOf(row).contains(point)) {
            return row;
        }
    }
    return std::nullopt;
}

qreal linesForBars(const Bars& bars) {
    const auto series = static_cast<qreal>(bars.series.size());
    return std::min(static_cast<qreal>(bars.labels.size()) * (0.9 * series + 0.35) + series + 2.5, 40.0);
}

void paintBars(QPainter& painter, const ChartData& data, const ChartLook& look, const BarsLayout& layout) {
    painter.save();
    BarsPainter(painter, look, layout).paint(data);
    painter.restore();
}

QString describeBarsRow(const ChartData& data, std::size_t row) {
    QString html = "<b>" + toQt(data.bars->labels[row]).toHtmlEscaped() + "</b><table>";
    for (const ChartSeries& series : data.bars->series) {
        html += "<tr><td style='white-space:pre'>" +
                toQt(data.bars->series.size() > 1 ? series.name : data.xTitle).toHtmlEscaped() +
                "   </td><td align='right'>" + barValueText(series.counts[row]) + "</td></tr>";
    }
    return html + "</table>";
}

}  // namespace npuwb::ui
