#include <cmath>

#include "ui/charts/bar_panels.h"
#include "ui/charts/canvas.h"
#include "ui/theme/elision.h"
#include "ui/theme/text.h"

namespace npuwb::ui {
namespace {

QString barValueText(double value) {
    return toQt(formatNumber(value, value >= 1000 && value < 1e15 ? NumberStyle::Count : NumberStyle::General));
}

/// Bars start at zero and carry their values, so the x axis has no ticks.
class BarsPlot : public Plot {
public:
    BarsPlot(const ChartData& chart, const ChartLook& chartLook, const QSizeF& chartSize)
        : Plot(chart, chartLook, chartSize) {
        qreal valueWidth = 0;
        for (const ChartSeries& series : bars_.series) {
            legend_.push_back({toQt(series.name), series.style, Symbol::Box});
            for (const double value : series.counts) {
                largest_ = std::isfinite(value) ? std::max(largest_, value) : largest_;
                valueWidth = std::max(valueWidth, widthOf(barValueText(value)));
            }
        }
        fitHeight();
        endOfParts_ = std::ssize(bars_.labels);
        const qreal rows = std::max(static_cast<qreal>(endOfParts_), 1.0);
        rowHeight_ = std::min(area.height() / rows, (1.1 * seriesCount_ + 0.8) * line);
        area.setHeight(rowHeight_ * rows);
        x = {0, largest_ > 0 ? largest_ : 1, {}, false};
        y = {rows - 0.5, -0.5, {}, false};
        for (const Message& label : bars_.labels) {
            y.ticks.push_back({static_cast<double>(y.ticks.size()),
                               elided(metrics, toQt(label).simplified(), Qt::ElideMiddle, 0.45 * size.width() - 12)});
        }
        fitWidth(widestLabel() + 14, valueWidth + 14);
    }

    QRectF areaOf(std::ptrdiff_t row) const override {
        return {0, area.top() + static_cast<qreal>(row) * rowHeight_, area.right(), rowHeight_};
    }

    QString describe(std::ptrdiff_t row) const override {
        QString html = "<b>" + toQt(bars_.labels[static_cast<std::size_t>(row)]).toHtmlEscaped() + "</b><table>";
        for (const ChartSeries& series : bars_.series) {
            html +=
                readoutRow(toQt(seriesCount_ > 1 ? series.name : data.xTitle), barValueText(countInBin(series, row)));
        }
        return html + "</table>";
    }

private:
    void draw(ChartCanvas& canvas) const override {
        const qreal thickness = rowHeight_ / (seriesCount_ + 0.45);
        if (largest_ > 0) {
            canvas.bars(bars_.series, thickness * seriesCount_ / rowHeight_);
        }
        // Qt Charts cannot format the values as we do. Values that would overlap appear only in the tooltip.
        for (std::ptrdiff_t row = 0; row < endOfParts_ && rowHeight_ >= 0.7 * line * seriesCount_; ++row) {
            qreal top = areaOf(row).center().y() - (seriesCount_ - 1) * thickness / 2 - line / 2;
            for (const ChartSeries& series : bars_.series) {
                const double value = countInBin(series, row);
                canvas.text({pixelX(value > 0 ? std::min(value, x.high) : 0) + 6, top, size.width(), line},
                            barValueText(value), theme.muted, Qt::AlignLeft);
                top += thickness;
            }
        }
    }

    const Bars& bars_ = *data.bars;
    qreal seriesCount_ = std::max(static_cast<qreal>(bars_.series.size()), 1.0);
    double largest_ = 0;
    qreal rowHeight_ = 0;
};

}  // namespace

std::unique_ptr<Plot> makeBarsPlot(const ChartData& data, const ChartLook& look, const QSizeF& size) {
    if (data.bars->areSideBySide) {
        return makeBarPanelsPlot(data, look, size);
    }
    return std::make_unique<BarsPlot>(data, look, size);
}

qreal linesForBars(const Bars& bars) {
    if (bars.areSideBySide) {
        return std::min(1.3 * static_cast<qreal>(bars.labels.size()) + 5, 40.0);
    }
    const auto series = static_cast<qreal>(bars.series.size());
    return std::min(static_cast<qreal>(bars.labels.size()) * (0.9 * series + 0.35) + series + 2.5, 40.0);
}

}  // namespace npuwb::ui
