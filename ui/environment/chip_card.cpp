#include "ui/environment/chip_card.h"

#include <QPainter>

#include <cmath>

#include "core/environment/devices/report.h"
#include "ui/charts/plot.h"
#include "ui/environment/history_chart.h"
#include "ui/theme/elision.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

namespace npuwb::ui {
namespace {

/// Returns the width taken.
qreal drawCardText(QPainter& painter, const QRectF& row, Qt::Alignment side, const QString& text, const QColor& ink) {
    const QFontMetricsF metrics(painter.font());
    const QString fitted = elided(metrics, text, Qt::ElideRight, row.width());
    painter.setPen(ink);
    painter.drawText(row, static_cast<int>(side | Qt::AlignVCenter), fitted);
    return metrics.horizontalAdvance(fitted);
}

/// Percentages, with no axes. A whole chart on each of sixteen cards would be slow.
void drawSparkline(QPainter& painter, const QRectF& area, const Lines& lines, const QColor& colour) {
    const LineSeries& series = lines.series.front();
    QPolygonF line;
    for (std::size_t i = 0; i <= series.x.size(); ++i) {
        if (i < series.x.size() && !std::isnan(series.y[i])) {
            line << area.bottomRight() - QPointF(area.width() * series.x[i] / lines.xSpan->from,
                                                 area.height() * std::clamp(series.y[i] / 100, 0.0, 1.0));
        } else if (!line.isEmpty()) {
            painter.setPen(QPen(colour, line.size() == 1 ? 4 : 1.5, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
            line.size() == 1 ? painter.drawPoint(line.front()) : painter.drawPolyline(line);
            line << QPointF(line.back().x(), area.bottom()) << QPointF(line.front().x(), area.bottom());
            painter.setPen(Qt::NoPen);
            painter.setBrush(withOpacity(colour, 0.14F));
            painter.drawPolygon(std::exchange(line, {}));
        }
    }
}

}  // namespace

ChipCard::ChipCard() {
    setObjectName("chipCard");
    setCheckable(true);
    setAutoExclusive(true);
    setAttribute(Qt::WA_Hover);
    setCursor(Qt::PointingHandCursor);
    setFixedHeight(qRound(fontMetrics().height() * 6.3) + 18);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

void ChipCard::setChip(const Chip& chip, const DeviceStatus& status, const DeviceHistory& history) {
    chip_ = chip;
    load_ = historyLines(history.traceOf(chip), ChipMeasure::Load);
    isStale_ = history.isStale();
    processes_ = toQt(describeProcesses(status, chip));
    listsProcesses_ = !processTable(status, &chip).rows.empty();
    setAccessibleName(toQt(chip.label()));
    setAccessibleDescription(
        say("{}, {}. AI Core {}, {} {}, {}, {}. {}", chip.name, healthWord(chip),
            describeMeasure(ChipMeasure::Load, chip.aiCorePercent), memoryName(chip), describeMemory(chip),
            describeMeasure(ChipMeasure::Temperature, chip.temperatureCelsius),
            describeMeasure(ChipMeasure::Power, chip.powerWatts), describeProcesses(status, chip)));
    setToolTip(toolTipOf(accessibleDescription()));
    update();
}

QColor ChipCard::inkOf(const QColor& colour) const {
    return isStale_ ? currentTheme().disabled : colour;
}

void ChipCard::paintHeading(QPainter& painter, const QRectF& row) const {
    const Theme& theme = currentTheme();
    const Tone tone = chip_.healthTone();
    const QColor ink = inkOf(theme.colour(tone));
    const qreal side = row.height() * 0.9;
    const qreal word =
        drawCardText(painter, row.adjusted(row.width() * 0.55, 0, 0, 0), Qt::AlignRight, toQt(healthWord(chip_)), ink);
    const QRectF mark(row.right() - word - side - 3, row.center().y() - side / 2, side, side);
    paintIcon(painter, mark, iconNameOf(tone), ink);

    const QRectF left(row.topLeft(), QPointF(mark.left() - 4, row.bottom()));
    painter.setFont(scaledFont(1.05, QFont::DemiBold));
    const qreal label =
        drawCardText(painter, left, Qt::AlignLeft, accessibleName(), isStale_ ? theme.muted : theme.text);
    painter.setFont(scaledFont(0.9));
    // The bar above the cards names the chips too, so a name that does not fit is left out.
    if (const QString name = toQt(chip_.name);
        painter.fontMetrics().horizontalAdvance(name) < left.width() - label - 7) {
        drawCardText(painter, left.adjusted(label + 6, 1, 0, 0), Qt::AlignLeft, name, theme.muted);
    }
    painter.setFont(font());
}

void ChipCard::paintMeter(QPainter& painter, const QRectF& row, ChipMeasure measure) const {
    const Theme& theme = currentTheme();
    const bool isLoad = measure == ChipMeasure::Load;
    drawCardText(painter, row, Qt::AlignLeft, isLoad ? say("AI Core") : toQt(memoryName(chip_)), theme.muted);
    drawCardText(painter, row, Qt::AlignRight,
                 toQt(isLoad ? describeMeasure(measure, chip_.aiCorePercent) : describeMemory(chip_)),
                 isStale_ ? theme.muted : theme.text);
    const double share = isLoad ? chip_.aiCorePercent.value_or(0) / 100 : chip_.usedShare().value_or(0);
    QRectF bar(row.left(), row.bottom() + 1, row.width(), 4);
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme.border);
    painter.drawRoundedRect(bar, 2, 2);
    bar.setWidth(bar.width() * std::clamp(share, 0.0, 1.0));
    painter.setBrush(inkOf(theme.seriesColour(static_cast<int>(measure))));
    painter.drawRoundedRect(bar, 2, 2);
}

void ChipCard::paintClimate(QPainter& painter, const QRectF& row) const {
    const Theme& theme = currentTheme();
    std::vector<Message> parts;
    if (chip_.temperatureCelsius) {
        parts.push_back(Message::verbatim(describeMeasure(ChipMeasure::Temperature, chip_.temperatureCelsius)));
    }
    if (chip_.powerWatts) {
        parts.push_back(Message::verbatim(describeMeasure(ChipMeasure::Power, chip_.powerWatts)));
    }
    drawCardText(painter, row, Qt::AlignLeft, toQt(joinMessages(parts, " · ")), isStale_ ? theme.muted : theme.text);
}

void ChipCard::paintEvent(QPaintEvent* /*event*/) {
    const Theme& theme = currentTheme();
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    const bool isUnwell = chip_.healthTone() != Tone::Good && !isStale_;
    const QColor ground = isUnwell ? mixed(theme.surface, theme.tint(chip_.healthTone()), 0.6F) : theme.surface;
    const QColor edge = isChecked() ? theme.accent : underMouse() ? theme.outline : theme.border;
    const qreal edgeWidth = hasFocus() ? 2.5 : isChecked() ? 1.5 : 1;
    painter.setPen(QPen(edge, edgeWidth));
    painter.setBrush(ground);
    painter.drawRoundedRect(QRectF(rect()).marginsRemoved(QMarginsF() + edgeWidth / 2), 8, 8);

    const qreal line = fontMetrics().height();
    const auto rowAt = [&](qreal lines) { return QRectF(11, 9 + line * lines, width() - 22, line); };
    paintHeading(painter, rowAt(0));
    paintMeter(painter, rowAt(1.25), ChipMeasure::Load);
    paintMeter(painter, rowAt(2.72), ChipMeasure::Memory);
    paintClimate(painter, rowAt(4.28));
    drawCardText(painter, rowAt(5.3), Qt::AlignLeft, processes_,
                 listsProcesses_ && !isStale_ ? theme.text : theme.muted);

    const QRectF spark = rowAt(4.28).adjusted(fontMetrics().horizontalAdvance("100 °C · 400 W"), 1, 0, -1);
    if (!load_.series.empty() && load_.series[0].x.size() > 1 && spark.width() > line * 2) {
        drawSparkline(painter, spark, load_, inkOf(theme.seriesColour(load_.series[0].style)));
    }
}

}  // namespace npuwb::ui
