#pragma once

#include "ui/charts/geometry.h"

class QPainter;

namespace npuwb::ui {

/// Draws a chart from (0, 0), as vectors on devices that have them. This is the only user of Qt Charts.
void paintChart(QPainter& painter, const QSizeF& size, const ChartData& data, const ChartLook& look);

}  // namespace npuwb::ui
