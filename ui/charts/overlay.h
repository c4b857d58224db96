#pragma once

#include "ui/charts/geometry.h"

class QPainter;

namespace npuwb::ui {

/// Paints what Qt Charts cannot: side bars, markers and density cells; and all text that users supply, which it
/// would take for HTML.
void paintChartOverlay(QPainter& painter, const ChartData& data, const ChartLook& look, const ChartGeometry& geometry);

}  // namespace npuwb::ui
