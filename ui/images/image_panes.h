#pragma once

#include <QImage>
#include <QWidget>

#include <memory>

#include "core/accuracy/images/image_frame.h"
#include "core/report/chart_data.h"

namespace npuwb::ui {

struct ShadedFrame {
    ImageFrame frame;
    std::vector<ChartData> pictures;
};

using ShadedPointer = std::shared_ptr<const ShadedFrame>;

/// The pictures of one sample side by side, with a shared zoom and pointer. It does not read data itself: it reports
/// which grids it needs, and stretches the grids that it has until the needed ones arrive.
class ImagePanes : public QWidget {
    Q_OBJECT

public:
    ImagePanes();

    /// `detail` covers what is in view of an image that `whole` has shrunk. It may be null.
    void showFrames(ShadedPointer whole, ShadedPointer detail);
    void showNotice(const QString& text);
    const QString& notice() const { return notice_; }
    /// Fades the pictures while they are not those that were asked for.
    void setStale(bool isStale);
    /// The zoom stays if the size does.
    void setImageSize(const ImageLayout& layout, double aspect, int panes);
    /// Pans to it, if it is out of view.
    void setMark(const std::optional<ImagePlace>& place);

    const ShadedPointer& whole() const { return whole_; }
    const ShadedPointer& detail() const { return detail_; }
    ImageGrid wholeGrid() const;
    ImageGrid visibleGrid() const;

    double zoom() const { return zoom_; }
    /// Around the mark, or else the middle.
    void zoomBy(double factor);
    void showAll();
    /// By a share of a pane.
    void pan(const QPointF& share);

    QPointF positionOf(std::size_t row, std::size_t column, int pane) const;
    /// The finest frame under the pointer, and the cell there.
    std::optional<std::pair<const ImageFrame*, std::size_t>> hoveredCell() const;

Q_SIGNALS:
    /// The grids that it needs may have changed.
    void viewChanged();
    void hoverChanged();
    void pixelClicked(std::size_t row, std::size_t column);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    QFont smallFont() const;
    /// The most that a picture may cover, and what it does cover.
    QRectF roomOf(int pane) const;
    QRectF areaOf(int pane) const;
    /// The size of a pixel of the image on the screen.
    QSizeF scaleAt(double zoom) const;
    /// In pixels of the image.
    QRectF visiblePart() const;
    QTransform toScreen(int pane) const;
    std::optional<QPointF> pixelAt(const QPointF& position) const;
    void zoomAround(const QPointF& pixel, double factor);
    void moveTo(const QPointF& centre);
    void paintFrame(QPainter& painter, const ShadedFrame& shaded, int pane) const;
    void paintPane(QPainter& painter, int pane) const;

    ShadedPointer whole_;
    ShadedPointer detail_;
    QString notice_;
    bool isStale_ = false;
    ImageLayout layout_;
    double aspect_ = 0;
    int panes_ = 3;
    double zoom_ = 1;
    QPointF centre_;
    std::optional<ImagePlace> mark_;
    std::optional<QPointF> pointer_;
    /// Where the button went down, and the centre at that time.
    std::optional<std::pair<QPointF, QPointF>> grip_;
    bool isDragging_ = false;
};

}  // namespace npuwb::ui
