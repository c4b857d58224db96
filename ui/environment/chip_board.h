#pragma once

#include <QWidget>

#include "core/environment/devices/history.h"

class QGridLayout;
class QScrollArea;

namespace npuwb::ui {

class ChipCard;
class ChipDetails;

/// The cards, and below them the selected chip's details.
class ChipBoard : public QWidget {
public:
    ChipBoard();

    /// The selection stays with its chip; at first it is one that raises an alarm, if any does.
    void setHistory(const DeviceHistory& history);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void select(std::size_t index);
    void arrange();

    DeviceHistory history_;
    std::string selected_;
    QScrollArea* scroller_;
    QGridLayout* grid_;
    std::vector<ChipCard*> cards_;
    ChipDetails* details_;
};

}  // namespace npuwb::ui
