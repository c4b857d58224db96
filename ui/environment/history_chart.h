#pragma once

#include <QWidget>

#include "core/environment/devices/history.h"

namespace npuwb::ui {

/// What a plot of a trace covers: its last `span`, and values from zero to `top`.
struct TraceScale {
    std::chrono::seconds span;
    double top = 100;

    TraceScale(const ChipTrace& trace, ChipMeasure measure);
};

QColor measureColour(ChipMeasure measure);
/// A line with a pale fill below it, which breaks where nothing was read.
void paintTrace(QPainter& painter, const QRectF& plot, const ChipTrace& trace, ChipMeasure measure,
                const QColor& colour);

/// One measure of one chip over time. Hovering gives the value at that time.
class HistoryChart : public QWidget {
public:
    explicit HistoryChart(ChipMeasure measure);

    void setTrace(const QString& title, const ChipTrace& trace, bool isStale);
    const ChipTrace& trace() const { return trace_; }
    ChipMeasure measure() const { return measure_; }

protected:
    void paintEvent(QPaintEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    QRectF plotArea() const;
    const ChipMoment& pointedMoment() const;
    void paintAxes(QPainter& painter, const TraceScale& scale) const;

    ChipMeasure measure_;
    QString title_;
    ChipTrace trace_;
    bool isStale_ = false;
    std::optional<qreal> pointerX_;
};

}  // namespace npuwb::ui
