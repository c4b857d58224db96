#pragma once

#include <QFrame>

#include "core/environment/devices/history.h"

class QBoxLayout;
class QGridLayout;
class QLabel;

namespace npuwb::ui {

class HistoryChart;
class TableView;

/// The selected chip: what its health means, its history and its processes.
class ChipDetails : public QFrame {
public:
    ChipDetails();

    void setChip(const Chip& chip, const DeviceReading& reading, const DeviceHistory& history);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void arrangeCharts();

    QLabel* title_;
    QLabel* facts_;
    QFrame* advice_;
    QLabel* adviceText_;
    QLabel* noHistory_;
    QWidget* chartArea_;
    QGridLayout* chartGrid_;
    std::vector<HistoryChart*> charts_;
    TableView* processes_;
    QBoxLayout* body_;
    int chartColumns_ = 0;
};

}  // namespace npuwb::ui
