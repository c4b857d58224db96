#include "ui/charts/lines.h"

#include <QPaintEngine>
#include <QPainter>

#include <cmath>

#include "ui/charts/canvas.h"
#include "ui/theme/text.h"

namespace npuwb::ui {
namespace {

using Stroke = LineSeries::Stroke;

QColor withOpacity(QColor colour, float opacity) {
    colour.setAlphaF(opacity);
    return colour;
}

/// Fills all that a line covers which swings within each pixel column.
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

class LinesPainter : public ChartCanvas {
public:
    LinesPainter(QPainter& painter, const ChartLook& look, const LinesLayout& layout)
        : ChartCanvas(painter, look, layout), layout_(layout) {}

    void paint(const Lines& lines) {
        paintGrid();
        paintLegend(lines);
        for (const ChartBand& band : lines.bands) {
            if (const auto area = areaOf(band)) {
                painter_.fillRect(*area, withOpacity(theme_.warning, 0.09F));
            }
        }
        for (const Stroke stroke : {Stroke::Faint, Stroke::Line, Stroke::Dots}) {
            for (const LineSeries& trace : layout_.traces) {
                if (trace.stroke == stroke) {
                    stroke == Stroke::Dots ? paintDots(trace) : paintLine(trace);
                }
            }
        }
        for (const LineSeries& trace : layout_.traces) {
            paintGaps(trace);
        }
        paintNotes(lines);
    }

private:
    void paintGrid() {
        const QPen grid(mixed(theme_.surface, theme_.border, 0.7F), 1);
        for (const ChartAxis::Tick& tick : layout_.x.ticks) {
            const qreal x = layout_.pixelX(tick.position);
            rule({x, plot_.top()}, {x, plot_.bottom()}, grid);
        }
        for (const ChartAxis::Tick& tick : layout_.y.ticks) {
            const qreal y = layout_.pixelY(tick.position);
            rule({plot_.left(), y}, {plot_.right(), y}, tick.label == "0" ? QPen(theme_.outline, 1) : grid);
        }
        paintStrip(layout_.topStrip, "NaN/Inf", theme_.tint(Tone::Bad), theme_.bad);
        paintStrip(layout_.bottomStrip, hasNegatives() ? "≤ 0" : "0", theme_.window, theme_.muted);
        rule(plot_.topLeft(), plot_.bottomLeft(), QPen(theme_.outline, 1));
        rule(plot_.bottomLeft(), plot_.bottomRight(), QPen(theme_.outline, 1));
        paintTicks();
    }

    bool hasNegatives() const {
        return std::ranges::any_of(layout_.traces, [](const LineSeries& trace) {
            return std::ranges::any_of(trace.y, [](double value) { return value < 0 && std::isfinite(value); });
        });
    }

    void paintStrip(const QRectF& strip, const QString& label, const QColor& fill, const QColor& colour) {
        if (!strip.isEmpty()) {
            painter_.fillRect(strip, fill);
            text({0, strip.center().y() - line_ / 2, plot_.left() - 8, line_}, label, colour, Qt::AlignRight);
        }
    }

    void paintLegend(const Lines& lines) {
        auto entry = layout_.legend.begin();
        for (const LineSeries& series : lines.series) {
            if (entry == layout_.legend.end() || !isInLegend(series)) {
                continue;
            }
            const QPointF start(entry->left(), entry->center().y());
            if (series.stroke == Stroke::Dots) {
                paintDot(start + QPointF(0.8 * line_, 0), 3, series.style);
            } else {
                painter_.setPen(seriesPen(look_, series.style));
                painter_.drawLine(start, start + QPointF(1.2 * line_, 0));
            }
            text(entry->adjusted(1.5 * line_, 0, 0, 0), toQt(series.name), theme_.text, Qt::AlignLeft);
            ++entry;
        }
    }

    QPointF pointOf(const LineSeries& trace, std::size_t index) const {
        return {layout_.pixelX(trace.x[index]), layout_.pixelOfValue(trace.y[index])};
    }

    void paintDot(const QPointF& centre, qreal radius, int style) {
        painter_.setPen(Qt::NoPen);
        painter_.setBrush(seriesPen(look_, style).color());
        painter_.drawEllipse(centre, radius, radius);
    }

    void paintDots(const LineSeries& trace) {
        const qreal radius = std::clamp(0.5 * plot_.width() / static_cast<qreal>(trace.x.size() + 1), 1.5,
                                        trace.style == -1 ? 4.0 : 3.0);
        for (std::size_t i = 0; i < trace.x.size(); ++i) {
            if (std::isfinite(trace.y[i])) {
                paintDot(pointOf(trace, i), radius, trace.style);
            }
        }
    }

    void paintLine(const LineSeries& trace) {
        QPolygonF stretch;
        for (std::size_t i = 0; i <= trace.x.size(); ++i) {
            if (i < trace.x.size() && std::isfinite(trace.y[i])) {
                stretch << pointOf(trace, i);
            } else if (!stretch.isEmpty()) {
                paintStretch(std::exchange(stretch, {}), trace);
            }
        }
    }

    void paintStretch(const QPolygonF& points, const LineSeries& trace) {
        const bool isFaint = trace.stroke == Stroke::Faint;
        QPen pen = seriesPen(look_, trace.style);
        pen.setJoinStyle(Qt::BevelJoin);
        const qreal width = points.back().x() - points.front().x();
        qreal travel = 0;
        for (qsizetype i = 1; i < points.size(); ++i) {
            travel += std::abs(points[i].y() - points[i - 1].y());
        }
        // Stroking a dense zigzag takes seconds, and its dashes cannot be seen.
        const bool isJagged = points.size() > 100 && travel > 4 * width;
        if (points.size() == 1 || (width < 2 && travel < 2)) {
            paintDot(points.front(), isFaint ? 1 : 2, trace.style);
        } else if (isJagged && width > 4 && static_cast<qreal>(points.size()) > 2.5 * width) {
            painter_.setPen(Qt::NoPen);
            painter_.setBrush(withOpacity(pen.color(), isFaint ? 0.17F : 0.75F));
            fillEnvelope(painter_, points, pen.widthF());
        } else {
            if (isFaint || isJagged) {
                // Up to one pixel of the screen, Qt has a much faster way to draw.
                const qreal pixel = 1 / std::max(painter_.device()->devicePixelRatioF(), 1.0);
                pen = QPen(withOpacity(pen.color(), isFaint ? 0.3F : 1), isJagged ? pixel : 1, Qt::SolidLine,
                           Qt::FlatCap, Qt::BevelJoin);
            }
            painter_.setPen(pen);
            painter_.drawPolyline(points);
        }
    }

    void paintGaps(const LineSeries& trace) {
        const qreal size = std::min(layout_.topStrip.height() / 2 - 1, 4.0);
        qreal previous = -plot_.width();
        painter_.setPen(Qt::NoPen);
        painter_.setBrush(seriesPen(look_, trace.style).color());
        for (std::size_t i = 0; i < trace.x.size(); ++i) {
            if (std::isfinite(trace.y[i])) {
                continue;
            }
            if (const QPointF at = pointOf(trace, i); at.x() >= previous + 2 * size) {
                painter_.drawPolygon(
                    QPolygonF{at + QPointF(0, -size), at + QPointF(size, size), at + QPointF(-size, size)});
                previous = at.x();
            }
        }
    }

    std::optional<QRectF> areaOf(const ChartBand& band) const {
        if (!(band.from <= layout_.x.high && band.to >= layout_.x.low)) {
            return std::nullopt;
        }
        const qreal left = std::round(layout_.pixelX(std::max(band.from, layout_.x.low)));
        const qreal right = std::round(layout_.pixelX(std::min(band.to, layout_.x.high)));
        return QRectF(left, layout_.topStrip.bottom(), std::max(right - left, 2.0),
                      plot_.bottom() - layout_.topStrip.bottom());
    }

    struct Note {
        QString label;
        QColor colour;
        /// The top left corners that it may take, best first.
        std::vector<QPointF> places;
    };

    qreal widthOf(const QString& label) const {
        return std::min(metrics_.horizontalAdvance(label) + 6, plot_.width() * 0.48);
    }

    /// Markers, levels and bands. All lines come before the labels, so that none strikes through one.
    void paintNotes(const Lines& lines) {
        std::vector<Note> notes;
        const qreal top = layout_.topStrip.bottom() + 1;
        for (const ChartMarker& marker : lines.markers) {
            if (const qreal x = layout_.pixelX(marker.position); x >= plot_.left() && x <= plot_.right()) {
                rule({x, top}, {x, plot_.bottom()}, QPen(theme_.bad, 1.2, Qt::DashLine, Qt::FlatCap));
                Note& note = notes.emplace_back(Note{toQt(marker.label), theme_.bad});
                for (int row = 0; row < 4; ++row) {
                    note.places.emplace_back(x - widthOf(note.label) - 2, top + row * line_);
                    note.places.emplace_back(x + 3, top + row * line_);
                }
            }
        }
        for (const ChartMarker& level : lines.levels) {
            const qreal y = layout_.pixelOfValue(level.position);
            if (layout_.isOnAxis(level.position) && y >= top && y <= layout_.bottomStrip.top()) {
                rule({plot_.left(), y}, {plot_.right(), y}, QPen(theme_.muted, 1, Qt::DashLine, Qt::FlatCap));
                Note& note = notes.emplace_back(Note{toQt(level.label), theme_.muted});
                for (const qreal x : {plot_.right() - widthOf(note.label), plot_.left() + 3, plot_.center().x()}) {
                    note.places.emplace_back(x, y - line_ - 1);
                    note.places.emplace_back(x, y + 2);
                }
            }
        }
        for (const ChartBand& band : lines.bands) {
            if (const auto area = areaOf(band); area && area->width() >= widthOf(toQt(band.label))) {
                const qreal x = area->center().x() - widthOf(toQt(band.label)) / 2;
                notes.push_back({toQt(band.label), theme_.warning, {{x, top}, {x, top + line_}, {x, top + 2 * line_}}});
            }
        }
        for (const Note& note : notes) {
            paintNote(note);
        }
    }

    /// Takes the free place that hides the fewest points. Hovering tells a label that finds none.
    void paintNote(const Note& note) {
        std::optional<QRectF> best;
        std::size_t fewest = 0;
        for (const QPointF& place : note.places) {
            const QRectF area(place, QSizeF(widthOf(note.label), line_));
            if (!plot_.adjusted(-1, -2, 1, 0).contains(area) || std::ranges::any_of(labels_, [&](const QRectF& other) {
                    return other.intersects(area.adjusted(0, 1, 0, -1));
                })) {
                continue;
            }
            if (const std::size_t hidden = pointsIn(area); !best || hidden < fewest) {
                best = area;
                fewest = hidden;
            }
        }
        if (best && !note.label.isEmpty()) {
            labels_.push_back(*best);
            if (note.colour != theme_.warning || fewest > 0) {
                painter_.setPen(Qt::NoPen);
                painter_.setBrush(withOpacity(theme_.surface, 0.85F));
                painter_.drawRoundedRect(best->adjusted(0, 1, 0, -1), 3, 3);
            }
            text(*best, note.label, note.colour);
        }
    }

    std::size_t pointsIn(const QRectF& area) const {
        std::size_t count = 0;
        for (const LineSeries& trace : layout_.traces) {
            const auto first = std::ranges::lower_bound(trace.x, layout_.positionAtX(area.left())) - trace.x.begin();
            const double last = layout_.positionAtX(area.right());
            for (auto i = static_cast<std::size_t>(first); i < trace.x.size() && trace.x[i] <= last; ++i) {
                count += trace.stroke != Stroke::Faint && area.contains(pointOf(trace, i)) ? 1 : 0;
            }
        }
        return count;
    }

    const LinesLayout& layout_;
    std::vector<QRectF> labels_;
};

}  // namespace

void paintLines(QPainter& painter, const ChartData& data, const ChartLook& look, const LinesLayout& layout) {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    LinesPainter lines(painter, look, layout);
    lines.paintTitles(data);
    lines.paint(*data.lines);
    painter.restore();
}

}  // namespace npuwb::ui
