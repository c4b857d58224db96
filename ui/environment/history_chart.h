#pragma once

#include <QLabel>

#include "core/environment/devices/history.h"
#include "core/report/chart_data.h"

namespace npuwb::ui {

class ChartView;

/// One series over the seconds before the latest reading. It has a gap where nothing was read.
Lines historyLines(const ChipTrace& trace, ChipMeasure measure);

/// One measure of one chip over time, below its latest value. Hovering gives an earlier one.
class HistoryChart : public QWidget {
public:
    explicit HistoryChart(ChipMeasure measure);

    void setTrace(const QString& title, const ChipTrace& trace, bool isStale);
    ChipMeasure measure() const { return measure_; }

private:
    ChipMeasure measure_;
    QLabel* title_;
    QLabel* latest_;
    QLabel* missing_;
    ChartView* view_;
};

}  // namespace npuwb::ui
