#pragma once

#include <QPen>

#include "ui/charts/geometry.h"

class QPainter;

namespace npuwb::ui {

/// Style -1 is the colour of errors, and -2 the muted one.
QColor chartColour(const Theme& theme, int style);
QPen seriesPen(const ChartLook& look, int style);

/// Paints what all kinds of chart share. Text is never taken for HTML.
class ChartCanvas {
public:
    ChartCanvas(QPainter& painter, const ChartLook& look, const ChartFrame& frame);

    void paintTitles(const ChartData& data);

protected:
    void text(const QRectF& area, const QString& text, const QColor& colour,
              Qt::Alignment alignment = Qt::AlignHCenter);
    void paintTicks();
    /// A level or upright line on whole pixels.
    void rule(const QPointF& from, const QPointF& to, const QPen& pen);

    QPainter& painter_;
    const ChartLook& look_;
    const Theme& theme_;
    const ChartFrame& frame_;
    QRectF plot_;
    QFontMetricsF metrics_;
    qreal line_;
};

}  // namespace npuwb::ui
