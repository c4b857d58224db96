#pragma once

#include "ui/charts/plot.h"

namespace npuwb::ui {

/// `Lines` at a given size and zoom. Making one reads every visible point.
class LinesPlot : public Plot {
public:
    LinesPlot(const ChartData& chart, const ChartLook& chartLook, const QSizeF& chartSize);

    qreal pixelOfValue(double value) const;

    const Lines& lines;
    /// All that there is to show, and the part that is shown.
    XRange extent;
    XRange shown;
    /// For values with no place on the axis: those that are not finite, and on a logarithmic axis those not above zero.
    /// Without height if there are none.
    QRectF topStrip;
    QRectF bottomStrip;

private:
    struct Note {
        QString label;
        QColor colour;
        /// The top left corners that it may take, best first.
        std::vector<QPointF> places;
    };

    bool isOnAxis(double value) const;
    double positionOf(double value) const;
    QPointF pointOf(const LineSeries& trace, std::size_t i) const {
        return {pixelX(trace.x[i]), pixelOfValue(trace.y[i])};
    }
    void cutAtEdges(LineSeries& trace) const;
    void fitGauge();
    void fitY();
    void tickX();

    void draw(ChartCanvas& canvas) const override;
    void drawTrace(ChartCanvas& canvas, const LineSeries& trace) const;
    bool drawStretch(ChartCanvas& canvas, const QPolygonF& points, const LineSeries& trace) const;
    void drawGaps(ChartCanvas& canvas, const LineSeries& trace) const;
    QRectF areaOfBand(const ChartBand& band) const;
    qreal widthOfNote(const QString& label) const { return std::min(widthOf(label) + 6, area.width() * 0.48); }
    void drawNotes(ChartCanvas& canvas) const;
    void drawNote(ChartCanvas& canvas, const Note& note, std::vector<QRectF>& taken) const;
    std::size_t pointsIn(const QRectF& place) const;

    /// The visible points of each series, thinned to the pixels.
    std::vector<LineSeries> traces_;
    bool hasNegatives_ = false;
};

}  // namespace npuwb::ui
