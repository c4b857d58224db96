#include "ui/images/image_panes.h"

#include <QApplication>
#include <QMouseEvent>
#include <QPainter>

#include <utility>

#include "ui/charts/picture.h"
#include "ui/theme/elision.h"
#include "ui/theme/text.h"

namespace npuwb::ui {
namespace {

constexpr qreal paneGap = 12;
/// On the screen, at the closest zoom.
constexpr qreal largestPixel = 48;

QRectF pixelsOf(const ImageGrid& grid) {
    return {static_cast<qreal>(grid.left), static_cast<qreal>(grid.top), static_cast<qreal>(grid.width),
            static_cast<qreal>(grid.height)};
}

QRectF pixelBox(std::size_t row, std::size_t column) {
    return pixelsOf({column, row});
}

std::size_t wholePart(qreal value) {
    return static_cast<std::size_t>(std::max(value, 0.0));
}

}  // namespace

ImagePanes::ImagePanes() {
    setObjectName("imagePanes");
    setAccessibleName(say("Images"));
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setMinimumHeight(fontMetrics().height() * 5);
}

void ImagePanes::showFrames(ShadedPointer whole, ShadedPointer detail) {
    whole_ = std::move(whole);
    detail_ = std::move(detail);
    notice_.clear();
    setStale(false);
}

void ImagePanes::showNotice(const QString& text) {
    showFrames(nullptr, nullptr);
    notice_ = text;
}

void ImagePanes::setStale(bool isStale) {
    isStale_ = isStale;
    update();
}

void ImagePanes::setImageSize(const ImageLayout& layout, double aspect, int panes) {
    const bool isResized = layout.width != layout_.width || layout.height != layout_.height;
    if (isResized || panes != panes_) {
        zoom_ = 1;
        showFrames(nullptr, nullptr);
    }
    layout_ = layout;
    aspect_ = aspect;
    panes_ = panes;
}

void ImagePanes::setMark(const std::optional<ImagePlace>& place) {
    mark_ = place;
    if (mark_ && !visiblePart().contains(pixelBox(mark_->row, mark_->column).center())) {
        centre_ = pixelBox(mark_->row, mark_->column).center();
    }
    update();
}

QFont ImagePanes::smallFont() const {
    QFont small = font();
    small.setPixelSize(qRound(fontInfo().pixelSize() * 0.88));
    return small;
}

QRectF ImagePanes::roomOf(int pane) const {
    const qreal margin = QFontMetrics(smallFont()).height() + 4;
    const qreal each = std::floor(width() / static_cast<qreal>(panes_));
    return {pane * each + paneGap / 2, margin, std::max(each - paneGap, 1.0), std::max(height() - 2 * margin, 1.0)};
}

QSizeF ImagePanes::scaleAt(double zoom) const {
    const QSizeF fitted = fittedSize(aspect_, roomOf(0).size());
    const auto scaleFor = [zoom](qreal length, std::size_t pixels) {
        const qreal whole = length / static_cast<qreal>(pixels);
        return std::min(whole * zoom, std::max(whole, largestPixel));
    };
    return {scaleFor(fitted.width(), layout_.width), scaleFor(fitted.height(), layout_.height)};
}

QRectF ImagePanes::visiblePart() const {
    const QSizeF scale = scaleAt(zoom_);
    const auto along = [](qreal centre, qreal room, std::size_t pixels) {
        const auto all = static_cast<qreal>(pixels);
        const qreal length = std::min(room, all);
        return std::pair(std::clamp(centre - length / 2, 0.0, all - length), length);
    };
    const auto [left, across] = along(centre_.x(), roomOf(0).width() / scale.width(), layout_.width);
    const auto [top, down] = along(centre_.y(), roomOf(0).height() / scale.height(), layout_.height);
    return {left, top, across, down};
}

QRectF ImagePanes::areaOf(int pane) const {
    const QRectF room = roomOf(pane);
    const QSizeF scale = scaleAt(zoom_);
    const QSizeF size(visiblePart().width() * scale.width(), visiblePart().height() * scale.height());
    return {
        QPointF(std::round(room.center().x() - size.width() / 2), std::round(room.center().y() - size.height() / 2)),
        size};
}

QTransform ImagePanes::toScreen(int pane) const {
    const QSizeF scale = scaleAt(zoom_);
    return QTransform::fromTranslate(areaOf(pane).left(), areaOf(pane).top())
        .scale(scale.width(), scale.height())
        .translate(-visiblePart().left(), -visiblePart().top());
}

ImageGrid ImagePanes::wholeGrid() const {
    const QSizeF size = fittedSize(aspect_, roomOf(0).size()) * devicePixelRatioF();
    return wholeImage(layout_, wholePart(size.width()), wholePart(size.height()));
}

ImageGrid ImagePanes::visibleGrid() const {
    const QRectF part = visiblePart();
    ImageGrid grid{wholePart(part.left()), wholePart(part.top())};
    grid.width = std::min(wholePart(std::ceil(part.right())), layout_.width) - grid.left;
    grid.height = std::min(wholePart(std::ceil(part.bottom())), layout_.height) - grid.top;
    const QSizeF size = toScreen(0).mapRect(pixelsOf(grid)).size() * devicePixelRatioF();
    return grid.within(wholePart(size.width()), wholePart(size.height()));
}

QPointF ImagePanes::positionOf(std::size_t row, std::size_t column, int pane) const {
    return toScreen(pane).map(pixelBox(row, column).center());
}

std::optional<QPointF> ImagePanes::pixelAt(const QPointF& position) const {
    for (int pane = 0; pane < panes_; ++pane) {
        // The margin keeps a stripe at the very edge within reach.
        if (const QRectF area = areaOf(pane); area.adjusted(-3, -3, 3, 3).contains(position)) {
            const QRectF part = visiblePart();
            const auto inside = [](qreal offset, qreal length) { return std::clamp(offset / length, 0.0, 1 - 1e-9); };
            return part.topLeft() + QPointF(inside(position.x() - area.left(), area.width()) * part.width(),
                                            inside(position.y() - area.top(), area.height()) * part.height());
        }
    }
    return std::nullopt;
}

std::optional<std::pair<const ImageFrame*, std::size_t>> ImagePanes::hoveredCell() const {
    const std::optional<QPointF> pixel = pointer_ ? pixelAt(*pointer_) : std::nullopt;
    for (const ShadedPointer& shaded : {detail_, whole_}) {
        if (pixel && shaded) {
            if (const auto cell = shaded->frame.grid.cellAt(wholePart(pixel->y()), wholePart(pixel->x()))) {
                return std::pair(&shaded->frame, *cell);
            }
        }
    }
    return std::nullopt;
}

void ImagePanes::moveTo(const QPointF& centre) {
    centre_ = centre;
    centre_ = visiblePart().center();
    update();
    Q_EMIT viewChanged();
}

void ImagePanes::zoomAround(const QPointF& pixel, double factor) {
    const QSizeF before = scaleAt(zoom_);
    const QPointF offset = visiblePart().center() - pixel;
    const double closest = largestPixel / std::min(scaleAt(1).width(), scaleAt(1).height());
    zoom_ = std::clamp(zoom_ * factor, 1.0, std::max(closest, 1.0));
    const QSizeF after = scaleAt(zoom_);
    moveTo(pixel + QPointF(offset.x() * before.width() / after.width(), offset.y() * before.height() / after.height()));
}

void ImagePanes::zoomBy(double factor) {
    const bool seesMark = mark_ && visiblePart().intersects(pixelBox(mark_->row, mark_->column));
    centre_ = seesMark ? pixelBox(mark_->row, mark_->column).center() : visiblePart().center();
    const QPointF wanted = centre_;
    zoomAround(wanted, factor);
    moveTo(wanted);
}

void ImagePanes::showAll() {
    zoomAround({}, 0);
}

void ImagePanes::pan(const QPointF& share) {
    const QRectF part = visiblePart();
    moveTo(part.center() + QPointF(share.x() * part.width(), share.y() * part.height()));
}

void ImagePanes::paintFrame(QPainter& painter, const ShadedFrame& shaded, int pane) const {
    const Picture& picture = *shaded.pictures.at(static_cast<std::size_t>(pane)).picture;
    const QRectF place = toScreen(pane).mapRect(pixelsOf(shaded.frame.grid));
    const QSizeF cell(place.width() / static_cast<qreal>(picture.columns),
                      place.height() / static_cast<qreal>(picture.rows));
    const QImage image = colouredPicture(picture, currentTheme(), cell);
    const QTransform cells = QTransform::fromTranslate(place.left(), place.top()).scale(cell.width(), cell.height());
    // Qt loses precision on a target far larger than the screen.
    const QRect seen = cells.inverted().mapRect(areaOf(pane) & place).toAlignedRect() & image.rect();
    if (!seen.isEmpty()) {
        painter.drawImage(cells.mapRect(QRectF(seen)), image, seen);
    }
}

void ImagePanes::paintPane(QPainter& painter, int pane) const {
    const Theme& theme = currentTheme();
    const ChartData& chart = whole_->pictures.at(static_cast<std::size_t>(pane));
    const QRectF area = areaOf(pane);
    painter.save();
    painter.setClipRect(area);
    paintFrame(painter, *whole_, pane);
    if (detail_) {
        paintFrame(painter, *detail_, pane);
    }
    painter.restore();
    painter.setPen(theme.outline);
    painter.drawRect(area.toRect().adjusted(-2, -2, 1, 1));

    const auto ring = [&](std::size_t row, std::size_t column, const QColor& colour) {
        if (const QRectF box = pixelBox(row, column); visiblePart().intersects(box)) {
            drawRing(painter, toScreen(pane).mapRect(box) & area, colour, theme);
        }
    };
    const auto ringCell = [&](const ImageFrame& frame, std::size_t cell, const QColor& colour) {
        ring(frame.cells[cell].index / layout_.width, frame.cells[cell].index % layout_.width, colour);
    };
    if (chart.picture->markedCell) {
        ringCell(whole_->frame, *chart.picture->markedCell, theme.text);
    }
    if (mark_) {
        ring(mark_->row, mark_->column, theme.accent);
    }
    if (const auto hovered = hoveredCell()) {
        ringCell(*hovered->first, hovered->second, theme.muted);
    }

    const qreal line = painter.fontMetrics().height();
    const QRectF room = roomOf(pane);
    painter.setPen(theme.text);
    painter.drawText(QRectF(room.left(), area.top() - line - 3, room.width(), line),
                     Qt::AlignCenter | Qt::TextSingleLine,
                     elided(painter.fontMetrics(), toQt(chart.title), Qt::ElideRight, qRound(room.width())));
    // The two sides share their scale, and so their key.
    const bool isShared = pane == 0 && panes_ > 1;
    const auto hasNonFinite = [](const ChartData& each) { return hasNonFiniteCells(*each.picture); };
    const bool namesNonFinite = pane == 0 && std::ranges::any_of(whole_->pictures, hasNonFinite);
    if (pane != 1) {
        const qreal spare = std::clamp((12 * line - area.width()) / 2, 0.0, std::max(area.left() - room.left(), 0.0));
        const qreal right = areaOf(isShared ? 1 : pane).right() + spare;
        drawPictureKey(painter,
                       {QPointF(area.left() - spare, area.bottom() + 4), QPointF(right, area.bottom() + 4 + line)},
                       *chart.picture, namesNonFinite, theme);
    }
}

void ImagePanes::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    if (!whole_) {
        painter.setPen(currentTheme().muted);
        painter.drawText(rect().adjusted(16, 0, -16, 0), Qt::AlignCenter | Qt::TextWordWrap, notice_);
        return;
    }
    painter.setFont(smallFont());
    painter.setOpacity(isStale_ ? 0.3 : 1);
    for (int pane = 0; pane < panes_; ++pane) {
        paintPane(painter, pane);
    }
}

void ImagePanes::resizeEvent(QResizeEvent* /*event*/) {
    Q_EMIT viewChanged();
}

void ImagePanes::wheelEvent(QWheelEvent* event) {
    zoomAround(pixelAt(event->position()).value_or(visiblePart().center()), std::exp2(event->angleDelta().y() / 240.0));
}

void ImagePanes::mousePressEvent(QMouseEvent* event) {
    if (event->button() == Qt::LeftButton) {
        grip_ = {event->position(), visiblePart().center()};
    }
}

void ImagePanes::mouseMoveEvent(QMouseEvent* event) {
    pointer_ = event->position();
    if (grip_ && event->buttons().testFlag(Qt::LeftButton)) {
        const QPointF moved = event->position() - grip_->first;
        isDragging_ = isDragging_ || moved.manhattanLength() >= QApplication::startDragDistance();
        if (isDragging_) {
            moveTo(grip_->second - QPointF(moved.x() / scaleAt(zoom_).width(), moved.y() / scaleAt(zoom_).height()));
        }
    }
    setCursor(isDragging_ ? Qt::ClosedHandCursor : hoveredCell() ? Qt::CrossCursor : Qt::ArrowCursor);
    update();
    Q_EMIT hoverChanged();
}

void ImagePanes::mouseReleaseEvent(QMouseEvent* event) {
    pointer_ = event->position();
    const bool isClick = !std::exchange(isDragging_, false) && grip_;
    grip_.reset();
    if (const auto hovered = hoveredCell(); hovered && isClick) {
        const std::size_t pixel = hovered->first->cells[hovered->second].index;
        Q_EMIT pixelClicked(pixel / layout_.width, pixel % layout_.width);
    }
}

void ImagePanes::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
    showAll();
}

void ImagePanes::leaveEvent(QEvent* /*event*/) {
    pointer_.reset();
    update();
    Q_EMIT hoverChanged();
}

}  // namespace npuwb::ui
