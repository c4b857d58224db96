#pragma once

#include "ui/charts/geometry.h"

namespace npuwb::ui {

/// From the first point to the last; nothing if there is none.
std::optional<XRange> xExtentOf(const Lines& lines);
std::optional<XRange> united(const std::optional<XRange>& one, const std::optional<XRange>& other);
bool isInLegend(const LineSeries& series);

/// Where everything goes in `Lines` of a given size and zoom.
class LinesLayout : public ChartFrame {
public:
    LinesLayout(const ChartData& data, const ChartLook& look, const QSizeF& size);

    XRange extent;
    XRange shown;
    /// The visible points of each series, thinned to the pixels.
    std::vector<LineSeries> traces;
    /// For values with no place on the axis: those that are not finite, and on a logarithmic axis those not above zero.
    /// Without height if there are none.
    QRectF topStrip;
    QRectF bottomStrip;

    bool isOnAxis(double value) const;
    qreal pixelOfValue(double value) const;

private:
    double positionOf(double value) const;
    void cutAtEdges(LineSeries& trace) const;
    void fitY(const Lines& lines, bool isZoomed, qreal line);
    void tickX(const QFontMetricsF& metrics);

    bool isLogarithmic_;
};

}  // namespace npuwb::ui
