#include "ui/environment/history_chart.h"

#include <QMouseEvent>
#include <QPainter>

#include <cmath>

#include "core/environment/devices/report.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

namespace npuwb::ui {
namespace {

using namespace std::chrono_literals;

qreal xOfMoment(const ChipMoment& moment, const ChipTrace& trace, const TraceScale& scale, const QRectF& plot) {
    return plot.right() - plot.width() * (std::chrono::duration<double>(trace.back().time - moment.time) / scale.span);
}

qreal yOfFigure(double value, const TraceScale& scale, const QRectF& plot) {
    return plot.bottom() - plot.height() * std::clamp(value / scale.top, 0.0, 1.0);
}

void paintStretch(QPainter& painter, QPolygonF line, qreal floor, const QColor& colour) {
    if (line.isEmpty()) {
        return;
    }
    painter.setPen(QPen(colour, line.size() == 1 ? 4 : 1.5, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    line.size() == 1 ? painter.drawPoint(line.front()) : painter.drawPolyline(line);
    QColor fill = colour;
    fill.setAlphaF(0.14F);
    line << QPointF(line.back().x(), floor) << QPointF(line.front().x(), floor);
    painter.setPen(Qt::NoPen);
    painter.setBrush(fill);
    painter.drawPolygon(line);
}

}  // namespace

TraceScale::TraceScale(const ChipTrace& trace, ChipMeasure measure) : span(DeviceHistory::span) {
    const auto covered = trace.empty() ? ReadingTime::duration() : trace.back().time - trace.front().time;
    for (const std::chrono::seconds shorter : {10min, 5min, 2min, 1min}) {
        span = covered <= shorter ? shorter : span;
    }
    if (measure == ChipMeasure::Temperature || measure == ChipMeasure::Power) {
        for (const ChipMoment& moment : trace) {
            top = std::max(top, 100 * std::ceil(moment.value(measure).value_or(0) / 100));
        }
    }
}

QColor measureColour(ChipMeasure measure) {
    return currentTheme().seriesColour(static_cast<int>(measure));
}

void paintTrace(QPainter& painter, const QRectF& plot, const ChipTrace& trace, ChipMeasure measure,
                const QColor& colour) {
    const TraceScale scale(trace, measure);
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    QPolygonF line;
    for (const ChipMoment& moment : trace) {
        const std::optional<double> value = moment.value(measure);
        if (moment.followsGap || !value) {
            paintStretch(painter, std::exchange(line, {}), plot.bottom(), colour);
        }
        if (value) {
            line << QPointF(xOfMoment(moment, trace, scale, plot), yOfFigure(*value, scale, plot));
        }
    }
    paintStretch(painter, line, plot.bottom(), colour);
    painter.restore();
}

HistoryChart::HistoryChart(ChipMeasure measure) : measure_(measure) {
    setMouseTracking(true);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    setMinimumSize(fontMetrics().averageCharWidth() * 16, fontMetrics().height() * 4);
}

void HistoryChart::setTrace(const QString& title, const ChipTrace& trace, bool isStale) {
    title_ = title;
    trace_ = trace;
    isStale_ = isStale;
    setAccessibleName(title);
    update();
}

QRectF HistoryChart::plotArea() const {
    const qreal line = fontMetrics().height();
    return QRectF(rect()).adjusted(QFontMetricsF(scaledFont(0.85)).horizontalAdvance("000") + 5, line * 1.5, -4,
                                   -line * 1.05);
}

const ChipMoment& HistoryChart::pointedMoment() const {
    const TraceScale scale(trace_, measure_);
    const QRectF plot = plotArea();
    const qreal x = pointerX_.value_or(plot.right());
    return *std::ranges::min_element(
        trace_, {}, [&](const ChipMoment& moment) { return std::abs(xOfMoment(moment, trace_, scale, plot) - x); });
}

void HistoryChart::paintAxes(QPainter& painter, const TraceScale& scale) const {
    const Theme& theme = currentTheme();
    const QRectF plot = plotArea();
    const qreal line = fontMetrics().height();
    const int steps = plot.height() > line * 9 ? 4 : plot.height() > line * 2.5 ? 2 : 1;
    painter.setFont(scaledFont(0.85));
    for (int step = 0; step <= steps; ++step) {
        const double value = scale.top * step / steps;
        const qreal y = yOfFigure(value, scale, plot);
        painter.setPen(step == 0 ? theme.outline : theme.border);
        painter.drawLine(QPointF(plot.left(), y), QPointF(plot.right(), y));
        painter.setPen(theme.muted);
        painter.drawText(QRectF(0, y - line / 2, plot.left() - 4, line), Qt::AlignRight | Qt::AlignVCenter,
                         toQt(formatNumber(value, NumberStyle::Value)));
    }
    const QRectF below(plot.left(), plot.bottom() + 2, plot.width(), line);
    painter.drawText(below, Qt::AlignLeft, say("−{} min", scale.span / 1min));
    painter.drawText(below, Qt::AlignRight, say("latest"));
}

void HistoryChart::paintEvent(QPaintEvent* /*event*/) {
    if (trace_.empty()) {
        return;
    }
    const Theme& theme = currentTheme();
    const QColor colour = isStale_ ? theme.disabled : measureColour(measure_);
    const TraceScale scale(trace_, measure_);
    const QRectF plot = plotArea();
    const ChipMoment& moment = pointedMoment();
    const std::optional<double> value = moment.value(measure_);
    const auto before = std::chrono::round<std::chrono::seconds>(trace_.back().time - moment.time);

    QPainter painter(this);
    const QRectF heading(0, 0, plot.right(), fontMetrics().height());
    painter.setPen(theme.muted);
    painter.drawText(heading, Qt::AlignLeft, before > 0s ? say("{} earlier", describeSpan(before)) : title_);
    painter.setPen(isStale_ ? theme.muted : theme.text);
    painter.setFont(scaledFont(1, QFont::DemiBold));
    painter.drawText(heading, Qt::AlignRight, toQt(describeMeasure(measure_, value)));
    if (std::ranges::none_of(trace_, [&](const ChipMoment& each) { return each.value(measure_).has_value(); })) {
        painter.setFont(font());
        painter.setPen(theme.muted);
        painter.drawText(plot, Qt::AlignCenter | Qt::TextWordWrap, say("Not reported by this chip"));
        return;
    }
    paintAxes(painter, scale);
    paintTrace(painter, plot, trace_, measure_, colour);
    const qreal x = xOfMoment(moment, trace_, scale, plot);
    if (pointerX_) {
        painter.setPen(theme.outline);
        painter.drawLine(QPointF(x, plot.top()), QPointF(x, plot.bottom()));
    }
    if (value) {
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(theme.surface);
        painter.setBrush(colour);
        painter.drawEllipse(QPointF(x, yOfFigure(*value, scale, plot)), 3.5, 3.5);
    }
}

void HistoryChart::mouseMoveEvent(QMouseEvent* event) {
    pointerX_ = event->position().x();
    update();
}

void HistoryChart::leaveEvent(QEvent* /*event*/) {
    pointerX_.reset();
    update();
}

}  // namespace npuwb::ui
