#pragma once

#include "ui/charts/geometry.h"

class QPainter;

namespace npuwb::ui {

/// Where everything goes in `Bars` of a given size. Bars start at zero and carry their values, so there are no ticks.
class BarsLayout : public ChartFrame {
public:
    BarsLayout(const ChartData& data, const ChartLook& look, const QSizeF& size);

    /// A label with its bars, across the chart.
    QRectF stripOf(std::size_t row) const;
    QRectF barOf(std::size_t row, std::size_t series, double value) const;
    std::optional<std::size_t> rowAt(const QPointF& point) const;

private:
    std::size_t rows_;
    qreal seriesCount_;
    qreal rowHeight_ = 0;
    qreal thickness_ = 0;
};

/// The height, in lines of text, at which no bar is cramped.
qreal linesForBars(const Bars& bars);
void paintBars(QPainter& painter, const ChartData& data, const ChartLook& look, const BarsLayout& layout);
/// The whole label and the values of a row, as HTML.
QString describeBarsRow(const ChartData& data, std::size_t row);

}  // namespace npuwb::ui
