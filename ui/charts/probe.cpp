#include "ui/charts/probe.h"

#include <QAbstractScrollArea>
#include <QMouseEvent>
#include <QScrollBar>
#include <QToolTip>

#include <cmath>

#include "ui/charts/bars.h"
#include "ui/charts/heat_map.h"
#include "ui/charts/readout.h"
#include "ui/charts/view.h"

namespace npuwb::ui {
namespace {

bool isOnScrollingPage(const QWidget& widget) {
    for (const QWidget* parent = widget.parentWidget(); parent != nullptr; parent = parent->parentWidget()) {
        if (const auto* area = qobject_cast<const QAbstractScrollArea*>(parent)) {
            return area->verticalScrollBar()->maximum() > 0;
        }
    }
    return false;
}

}  // namespace

ChartProbe::ChartProbe(ChartView& view) : QObject(&view), view_(view) {
    view.installEventFilter(this);
}

const LinesLayout& ChartProbe::layoutOf(std::size_t chart, const QSizeF& size) {
    auto found = layouts_.find(chart);
    if (found == layouts_.end() || found->second.first != size) {
        const ChartLook look = view_.lookFor(currentTheme());
        found = layouts_.insert_or_assign(chart, std::pair(size, LinesLayout(view_.charts_[chart], look, size))).first;
    }
    return found->second.second;
}

QRectF ChartProbe::cellOf(std::size_t chart) const {
    return view_.cellOf(chart, view_.size());
}

bool ChartProbe::isLines(std::size_t chart) const {
    return chart < view_.charts_.size() && view_.charts_[chart].lines;
}

std::optional<std::size_t> ChartProbe::linesAt(const QPointF& point) {
    for (std::size_t chart = 0; chart < view_.charts_.size(); ++chart) {
        if (isLines(chart) && layoutOf(chart).plot.contains(point - cellOf(chart).topLeft())) {
            return chart;
        }
    }
    return std::nullopt;
}

QPointF ChartProbe::positionOfX(double x, std::size_t chart) {
    return isLines(chart)
               ? cellOf(chart).topLeft() + QPointF(layoutOf(chart).pixelX(x), layoutOf(chart).plot.center().y())
               : QPointF();
}

double ChartProbe::xAt(qreal pixel, std::size_t chart) {
    return layoutOf(chart).positionAtX(pixel - cellOf(chart).left());
}

std::optional<double> ChartProbe::pointAt(const QPointF& point, std::size_t chart) {
    return nearestPointX(*view_.charts_[chart].lines, xAt(point.x(), chart));
}

QString ChartProbe::describe(double x, std::size_t chart) {
    const QString remark = view_.describer_ ? view_.describer_(x) : QString();
    return describeLinesAt(view_.charts_[chart], layoutOf(chart), x, remark);
}

QString ChartProbe::describeAt(const QPointF& point) {
    if (const auto chart = linesAt(point)) {
        const auto x = pointAt(point, *chart);
        return x ? describe(*x, *chart) : QString();
    }
    for (std::size_t chart = 0; chart < view_.charts_.size(); ++chart) {
        if (const ChartData& data = view_.charts_[chart]; data.heatMap) {
            const HeatMapLayout layout(data, view_.lookFor(currentTheme()), cellOf(chart).size());
            if (const auto cell = layout.cellAt(point - cellOf(chart).topLeft())) {
                return describeHeatMapCell(data, *cell);
            }
        } else if (data.bars) {
            const BarsLayout layout(data, view_.lookFor(currentTheme()), cellOf(chart).size());
            if (const auto row = layout.rowAt(point - cellOf(chart).topLeft())) {
                return describeBarsRow(data, *row);
            }
        }
    }
    return {};
}

bool ChartProbe::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (drag_ && !isLines(drag_->chart)) {
        drag_.reset();
    }
    switch (event->type()) {
    case QEvent::MouseButtonPress: return press(*static_cast<QMouseEvent*>(event));
    case QEvent::MouseMove: {
        const QPointF point = static_cast<QMouseEvent*>(event)->position();
        drag_ ? drag(point) : hover(point);
        return drag_.has_value();
    }
    case QEvent::MouseButtonRelease: release(static_cast<QMouseEvent*>(event)->position()); return false;
    case QEvent::MouseButtonDblClick:
        if (linesAt(static_cast<QMouseEvent*>(event)->position())) {
            view_.setXRange(std::nullopt);
        }
        return false;
    case QEvent::Wheel: return turnWheel(*static_cast<QWheelEvent*>(event));
    case QEvent::KeyPress: return pressKey(*static_cast<QKeyEvent*>(event));
    case QEvent::Leave: hover(std::nullopt); return false;
    default: return false;
    }
}

void ChartProbe::hover(std::optional<QPointF> point) {
    const QString text = point ? describeAt(*point) : QString();
    if (text.isEmpty() && !pointer_ && !hoveredX_) {
        return;
    }
    pointer_ = text.isEmpty() ? std::nullopt : point;
    const auto chart = pointer_ ? linesAt(*pointer_) : std::nullopt;
    hoveredX_ = chart ? pointAt(*pointer_, *chart) : std::nullopt;
    view_.setCursor(pointer_ ? Qt::CrossCursor : Qt::ArrowCursor);
    QToolTip::showText(pointer_ ? view_.mapToGlobal(pointer_->toPoint() + QPoint(12, 0)) : QPoint(), text, &view_);
    view_.update();
}

bool ChartProbe::press(const QMouseEvent& event) {
    const auto chart = linesAt(event.position());
    if (!chart || (event.button() != Qt::LeftButton && event.button() != Qt::MiddleButton)) {
        return false;
    }
    view_.setFocus(Qt::MouseFocusReason);
    drag_ = Drag{*chart, event.position().x(), event.position().x(),
                 event.button() == Qt::MiddleButton || event.modifiers().testFlag(Qt::ShiftModifier)};
    return true;
}

void ChartProbe::drag(const QPointF& point) {
    hover(std::nullopt);
    const qreal moved = point.x() - std::exchange(drag_->end, point.x());
    drag_->hasMoved = std::abs(drag_->end - drag_->start) > 4;
    if (drag_->isPan) {
        view_.setCursor(Qt::ClosedHandCursor);
        pan(drag_->chart, -moved);
    }
    view_.update();
}

void ChartProbe::release(const QPointF& point) {
    const std::optional<Drag> done = std::exchange(drag_, std::nullopt);
    if (!done) {
        return;
    }
    if (!done->isPan && done->hasMoved) {
        const XRange shown = layoutOf(done->chart).shown;
        show(done->chart, std::max(xAt(std::min(done->start, done->end), done->chart), shown.first),
             std::min(xAt(std::max(done->start, done->end), done->chart), shown.second));
    } else if (const auto x = pointAt(point, done->chart); x && !done->isPan) {
        Q_EMIT view_.xClicked(*x);
    }
    view_.unsetCursor();
    view_.update();
}

bool ChartProbe::turnWheel(const QWheelEvent& event) {
    const auto chart = linesAt(event.position());
    // Someone who scrolls a page past a chart does not mean to zoom it.
    if (!chart || (isOnScrollingPage(view_) && !view_.hasFocus() && !event.modifiers().testFlag(Qt::ControlModifier))) {
        return false;
    }
    const QPoint turn = event.angleDelta();
    if (event.modifiers().testFlag(Qt::ShiftModifier) || std::abs(turn.x()) > std::abs(turn.y())) {
        pan(*chart, -(turn.x() + turn.y()) / 2.0);
    } else {
        zoom(*chart, xAt(event.position().x(), *chart), std::pow(0.8, turn.y() / 120.0));
    }
    hover(event.position());
    return true;
}

bool ChartProbe::pressKey(const QKeyEvent& event) {
    std::size_t chart = 0;
    for (; !isLines(chart); ++chart) {
        if (chart >= view_.charts_.size()) {
            return false;
        }
    }
    const auto [from, to] = layoutOf(chart).shown;
    const double centre = hoveredX_.value_or(view_.markedX_.value_or((from + to) / 2));
    switch (event.key()) {
    case Qt::Key_Left:
    case Qt::Key_Right:
        if (event.modifiers().testFlag(Qt::ShiftModifier)) {
            pan(chart, layoutOf(chart).plot.width() * (event.key() == Qt::Key_Left ? -0.2 : 0.2));
        } else {
            step(chart, event.key() == Qt::Key_Right);
        }
        return true;
    case Qt::Key_Plus:
    case Qt::Key_Equal: zoom(chart, std::clamp(centre, from, to), 0.5); return true;
    case Qt::Key_Minus: zoom(chart, std::clamp(centre, from, to), 2); return true;
    case Qt::Key_Home: view_.setXRange(std::nullopt); return true;
    default: return false;
    }
}

void ChartProbe::step(std::size_t chart, bool toTheRight) {
    const Lines& lines = *view_.charts_[chart].lines;
    const auto [from, to] = layoutOf(chart).shown;
    const std::optional<double> start = view_.markedX_ ? view_.markedX_ : hoveredX_;
    const auto x = start ? nextPointX(lines, *start, toTheRight) : nearestPointX(lines, toTheRight ? from : to);
    if (!x) {
        return;
    }
    if (*x < from || *x > to) {
        show(chart, *x - (to - from) / 2, *x + (to - from) / 2);
    }
    (view_.markedX_ ? view_.markedX_ : hoveredX_) = x;
    QToolTip::showText(view_.mapToGlobal(positionOfX(*x, chart).toPoint() + QPoint(12, 0)), describe(*x, chart),
                       &view_);
    view_.update();
    Q_EMIT view_.xClicked(*x);
}

/// Keeps the range inside the data, and no narrower than the distance between two points.
void ChartProbe::show(std::size_t chart, double from, double to) {
    const Lines& lines = *view_.charts_[chart].lines;
    const auto [first, last] = layoutOf(chart).extent;
    double least = last - first;
    for (const LineSeries& series : lines.series) {
        if (series.x.size() > 1 && series.x.back() > series.x.front()) {
            least =
                std::min(least, 2 * (series.x.back() - series.x.front()) / static_cast<double>(series.x.size() - 1));
        }
    }
    const double width = std::max(to - from, least);
    if (!(width < (last - first) * 0.9999)) {
        view_.setXRange(std::nullopt);
        return;
    }
    const double start = std::clamp((from + to - width) / 2, first, last - width);
    view_.setXRange(XRange(start, start + width));
}

void ChartProbe::zoom(std::size_t chart, double around, double factor) {
    const auto [from, to] = layoutOf(chart).shown;
    show(chart, around + (from - around) * factor, around + (to - around) * factor);
}

void ChartProbe::pan(std::size_t chart, qreal pixels) {
    const LinesLayout& layout = layoutOf(chart);
    const double shift = layout.positionAtX(pixels) - layout.positionAtX(0);
    show(chart, layout.shown.first + shift, layout.shown.second + shift);
}

}  // namespace npuwb::ui
