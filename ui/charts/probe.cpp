#include "ui/charts/probe.h"

#include <QAbstractScrollArea>
#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

#include <cmath>

#include "ui/charts/view.h"
#include "ui/theme/text.h"

namespace npuwb::ui {
namespace {

/// `xs` is not empty.
std::size_t indexNearestTo(const std::vector<double>& xs, double x) {
    const auto after = static_cast<std::size_t>(std::ranges::lower_bound(xs, x) - xs.begin());
    return after == xs.size() || (after > 0 && x - xs[after - 1] < xs[after] - x) ? after - 1 : after;
}

std::string readoutOfX(double x) {
    return formatNumber(x, x >= 0 && x == std::trunc(x) ? NumberStyle::Count : NumberStyle::Value);
}

QString readoutLine(const QString& text, const QColor& colour) {
    return text.isEmpty()
               ? text
               : "<div style='white-space:pre;color:" + colour.name() + "'>" + text.toHtmlEscaped() + "</div>";
}

std::optional<double> nearestPointX(const Lines& lines, double x) {
    std::optional<double> nearest;
    for (const LineSeries& series : lines.series) {
        if (!series.x.empty()) {
            const double found = series.x[indexNearestTo(series.x, x)];
            nearest = !nearest || std::abs(found - x) < std::abs(*nearest - x) ? found : nearest;
        }
    }
    return nearest;
}

std::optional<double> nextPointX(const Lines& lines, double x, bool toTheRight) {
    std::optional<double> next;
    for (const LineSeries& series : lines.series) {
        const auto [first, last] = std::ranges::equal_range(series.x, x);
        if (toTheRight && last != series.x.end()) {
            next = std::min(*last, next.value_or(*last));
        } else if (!toTheRight && first != series.x.begin()) {
            next = std::max(*(first - 1), next.value_or(*(first - 1)));
        }
    }
    return next;
}

/// The point to report for a series at `x`: a dot exactly there, or the nearest point of a line that passes `x`.
std::optional<std::size_t> pointOfSeriesAt(const LineSeries& series, double x) {
    if (series.x.empty() || x < series.x.front() || x > series.x.back()) {
        return std::nullopt;
    }
    const std::size_t index = indexNearestTo(series.x, x);
    return series.stroke != LineSeries::Stroke::Dots || series.x[index] == x ? std::optional(index) : std::nullopt;
}

void paintCrosshair(QPainter& painter, const LinesPlot& plot, std::optional<double> x, const QColor& colour) {
    if (!x || !(*x >= plot.x.low && *x <= plot.x.high)) {
        return;
    }
    painter.fillRect(QRectF(std::floor(plot.pixelX(*x)), plot.area.top(), 1, plot.area.height()), colour);
    painter.setPen(QPen(plot.theme.surface, 1.5));
    for (const LineSeries& series : plot.lines.series) {
        if (const auto index = pointOfSeriesAt(series, *x); index && series.stroke != LineSeries::Stroke::Faint) {
            const QPointF point(plot.pixelX(series.x[*index]), plot.pixelOfValue(series.y[*index]));
            if (plot.area.contains(point)) {
                painter.setBrush(chartColour(plot.theme, series.style));
                painter.drawEllipse(point, 4.5, 4.5);
            }
        }
    }
}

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

const LinesPlot& ChartProbe::plotOf(std::size_t chart) const {
    return dynamic_cast<const LinesPlot&>(view_.plotOf(chart));
}

QRectF ChartProbe::cellOf(std::size_t chart) const {
    return view_.cellOf(chart, view_.size());
}

bool ChartProbe::isLines(std::size_t chart) const {
    return chart < view_.charts_.size() && view_.charts_[chart].lines;
}

std::optional<std::size_t> ChartProbe::linesAt(const QPointF& point) {
    for (std::size_t chart = 0; chart < view_.charts_.size(); ++chart) {
        if (isLines(chart) && plotOf(chart).area.contains(point - cellOf(chart).topLeft())) {
            return chart;
        }
    }
    return std::nullopt;
}

QPointF ChartProbe::positionOfX(double x, std::size_t chart) {
    return isLines(chart) ? cellOf(chart).topLeft() + QPointF(plotOf(chart).pixelX(x), plotOf(chart).area.center().y())
                          : QPointF();
}

double ChartProbe::xAt(qreal pixel, std::size_t chart) {
    return plotOf(chart).positionAtX(pixel - cellOf(chart).left());
}

std::optional<double> ChartProbe::pointAt(const QPointF& point, std::size_t chart) {
    return nearestPointX(*view_.charts_[chart].lines, xAt(point.x(), chart));
}

QString ChartProbe::describe(double x, std::size_t chart) {
    const LinesPlot& plot = plotOf(chart);
    const QString remark = readoutLine(view_.describer_ ? view_.describer_(x) : QString(), plot.theme.text);
    if (plot.look.gauge) {
        return remark;
    }
    const QString heading = (toQt(plot.data.xTitle) + " " + toQt(readoutOfX(x))).trimmed();
    QString html = "<div style='white-space:pre'><b>" + heading.toHtmlEscaped() + "</b></div>" + remark + "<table>";
    for (const LineSeries& series : plot.lines.series) {
        const bool isFaint = series.stroke == LineSeries::Stroke::Faint;
        if (const auto index = pointOfSeriesAt(series, x); index && !(isFaint && series.name.empty())) {
            const std::string value = formatNumber(series.y[*index], NumberStyle::Value);
            html +=
                readoutRow(toQt(series.name.empty() ? plot.data.yTitle : series.name),
                           series.x[*index] == x ? toQt(value) : say("{} at {}", value, readoutOfX(series.x[*index])),
                           mixed(chartColour(plot.theme, series.style), plot.theme.surface, isFaint ? 0.6F : 0));
        }
    }
    html += "</table>";
    for (const ChartMarker& marker : plot.lines.markers) {
        html += std::abs(plot.pixelX(marker.position) - plot.pixelX(x)) < 2
                    ? readoutLine(toQt(marker.label), plot.theme.bad)
                    : "";
    }
    for (const ChartBand& band : plot.lines.bands) {
        html += x >= band.from && x <= band.to ? readoutLine(toQt(band.label), plot.theme.warning) : "";
    }
    return html;
}

QString ChartProbe::describeAt(const QPointF& point) {
    const auto chart = linesAt(point);
    const auto x = chart ? pointAt(point, *chart) : std::nullopt;
    return x ? describe(*x, *chart) : QString();
}

void ChartProbe::paint(QPainter& painter) {
    painter.setRenderHint(QPainter::Antialiasing);
    for (std::size_t chart = 0; chart < view_.charts_.size(); ++chart) {
        if (isLines(chart)) {
            painter.translate(cellOf(chart).topLeft());
            paintOn(painter, chart);
            painter.translate(-cellOf(chart).topLeft());
        }
    }
}

void ChartProbe::paintOn(QPainter& painter, std::size_t chart) {
    const LinesPlot& plot = plotOf(chart);
    const QRectF& area = plot.area;
    paintCrosshair(painter, plot, hoveredX_, plot.theme.disabled);
    paintCrosshair(painter, plot, view_.markedX_, plot.theme.accent);
    if (drag_ && drag_->chart == chart && drag_->hasMoved && !drag_->isPan) {
        const QRectF range(drag_->start - cellOf(chart).left(), area.top(), drag_->end - drag_->start, area.height());
        painter.fillRect(range.normalized() & area, withOpacity(plot.theme.accent, 0.16F));
    }
    const QString hint = view_.xRange() ? say("Shift+drag to pan, double-click to show all") : say("Drag to zoom");
    const qreal room = (area.width() - plot.metrics.horizontalAdvance(toQt(plot.data.xTitle) + plot.look.stamp)) / 2;
    if ((isPointedAt_ || view_.xRange()) && !plot.look.gauge && plot.metrics.horizontalAdvance(hint) + 12 < room) {
        painter.setFont(plot.look.font);
        painter.setPen(plot.theme.muted);
        painter.drawText(QRectF(area.left(), area.bottom() + 1.45 * plot.line, room, plot.line), Qt::AlignVCenter,
                         hint);
    }
}

bool ChartProbe::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (drag_ && !isLines(drag_->chart)) {
        drag_.reset();
    }
    if (view_.look_.gauge && event->type() != QEvent::MouseMove && event->type() != QEvent::Leave) {
        return false;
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
    if (text.isEmpty() && !isPointedAt_ && !hoveredX_) {
        return;
    }
    isPointedAt_ = !text.isEmpty();
    hoveredX_ = isPointedAt_ ? pointAt(*point, *linesAt(*point)) : std::nullopt;
    view_.setCursor(isPointedAt_ ? Qt::CrossCursor : Qt::ArrowCursor);
    QToolTip::showText(isPointedAt_ ? view_.mapToGlobal(point->toPoint() + QPoint(12, 0)) : QPoint(), text, &view_);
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
        const XRange shown = plotOf(done->chart).shown;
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
    const auto [from, to] = plotOf(chart).shown;
    const double centre = hoveredX_.value_or(view_.markedX_.value_or((from + to) / 2));
    switch (event.key()) {
    case Qt::Key_Left:
    case Qt::Key_Right:
        if (event.modifiers().testFlag(Qt::ShiftModifier)) {
            pan(chart, plotOf(chart).area.width() * (event.key() == Qt::Key_Left ? -0.2 : 0.2));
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
    const auto [from, to] = plotOf(chart).shown;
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
    const auto [first, last] = plotOf(chart).extent;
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
    const auto [from, to] = plotOf(chart).shown;
    show(chart, around + (from - around) * factor, around + (to - around) * factor);
}

void ChartProbe::pan(std::size_t chart, qreal pixels) {
    const LinesPlot& plot = plotOf(chart);
    const double shift = plot.positionAtX(pixels) - plot.positionAtX(0);
    show(chart, plot.shown.first + shift, plot.shown.second + shift);
}

}  // namespace npuwb::ui
