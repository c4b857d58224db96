#pragma once

#include <QAbstractButton>

#include "core/environment/devices/history.h"
#include "core/report/chart_data.h"

namespace npuwb::ui {

/// One chip at a glance. The checked card is the one whose details are shown.
class ChipCard : public QAbstractButton {
public:
    ChipCard();

    void setChip(const Chip& chip, const DeviceStatus& status, const DeviceHistory& history);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void paintHeading(QPainter& painter, const QRectF& row) const;
    void paintMeter(QPainter& painter, const QRectF& row, ChipMeasure measure) const;
    void paintClimate(QPainter& painter, const QRectF& row) const;
    QColor inkOf(const QColor& colour) const;

    Chip chip_;
    Lines load_;
    QString processes_;
    bool listsProcesses_ = false;
    bool isStale_ = false;
};

}  // namespace npuwb::ui
