#pragma once

#include "ui/charts/plot.h"

namespace npuwb::ui {

/// For `Bars` that are side by side.
std::unique_ptr<Plot> makeBarPanelsPlot(const ChartData& data, const ChartLook& look, const QSizeF& size);

}  // namespace npuwb::ui
