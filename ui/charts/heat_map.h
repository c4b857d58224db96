#pragma once

#include "ui/charts/geometry.h"

class QPainter;

namespace npuwb::ui {

/// Where everything goes in a `HeatMap` of a given size. Row 0 is at the top, as in a printed matrix.
class HeatMapLayout : public ChartFrame {
public:
    HeatMapLayout(const ChartData& data, const ChartLook& look, const QSizeF& size);

    /// Cells are counted as in `HeatMap::values`.
    QRectF areaOf(std::size_t cell) const;
    std::optional<std::size_t> cellAt(const QPointF& point) const;

private:
    std::size_t columns_;
    std::size_t rows_;
};

void paintHeatMap(QPainter& painter, const ChartData& data, const ChartLook& look, const HeatMapLayout& layout);
/// The indices and the value of a cell, as HTML.
QString describeHeatMapCell(const ChartData& data, std::size_t cell);

}  // namespace npuwb::ui
