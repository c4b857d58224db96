#include "ui/charts/lines.h"

#include <QPaintEngine>

#include <cmath>

#include "core/report/chart_thinning.h"
#include "ui/charts/canvas.h"
#include "ui/theme/text.h"

namespace npuwb::ui {
namespace {

using Stroke = LineSeries::Stroke;

/// Differences of values up to here do not overflow.
constexpr double largestDrawn = 1e300;

void widen(std::optional<XRange>& range, double low, double high) {
    range = range ? XRange(std::min(range->first, low), std::max(range->second, high)) : XRange(low, high);
}

QString valueTickLabel(double value, bool isScientific) {
    const bool isPlain = value == 0 || (!isScientific && std::abs(value) < 1e7);
    return toQt(formatNumber(value, isPlain ? NumberStyle::Value : NumberStyle::Setting));
}

std::vector<ChartAxis::Tick> linearValueTicks(double low, double high, double most) {
    std::vector<ChartAxis::Tick> ticks = linearAxis(low, high, most, NumberStyle::Value).ticks;
    for (ChartAxis::Tick& tick : ticks) {
        tick.label = valueTickLabel(tick.position + 0.0, std::max(-low, high) < 5e-3);
    }
    return ticks;
}

/// `low` and `high` are exponents.
std::vector<ChartAxis::Tick> logarithmicValueTicks(double low, double high, double most) {
    std::vector<ChartAxis::Tick> ticks;
    if (high - low < 1) {
        ticks = linearValueTicks(std::pow(10, low), std::pow(10, high), most * 0.8);
        for (ChartAxis::Tick& tick : ticks) {
            tick.position = std::log10(tick.position);
        }
        return ticks;
    }
    const double perDecade = most * 1.3 / (high - low);
    const int step = static_cast<int>(std::ceil(1 / perDecade));
    const std::vector<double> multiples = perDecade >= 3.5 ? std::vector{1.0, 2.0, 5.0}
                                          : high - low < 2 ? std::vector{1.0, 3.0}
                                                           : std::vector{1.0};
    for (int exponent = static_cast<int>(std::floor(low / step)) * step; exponent <= high; exponent += step) {
        for (const double multiple : multiples) {
            const double position = exponent + std::log10(multiple);
            if (position >= low && position <= high) {
                ticks.push_back({position, exponent >= 4
                                               ? QString("%1e%2").arg(multiple).arg(exponent)
                                               : valueTickLabel(multiple * std::pow(10, exponent), low < -4)});
            }
        }
    }
    return ticks;
}

/// Fills the area covered by a line that swings up and down within each pixel column. An area series is much slower at
/// this.
void fillEnvelope(QPainter& painter, const QPolygonF& line, qreal thickness) {
    QPolygonF upper;
    QPolygonF lower;
    const auto open = [&](qreal x, qreal y) {
        upper << QPointF(x, y - thickness / 2);
        lower << QPointF(x, y + thickness / 2);
    };
    QPointF previous = line.front();
    open(std::floor(previous.x()) + 0.5, previous.y());
    for (const QPointF& point : line) {
        if (const qreal column = std::floor(point.x()) + 0.5; column > upper.back().x() + 2) {
            // Across a stretch with no points it narrows to a line.
            open(upper.back().x(), previous.y());
            open(column, point.y());
            open(column, point.y());
        } else if (column != upper.back().x()) {
            open(column, previous.y());
        }
        upper.back().setY(std::min(upper.back().y(), point.y() - thickness / 2));
        lower.back().setY(std::max(lower.back().y(), point.y() + thickness / 2));
        previous = point;
    }
    // On pixels, narrow slices with hard edges are many times faster; as vectors they would show seams.
    const qsizetype slice = painter.paintEngine()->type() == QPaintEngine::Raster ? 16 : upper.size();
    painter.setRenderHint(QPainter::Antialiasing, false);
    for (qsizetype first = 0; first + 1 < upper.size(); first += slice) {
        QPolygonF outline = lower.mid(first, slice + 1);
        std::ranges::reverse(outline);
        painter.drawPolygon(outline + upper.mid(first, slice + 1));
    }
    painter.setRenderHint(QPainter::Antialiasing);
}

}  // namespace

LinesPlot::LinesPlot(const ChartData& chart, const ChartLook& chartLook, const QSizeF& chartSize)
    : Plot(chart, chartLook, chartSize), lines(*chart.lines) {
    std::optional<XRange> all = lines.xSpan ? std::optional(XRange(lines.xSpan->from, lines.xSpan->to)) : std::nullopt;
    for (const LineSeries& series : lines.series) {
        if (!series.x.empty()) {
            widen(all, series.x.front(), series.x.back());
        }
        if (series.stroke != Stroke::Faint && !series.name.empty()) {
            legend_.push_back(
                {toQt(series.name), series.style, series.stroke == Stroke::Dots ? Symbol::Dot : Symbol::Line});
        }
    }
    extent = all.value_or(XRange(0, 1));
    shown = look.xRange.value_or(extent);
    shown = {std::clamp(shown.first, -largestDrawn, largestDrawn),
             std::clamp(shown.second, -largestDrawn, largestDrawn)};
    if (const double least = std::abs(shown.first) * 1e-13; shown.second - shown.first <= least) {
        shown = {shown.first - std::max(least, 1.0), shown.second + std::max(least, 1.0)};
    }
    if (look.gauge) {
        fitGauge();
        return;
    }
    // Room for all usual labels, so that the plot stays still while zooming and lines up with its neighbours.
    const qreal labelWidth = std::max(widthOf("-0.00000"), widthOf("-0.0e-00"));
    fitWidth(marginFor(labelWidth), 1.5 * line);
    fitHeight(area.left());
    const double margin = (shown.second - shown.first) * 6 / (area.width() - 12);
    x = {shown.first - margin, shown.second + margin};
    for (const LineSeries& series : lines.series) {
        cutAtEdges(traces_.emplace_back(thinned(series, x.low, x.high, static_cast<std::size_t>(area.width()))));
    }
    fitY();
    area.setLeft(area.left() + std::ceil(std::max(widestLabel() - labelWidth - 0.3 * line, 0.0)));
    topStrip.setLeft(area.left() + 1);
    bottomStrip.setLeft(area.left() + 1);
    tickX();
}

void LinesPlot::fitGauge() {
    area = QRectF(0, std::ceil(line / 2), 0, std::floor(std::max(size.height() - 1.8 * line, line)));
    fitWidth(widthOf("000") + 9, 5);
    x = {shown.first, shown.second, {}, false};
    y = {0, look.gauge->top};
    const int steps = area.height() > 12 * line ? 4 : area.height() > 3 * line ? 2 : 1;
    for (int step = 0; step <= steps; ++step) {
        y.ticks.push_back({y.high * step / steps, valueTickLabel(y.high * step / steps, false)});
    }
    traces_ = lines.series;
}

bool LinesPlot::isOnAxis(double value) const {
    return std::isfinite(value) && (value > 0 || !lines.isLogarithmic);
}

double LinesPlot::positionOf(double value) const {
    return lines.isLogarithmic ? std::log10(value) : std::clamp(value, -largestDrawn, largestDrawn);
}

qreal LinesPlot::pixelOfValue(double value) const {
    return isOnAxis(value) ? pixelY(positionOf(value)) : (std::isfinite(value) ? bottomStrip : topStrip).center().y();
}

/// Moves a point beyond the plot along its line to the edge, so that it does not stretch the y axis.
void LinesPlot::cutAtEdges(LineSeries& trace) const {
    const auto cut = [&](std::size_t outer, std::size_t inner, double edge) {
        if (trace.stroke == Stroke::Dots || trace.x.size() < 2 || !isOnAxis(trace.y[outer]) ||
            !isOnAxis(trace.y[inner])) {
            trace.x.erase(trace.x.begin() + static_cast<std::ptrdiff_t>(outer));
            trace.y.erase(trace.y.begin() + static_cast<std::ptrdiff_t>(outer));
            return;
        }
        const double position = std::lerp(positionOf(trace.y[inner]), positionOf(trace.y[outer]),
                                          (edge - trace.x[inner]) / (trace.x[outer] - trace.x[inner]));
        trace.x[outer] = edge;
        trace.y[outer] = lines.isLogarithmic ? std::pow(10, position) : position;
    };
    if (!trace.x.empty() && trace.x.front() < x.low) {
        cut(0, 1, x.low);
    }
    if (!trace.x.empty() && trace.x.back() > x.high) {
        cut(trace.x.size() - 1, trace.x.size() - 2, x.high);
    }
}

void LinesPlot::fitY() {
    std::optional<XRange> values;
    topStrip = {area.topLeft(), area.topRight()};
    bottomStrip = {area.bottomLeft(), area.bottomRight()};
    const qreal stripHeight = std::floor(std::min(line, area.height() / 5));
    for (const LineSeries& trace : traces_) {
        for (const double value : trace.y) {
            if (isOnAxis(value)) {
                widen(values, value, value);
            } else if (std::isfinite(value)) {
                bottomStrip.setTop(area.bottom() - stripHeight);
                hasNegatives_ = hasNegatives_ || value < 0;
            } else {
                topStrip.setHeight(stripHeight);
            }
        }
    }
    for (const ChartMarker& level : lines.levels) {
        if (isOnAxis(level.position) && (!look.xRange || !values)) {
            widen(values, level.position, level.position);
        }
    }
    double low = values ? positionOf(values->first) : 0;
    double high = values ? positionOf(values->second) : 1;
    if (const double size = lines.isLogarithmic ? 1 : std::max(-low, high);
        high - low <= std::max(size * 1e-5, 1e-290)) {
        const double spread = size < 1e-280 ? 1 : size * (high == low ? 0.5 : 1e-5);
        low -= spread;
        high += spread;
    }
    const bool hasLabels = !lines.markers.empty() || !lines.bands.empty() || !lines.levels.empty();
    const qreal above = topStrip.height() + std::min((hasLabels ? 1.3 : 0.6) * line, area.height() / 5);
    const qreal below = bottomStrip.height() + std::min(0.6 * line, area.height() / 10);
    const double perPixel = (high - low) / (area.height() - above - below);
    y = {low - below * perPixel, high + above * perPixel};

    // Ticks keep clear of the labels of the strips.
    const double from = y.low + (bottomStrip.isEmpty() ? 0 : 1.35 * stripHeight) * perPixel;
    const double to = y.high - (topStrip.isEmpty() ? 0 : 1.35 * stripHeight) * perPixel;
    const double most = std::min((to - from) / perPixel / (1.5 * line), 9.0);
    if (values) {
        y.ticks = lines.isLogarithmic ? logarithmicValueTicks(from, std::min(to, 308.0), most)
                                      : linearValueTicks(from, to, most);
    }
}

void LinesPlot::tickX() {
    const bool isWhole = shown.second - shown.first >= 1 && std::ranges::all_of(traces_, [&](const LineSeries& trace) {
                             return std::ranges::all_of(trace.x, [&](double at) {
                                 return at == std::trunc(at) || at == x.low || at == x.high;
                             });
                         });
    const double size = std::max(-x.low, x.high);
    const qreal width = widthOf(isWhole ? toQt(formatNumber(size, NumberStyle::Count))
                                        : toQt(formatNumber(std::round(size), NumberStyle::Value)) + ".000");
    x.ticks = linearAxis(x.low, x.high, area.width() / (width + 2.5 * line),
                         isWhole ? NumberStyle::Count : NumberStyle::Value)
                  .ticks;
}

void LinesPlot::draw(ChartCanvas& canvas) const {
    if (std::ranges::count(y.ticks, "0", &ChartAxis::Tick::label) > 0) {
        canvas.rule({area.left(), pixelY(0)}, {area.right(), pixelY(0)}, QPen(theme.outline, 1));
    }
    const auto drawStrip = [&](const QRectF& strip, const QString& label, const QColor& fill, const QColor& ink) {
        if (!strip.isEmpty()) {
            canvas.painter.fillRect(strip, fill);
            canvas.text({0, strip.center().y() - line / 2, area.left() - 7, line}, label, ink, Qt::AlignRight);
        }
    };
    drawStrip(topStrip, "NaN/Inf", theme.tint(Tone::Bad), theme.bad);
    drawStrip(bottomStrip, hasNegatives_ ? "≤ 0" : "0", theme.window, theme.muted);
    for (const ChartBand& band : lines.bands) {
        canvas.painter.fillRect(areaOfBand(band), withOpacity(theme.warning, 0.09F));
    }
    for (const Stroke stroke : {Stroke::Faint, Stroke::Line, Stroke::Dots}) {
        for (const LineSeries& trace : traces_) {
            if (trace.stroke == stroke) {
                drawTrace(canvas, trace);
            }
        }
    }
    if (look.gauge) {
        const QRectF below(area.left(), area.bottom() + 3, area.width(), line);
        canvas.text(below, look.gauge->start, theme.muted, Qt::AlignLeft);
        canvas.text(below, look.gauge->end, theme.muted, Qt::AlignRight);
        return;
    }
    for (const LineSeries& trace : traces_) {
        drawGaps(canvas, trace);
    }
    drawNotes(canvas);
}

void LinesPlot::drawTrace(ChartCanvas& canvas, const LineSeries& trace) const {
    QPolygonF stretch;
    QPolygonF dots;
    for (std::size_t i = 0; i <= trace.x.size(); ++i) {
        if (i < trace.x.size() && std::isfinite(trace.y[i])) {
            (trace.stroke == Stroke::Dots ? dots : stretch) << pointOf(trace, i);
        } else if (const QPolygonF points = std::exchange(stretch, {});
                   !points.isEmpty() && !drawStretch(canvas, points, trace)) {
            dots << points.front();
        }
    }
    const qreal roomy =
        std::clamp(0.5 * area.width() / static_cast<qreal>(trace.x.size() + 1), 1.5, trace.style == -1 ? 4.0 : 3.0);
    const QColor colour = penOf(trace.style).color();
    canvas.dots(dots, trace.stroke == Stroke::Dots ? roomy : trace.stroke == Stroke::Faint ? 1 : 2, colour);
    if (look.gauge && !trace.x.empty() && std::isfinite(trace.y.back())) {
        canvas.shape(colour).drawEllipse(pointOf(trace, trace.x.size() - 1), 3, 3);
    }
}

/// Returns false for a stretch that is too short to show as a line.
bool LinesPlot::drawStretch(ChartCanvas& canvas, const QPolygonF& points, const LineSeries& trace) const {
    const bool isFaint = trace.stroke == Stroke::Faint;
    QPen pen = penOf(trace.style);
    pen.setJoinStyle(Qt::BevelJoin);
    const qreal width = points.back().x() - points.front().x();
    qreal travel = 0;
    for (qsizetype i = 1; i < points.size(); ++i) {
        travel += std::abs(points[i].y() - points[i - 1].y());
    }
    if (width < 2 && travel < 2) {
        return false;
    }
    // Stroking a dense zigzag takes seconds, and its dashes cannot be seen.
    const bool isJagged = points.size() > 100 && travel > 4 * width && !look.gauge;
    if (isJagged && width > 4 && static_cast<qreal>(points.size()) > 2.5 * width) {
        fillEnvelope(canvas.shape(withOpacity(pen.color(), isFaint ? 0.17F : 0.75F)), points, pen.widthF());
        return true;
    }
    if (look.gauge) {
        canvas.areaBelow(points, withOpacity(pen.color(), 0.14F));
    } else if (isFaint || isJagged) {
        // Up to one pixel of the screen, Qt has a much faster way to draw.
        const qreal pixel = 1 / std::max(canvas.painter.device()->devicePixelRatioF(), 1.0);
        pen = QPen(withOpacity(pen.color(), isFaint ? 0.3F : 1), isJagged ? pixel : 1, Qt::SolidLine, Qt::FlatCap);
    }
    canvas.line(points, pen);
    return true;
}

void LinesPlot::drawGaps(ChartCanvas& canvas, const LineSeries& trace) const {
    const qreal half = std::min(topStrip.height() / 2 - 1, 4.0);
    qreal previous = -area.width();
    for (std::size_t i = 0; i < trace.x.size(); ++i) {
        if (const QPointF at = pointOf(trace, i); !std::isfinite(trace.y[i]) && at.x() >= previous + 2 * half) {
            canvas.shape(penOf(trace.style).color())
                .drawPolygon(QPolygonF{{0, -half}, {half, half}, {-half, half}}.translated(at));
            previous = at.x();
        }
    }
}

/// Empty if it is out of sight.
QRectF LinesPlot::areaOfBand(const ChartBand& band) const {
    if (!(band.from <= x.high && band.to >= x.low)) {
        return {};
    }
    const qreal left = std::round(pixelX(std::max(band.from, x.low)));
    const qreal right = std::round(pixelX(std::min(band.to, x.high)));
    return {left, topStrip.bottom(), std::max(right - left, 2.0), area.bottom() - topStrip.bottom()};
}

/// Markers, levels and bands. All lines come before the labels, so that none strikes through one.
void LinesPlot::drawNotes(ChartCanvas& canvas) const {
    std::vector<Note> notes;
    const qreal top = topStrip.bottom() + 1;
    for (const ChartMarker& marker : lines.markers) {
        if (const qreal at = pixelX(marker.position); at >= area.left() && at <= area.right()) {
            canvas.rule({at, top}, {at, area.bottom()}, QPen(theme.bad, 1.2, Qt::DashLine, Qt::FlatCap));
            Note& note = notes.emplace_back(Note{toQt(marker.label), theme.bad});
            for (int row = 0; row < 4; ++row) {
                note.places.emplace_back(at - widthOfNote(note.label) - 2, top + row * line);
                note.places.emplace_back(at + 3, top + row * line);
            }
        }
    }
    for (const ChartMarker& level : lines.levels) {
        if (const qreal at = pixelOfValue(level.position);
            isOnAxis(level.position) && at >= top && at <= bottomStrip.top()) {
            canvas.rule({area.left(), at}, {area.right(), at}, QPen(theme.muted, 1, Qt::DashLine, Qt::FlatCap));
            Note& note = notes.emplace_back(Note{toQt(level.label), theme.muted});
            for (const qreal left : {area.right() - widthOfNote(note.label), area.left() + 3, area.center().x()}) {
                note.places.emplace_back(left, at - line - 1);
                note.places.emplace_back(left, at + 2);
            }
        }
    }
    for (const ChartBand& band : lines.bands) {
        if (const qreal width = widthOfNote(toQt(band.label)); areaOfBand(band).width() >= width) {
            const qreal left = areaOfBand(band).center().x() - width / 2;
            notes.push_back(
                {toQt(band.label), theme.warning, {{left, top}, {left, top + line}, {left, top + 2 * line}}});
        }
    }
    std::vector<QRectF> taken;
    for (const Note& note : notes) {
        drawNote(canvas, note, taken);
    }
}

/// Puts the label in the free place that hides the fewest points. A label without a free place appears only on hover.
void LinesPlot::drawNote(ChartCanvas& canvas, const Note& note, std::vector<QRectF>& taken) const {
    std::optional<QRectF> best;
    std::size_t fewest = SIZE_MAX;
    for (const QPointF& corner : note.places) {
        const QRectF place(corner, QSizeF(widthOfNote(note.label), line));
        const auto overlaps = [&](const QRectF& other) { return other.intersects(place.adjusted(0, 1, 0, -1)); };
        if (area.adjusted(-1, -2, 1, 0).contains(place) && std::ranges::none_of(taken, overlaps) &&
            pointsIn(place) < fewest) {
            best = place;
            fewest = pointsIn(place);
        }
    }
    if (best && !note.label.isEmpty()) {
        taken.push_back(*best);
        if (note.colour != theme.warning || fewest > 0) {
            canvas.shape(withOpacity(theme.surface, 0.85F)).drawRoundedRect(best->adjusted(0, 1, 0, -1), 3, 3);
        }
        canvas.text(*best, note.label, note.colour);
    }
}

std::size_t LinesPlot::pointsIn(const QRectF& place) const {
    std::size_t count = 0;
    for (const LineSeries& trace : traces_) {
        auto i =
            static_cast<std::size_t>(std::ranges::lower_bound(trace.x, positionAtX(place.left())) - trace.x.begin());
        for (; i < trace.x.size() && pixelX(trace.x[i]) <= place.right(); ++i) {
            count += trace.stroke != Stroke::Faint && place.contains(pointOf(trace, i)) ? 1 : 0;
        }
    }
    return count;
}

}  // namespace npuwb::ui
