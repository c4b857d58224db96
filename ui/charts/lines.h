#pragma once

#include "ui/charts/lines_layout.h"

class QPainter;

namespace npuwb::ui {

void paintLines(QPainter& painter, const ChartData& data, const ChartLook& look, const LinesLayout& layout);

}  // namespace npuwb::ui
