#pragma once

#include <QObject>

#include "ui/charts/lines.h"

class QKeyEvent;
class QMouseEvent;
class QPainter;
class QWheelEvent;

namespace npuwb::ui {

class ChartView;

/// What the mouse and the keys do to the `Lines` of a view: hover, click, zoom and pan.
class ChartProbe : public QObject {
public:
    explicit ChartProbe(ChartView& view);

    QPointF positionOfX(double x, std::size_t chart);
    QString describeAt(const QPointF& point);
    /// The crosshair, the mark and the range being dragged.
    void paint(QPainter& painter);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    struct Drag {
        std::size_t chart = 0;
        qreal start = 0;
        qreal end = 0;
        bool isPan = false;
        bool hasMoved = false;
    };

    QRectF cellOf(std::size_t chart) const;
    const LinesPlot& plotOf(std::size_t chart) const;
    bool isLines(std::size_t chart) const;
    std::optional<std::size_t> linesAt(const QPointF& point);
    double xAt(qreal pixel, std::size_t chart);
    std::optional<double> pointAt(const QPointF& point, std::size_t chart);
    QString describe(double x, std::size_t chart);

    void hover(std::optional<QPointF> point);
    bool press(const QMouseEvent& event);
    void drag(const QPointF& point);
    void release(const QPointF& point);
    bool turnWheel(const QWheelEvent& event);
    bool pressKey(const QKeyEvent& event);
    void step(std::size_t chart, bool toTheRight);
    void show(std::size_t chart, double from, double to);
    void zoom(std::size_t chart, double around, double factor);
    void pan(std::size_t chart, qreal pixels);

    void paintOn(QPainter& painter, std::size_t chart);

    ChartView& view_;
    bool isPointedAt_ = false;
    /// The point under the pointer, or the one that the keys stepped to.
    std::optional<double> hoveredX_;
    std::optional<Drag> drag_;
};

}  // namespace npuwb::ui
