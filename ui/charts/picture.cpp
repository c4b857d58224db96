#include "ui/charts/picture.h"

#include <QPaintEngine>

#include <cmath>
#include <span>

#include "core/base/strings.h"
#include "core/report/picture_shades.h"
#include "ui/charts/canvas.h"
#include "ui/theme/text.h"

namespace npuwb::ui {
namespace {

using Colouring = Picture::Colouring;

/// Magenta is in no scale and no class.
constexpr QRgb nonFiniteColour = 0xFFFF00FF;

/// Errors within the limit are blue and close to the background. Faults are warm, and far from it also in grey print.
QColor errorColour(int shade, const Theme& theme) {
    const bool isLight = theme.surface.lightness() > 128;
    if (shade == 0) {
        return theme.window;
    }
    if (shade < firstFaultShade) {
        return mixed(isLight ? 0xE3ECF8 : 0x1B273A, isLight ? 0x7FA8DA : 0x3A68A8,
                     static_cast<float>(shade) / firstFaultShade);
    }
    return mixed(isLight ? 0xF26A00 : 0xFF6A2B, isLight ? 0x7A0010 : 0xFFF07A,
                 static_cast<float>(shade - firstFaultShade) / (lastShade - firstFaultShade));
}

/// Steps of the golden ratio keep neighbouring classes far apart.
QColor classColour(int shade) {
    const auto hue = static_cast<float>(0.75 * std::fmod(0.15 + shade * 0.618034, 1.0));
    return shade == 0 ? QColor(0x39414E)
                      : QColor::fromHsvF(hue, shade % 2 == 0 ? 0.5F : 0.75F, shade % 3 == 0 ? 0.7F : 0.95F);
}

class PicturePlot : public Plot {
public:
    PicturePlot(const ChartData& chart, const ChartLook& chartLook, const QSizeF& chartSize, QString stamp)
        : Plot(chart, chartLook, chartSize), stamp_(std::move(stamp)) {
        const QSizeF room(size.width() - 14, size.height() - (stamp_.isEmpty() ? 3.9 : 4.9) * line);
        const QSizeF fitted = fittedSize(picture_.aspect, room.expandedTo({line, line}));
        place_ = QRectF(4, std::ceil(1.2 * line), fitted.width(), fitted.height()).toRect();
        area = {place_.topLeft(), QSizeF(std::max(room.width(), line), place_.height())};
    }

private:
    void draw(ChartCanvas& canvas) const override {
        const QSizeF cell(place_.width() / static_cast<qreal>(picture_.columns),
                          place_.height() / static_cast<qreal>(picture_.rows));
        QImage image = colouredPicture(picture_, theme, cell);
        if (canvas.painter.paintEngine()->type() != QPaintEngine::Raster) {
            // Viewers blur the cells of a small image, and the default JPEG would blur a thin stripe.
            constexpr int sharpSide = 512;
            image = image.scaled(image.width() * (1 + sharpSide / image.width()),
                                 image.height() * (1 + sharpSide / image.height()));
            canvas.painter.setRenderHint(QPainter::LosslessImageRendering);
        }
        canvas.painter.drawImage(place_, image);
        canvas.painter.setPen(theme.outline);
        canvas.painter.setBrush(Qt::NoBrush);
        canvas.painter.drawRect(place_.adjusted(-1.5, -1.5, 1.5, 1.5));
        if (picture_.markedCell) {
            const std::size_t row = *picture_.markedCell / picture_.columns;
            const QPointF corner(static_cast<qreal>(*picture_.markedCell % picture_.columns) * cell.width(),
                                 static_cast<qreal>(row) * cell.height());
            drawRing(canvas.painter, {place_.topLeft() + corner, cell}, theme.text, theme);
        }
        const qreal width =
            std::clamp(place_.width(), std::min(12 * line, area.width()), std::max(place_.width(), area.width()));
        drawPictureKey(canvas.painter, {area.left(), area.bottom() + 0.35 * line, width, line}, picture_,
                       hasNonFiniteCells(picture_), theme);
        canvas.text({area.left(), area.bottom() + 2.45 * line, area.width(), line}, stamp_, theme.warning,
                    Qt::AlignLeft);
    }

    const Picture& picture_ = *data.picture;
    QString stamp_;
    QRectF place_;
};

}  // namespace

QColor shadeColour(Picture::Colouring colouring, int shade, const Theme& theme) {
    if (shade == nonFiniteShade) {
        return nonFiniteColour;
    }
    if (colouring == Colouring::Grey || colouring == Colouring::Rgb) {
        return {shade, shade, shade};
    }
    return colouring == Colouring::Classes ? classColour(shade) : errorColour(shade, theme);
}

QImage colouredPicture(const Picture& picture, const Theme& theme, const QSizeF& cellSize) {
    const auto reachFor = [](qreal side) {
        constexpr qreal visibleSide = 2.5;
        return static_cast<std::size_t>(std::clamp(std::ceil((visibleSide / side - 1) / 2), 0.0, 16.0));
    };
    const std::vector<std::uint8_t> shades =
        withFaultsWidened(picture, reachFor(cellSize.width()), reachFor(cellSize.height()));
    std::array<QRgb, nonFiniteShade + 1> colours{};
    for (int shade = 0; QRgb & colour : colours) {
        colour = shadeColour(picture.colouring, shade++, theme).rgb();
    }
    QImage image(static_cast<int>(picture.columns), static_cast<int>(picture.rows), QImage::Format_RGB32);
    const std::size_t step = shadesPerCell(picture);
    const std::uint8_t* shade = shades.data();
    for (QRgb& pixel : std::span(reinterpret_cast<QRgb*>(image.bits()), picture.columns * picture.rows)) {
        pixel = step == 3 && shade[0] != nonFiniteShade ? qRgb(shade[0], shade[1], shade[2]) : colours[shade[0]];
        shade += step;
    }
    return image;
}

QSizeF fittedSize(double aspect, const QSizeF& room) {
    return aspect > 0 ? QSizeF(aspect, 1).scaled(room, Qt::KeepAspectRatio).expandedTo({1, 1}) : room;
}

void drawRing(QPainter& painter, const QRectF& cell, const QColor& colour, const Theme& theme) {
    const qreal across = std::max(4.0, 8 - cell.width() / 2);
    const qreal down = std::max(4.0, 8 - cell.height() / 2);
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setBrush(Qt::NoBrush);
    for (const QPen& pen : {QPen(theme.surface, 3), QPen(colour, 1.4)}) {
        painter.setPen(pen);
        painter.drawRoundedRect(cell.adjusted(-across, -down, across, down), 8, 8);
    }
    painter.restore();
}

void drawPictureKey(QPainter& painter, QRectF area, const Picture& picture, bool namesNonFinite, const Theme& theme) {
    const QFontMetricsF metrics(painter.font());
    const qreal side = std::round(0.6 * metrics.height());
    const auto fill = [&](qreal left, qreal width, int shade) {
        painter.fillRect(QRectF(left, std::round(area.center().y() - side / 2), width, side),
                         shadeColour(picture.colouring, shade, theme));
    };
    const auto write = [&](const QString& text, qreal gap) {
        painter.setPen(theme.muted);
        painter.drawText(area, Qt::AlignVCenter | Qt::TextSingleLine, text);
        area.setLeft(area.left() + metrics.horizontalAdvance(text) + gap);
    };
    std::vector<PictureLabel> labels = picture.labels;
    if (namesNonFinite) {
        labels.insert(labels.begin(), {nonFiniteShade, msg("NaN/Inf")});
    }
    for (const PictureLabel& label : labels) {
        if (side + 3 + metrics.horizontalAdvance(toQt(label.name) + "…") > area.width()) {
            return write("…", 0);
        }
        fill(area.left(), side, label.shade);
        area.setLeft(area.left() + side + 3);
        write(toQt(label.name), 8);
    }
    if (picture.colouring == Colouring::Classes || picture.colouring == Colouring::Changes) {
        return;
    }
    const bool isErrors = picture.colouring == Colouring::Errors;
    const NumberStyle style = isErrors ? NumberStyle::Setting : NumberStyle::General;
    const QString low = toQt(formatNumber(picture.low, style));
    const QString high = toQt(formatNumber(picture.high, style));
    const QString limit = isErrors && picture.high > 1 ? "1" : "";
    const qreal bars = limit.isEmpty() ? 1 : 2;
    const qreal length = (area.width() - metrics.horizontalAdvance(low + limit + high)) / bars - 7;
    const auto bar = [&](int first, int last) {
        for (int shade = first; shade <= last; shade += 2) {
            const qreal done = length * (shade - first) / (last + 1 - first);
            // Each step covers the rest of the bar, so that PDF viewers leave no seams.
            fill(area.left() + done, length - done, shade);
        }
        area.setLeft(area.left() + length + 3);
    };
    if (length < side) {
        return;
    }
    write(low, 3);
    bar(1, isErrors ? firstFaultShade - 1 : lastShade);
    if (!limit.isEmpty()) {
        write(limit, 3);
        bar(firstFaultShade, lastShade);
    }
    write(high, 0);
}

bool hasNonFiniteCells(const Picture& picture) {
    return isAmong(nonFiniteShade, picture.shades);
}

std::unique_ptr<Plot> makePicturePlot(const ChartData& data, const ChartLook& look, const QSizeF& size) {
    // The caption needs its whole line, so the stamp gets another.
    ChartLook unstamped = look;
    unstamped.stamp.clear();
    return std::make_unique<PicturePlot>(data, unstamped, size, look.stamp);
}

}  // namespace npuwb::ui
