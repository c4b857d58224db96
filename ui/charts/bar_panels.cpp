#include "ui/charts/bar_panels.h"

#include <cmath>

#include "core/base/strings.h"
#include "ui/charts/canvas.h"
#include "ui/theme/text.h"

namespace npuwb::ui {
namespace {

/// A panel for each series, so that a value and its bar stay legible however many series there are.
class BarPanelsPlot : public Plot {
public:
    BarPanelsPlot(const ChartData& chart, const ChartLook& chartLook, const QSizeF& chartSize)
        : Plot(chart, chartLook, chartSize) {
        for (const ChartSeries& series : bars_.series) {
            for (std::size_t row = 0; row < series.counts.size(); ++row) {
                include(series.counts[row]);
                valueWidth_ = std::max(valueWidth_, widthOf(textOf(series, row)) + 8);
            }
        }
        for (const ChartMarker& marker : bars_.markers) {
            include(marker.position);
        }
        high_ = high_ > low_ ? high_ : 1;
        endOfParts_ = std::ssize(bars_.labels);
        const qreal rows = std::max(static_cast<qreal>(endOfParts_), 1.0);
        fitHeight();
        area.setTop(area.top() + 0.7 * line);
        rowHeight_ = std::min(area.height() / rows, 1.8 * line);
        area.setHeight(rowHeight_ * rows);
        qreal widest = 0;
        for (const Message& label : bars_.labels) {
            widest = std::max(widest, widthOf(toQt(label).simplified()));
        }
        fitWidth(std::min(widest, 0.3 * size.width()) + 14, 4);
    }

    QRectF areaOf(std::ptrdiff_t row) const override {
        return {0, area.top() + static_cast<qreal>(row) * rowHeight_, area.right(), rowHeight_};
    }

    QString describe(std::ptrdiff_t row) const override {
        QString html = "<b>" + toQt(bars_.labels[static_cast<std::size_t>(row)]).toHtmlEscaped() + "</b><table>";
        for (const ChartSeries& series : bars_.series) {
            html += readoutRow(toQt(series.name), toQt(formatNumber(countInBin(series, row), NumberStyle::Value)),
                               chartColour(theme, series.style));
        }
        return html + "</table>";
    }

private:
    void include(double value) {
        if (std::isfinite(value)) {
            low_ = std::min(low_, value);
            high_ = std::max(high_, value);
        }
    }

    /// A row gets more digits if a differing value would otherwise look the same as the first series' value.
    QString textOf(const ChartSeries& series, std::size_t row) const {
        const std::size_t rows = bars_.labels.size();
        const bool needsDigits = std::ranges::any_of(bars_.standingOut, [&](std::size_t bar) {
            return bar % rows == row && bar / rows < bars_.series.size() &&
                   formatNumber(bars_.series[bar / rows].counts[row]) == formatNumber(bars_.series.front().counts[row]);
        });
        return toQt(formatNumber(series.counts[row], needsDigits ? NumberStyle::Value : NumberStyle::General));
    }

    void draw(ChartCanvas& canvas) const override {
        // An axis of Qt Charts would drop labels that stand close.
        for (std::ptrdiff_t row = 0; const Message& label : bars_.labels) {
            canvas.text({0, areaOf(row++).center().y() - line / 2, area.left() - 8, line}, toQt(label).simplified(),
                        theme.text, Qt::AlignRight);
        }
        for (std::size_t series = 0; series < bars_.series.size(); ++series) {
            drawPanel(canvas, series);
        }
    }

    void drawPanel(ChartCanvas& canvas, std::size_t number) const {
        const ChartSeries& series = bars_.series[number];
        const qreal width = area.width() / static_cast<qreal>(bars_.series.size());
        const qreal left = area.left() + static_cast<qreal>(number) * width;
        const qreal numbers = std::min(valueWidth_, width - 12);
        // Halves, since the span of two finite values can overflow.
        const auto pixelOf = [&](double value) {
            return left + numbers + (value / 2 - low_ / 2) / (high_ / 2 - low_ / 2) * (width - numbers - 8);
        };
        const QColor colour = chartColour(theme, series.style);
        canvas.text({left + 4, area.top() - 1.15 * line, width - 6, line}, toQt(series.name),
                    series.style < 0 ? theme.text : colour, Qt::AlignLeft);
        for (std::size_t row = 0; row < series.counts.size(); ++row) {
            const double value = series.counts[row];
            const QRectF cell(left, areaOf(static_cast<std::ptrdiff_t>(row)).top(), width, rowHeight_);
            const bool standsOut = isAmong(number * bars_.labels.size() + row, bars_.standingOut);
            if (standsOut) {
                canvas.painter.fillRect(cell.adjusted(1, 0.5, -2, -0.5), withOpacity(theme.bad, 0.18F));
            }
            if (std::isfinite(value)) {
                canvas.painter.fillRect(QRectF(QPointF(pixelOf(0), cell.top() + 0.2 * rowHeight_),
                                               QPointF(pixelOf(value), cell.bottom() - 0.2 * rowHeight_))
                                            .normalized(),
                                        colour);
            }
            if (rowHeight_ >= 0.7 * line) {
                canvas.text({left, cell.center().y() - line / 2, numbers - 4, line}, textOf(series, row),
                            standsOut ? theme.bad : theme.text, Qt::AlignRight);
            }
        }
        canvas.rule({pixelOf(0), area.top()}, {pixelOf(0), area.bottom()}, QPen(theme.outline, 1));
        for (const ChartMarker& marker : bars_.markers) {
            const qreal at = pixelOf(marker.position);
            canvas.rule({at, area.top()}, {at, area.bottom() + 2}, QPen(theme.text, 1, Qt::DashLine));
            if (const qreal label = widthOf(toQt(marker.label)) + 4; number == 0) {
                canvas.text({std::max(at - label / 2, 0.0), area.bottom() + 2, label, line}, toQt(marker.label),
                            theme.text);
            }
        }
    }

    const Bars& bars_ = *data.bars;
    double low_ = 0;
    double high_ = 0;
    qreal valueWidth_ = 0;
    qreal rowHeight_ = 0;
};

}  // namespace

std::unique_ptr<Plot> makeBarPanelsPlot(const ChartData& data, const ChartLook& look, const QSizeF& size) {
    return std::make_unique<BarPanelsPlot>(data, look, size);
}

}  // namespace npuwb::ui
