#include "ui/charts/view.h"

#include <QAction>
#include <QBuffer>
#include <QMouseEvent>
#include <QPainter>
#include <QPdfWriter>
#include <QSvgGenerator>
#include <QToolTip>

#include <utility>

#include "core/io/files.h"
#include "ui/charts/probe.h"
#include "ui/theme/text.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/error_host.h"

namespace npuwb::ui {

ChartView::ChartView() : probe_(new ChartProbe(*this)) {
    setMouseTracking(true);
    setFocusPolicy(Qt::TabFocus);
    setMinimumHeight(fontMetrics().height() * 6);
    setContextMenuPolicy(Qt::ActionsContextMenu);
    addAction(makeAction(this, "exportChart", say("Export chart…"), [this] { askAndSave(); }));
}

void ChartView::setCharts(std::vector<ChartData> charts) {
    charts_ = std::move(charts);
    hovered_ = marked_ = std::nullopt;
    look_.largestCount = 0;
    for (const ChartData& chart : charts_) {
        look_.largestCount = std::max(look_.largestCount, chart.histogram ? largestCountOf(*chart.histogram) : 0);
    }
    updateGeometry();
    redraw();
}

void ChartView::setXRange(std::optional<XRange> range) {
    if (range && !(range->first < range->second)) {
        range.reset();
    }
    if (std::exchange(look_.xRange, range) != range) {
        redraw();
        Q_EMIT xRangeChanged(range);
    }
}

void ChartView::linkX(ChartView& other) {
    connect(this, &ChartView::xRangeChanged, &other, &ChartView::setXRange);
    connect(&other, &ChartView::xRangeChanged, this, &ChartView::setXRange);
    other.setXRange(xRange());
}

void ChartView::setMarkedX(std::optional<double> x) {
    markedX_ = x;
    update();
}

QPointF ChartView::positionOfX(double x, std::size_t chart) const {
    return probe_->positionOfX(x, chart);
}

QString ChartView::describeAt(const QPointF& point) const {
    const auto address = partAt(point);
    return address ? describe(*address) : probe_->describeAt(point);
}

void ChartView::setEmphasis(std::optional<int> style) {
    look_.emphasis = style;
    redraw();
}

void ChartView::setLogarithmicCounts(bool logarithmic) {
    look_.logarithmicCounts = logarithmic;
    redraw();
}

void ChartView::setStamp(const QString& stamp) {
    look_.stamp = stamp;
    redraw();
}

void ChartView::setGauge(const Gauge& gauge) {
    look_.gauge = gauge;
    redraw();
}

void ChartView::setMarkedBin(std::optional<BinAddress> bin) {
    marked_ = bin;
    update();
}

ChartLook ChartView::lookFor(const Theme& theme) const {
    ChartLook look = look_;
    look.theme = &theme;
    look.font = font();
    look.font.setPixelSize(qRound(fontInfo().pixelSize() * 0.88));
    if (charts_.size() > 1) {
        look.emphasis.reset();
    }
    return look;
}

int ChartView::columnsFor(qreal width) const {
    if (!charts_.empty() && charts_.front().picture) {
        return static_cast<int>(charts_.size());
    }
    return std::clamp(static_cast<int>(width / (fontMetrics().height() * 18)), charts_.size() == 2 ? 2 : 1,
                      std::max(static_cast<int>(charts_.size()), 1));
}

int ChartView::heightForWidth(int width) const {
    return (static_cast<int>(charts_.size()) + columnsFor(width) - 1) / columnsFor(width) * fontMetrics().height() * 11;
}

QRectF ChartView::cellOf(std::size_t chart, const QSizeF& size) const {
    const int columns = columnsFor(size.width());
    const int rows = (static_cast<int>(charts_.size()) + columns - 1) / columns;
    const QSize cell(static_cast<int>(size.width()) / columns, static_cast<int>(size.height()) / rows);
    const auto [row, column] = std::div(static_cast<int>(chart), columns);
    return QRect(QPoint(column * cell.width(), row * cell.height()), cell);
}

const Plot& ChartView::plotOf(std::size_t chart) const {
    plots_.resize(charts_.size());
    if (const QSizeF cell = cellOf(chart, size()).size(); !plots_[chart] || plots_[chart]->size != cell) {
        plots_[chart] = makePlot(charts_[chart], lookFor(currentTheme()), cell);
    }
    return *plots_[chart];
}

QRectF ChartView::stripOf(const BinAddress& address) const {
    return plotOf(address.chart).areaOf(address.bin).translated(cellOf(address.chart, size()).topLeft());
}

std::optional<BinAddress> ChartView::partAt(const QPointF& point) const {
    for (std::size_t chart = 0; chart < charts_.size(); ++chart) {
        if (const auto part = plotOf(chart).partAt(point - cellOf(chart, size()).topLeft())) {
            return BinAddress{chart, *part};
        }
    }
    return std::nullopt;
}

void ChartView::saveAs(const OutputFile& file) const {
    const QSize page(960, std::max(480, heightForWidth(960) * 3 / 2));
    const auto paintOn = [&](QPaintDevice* device) {
        QPainter painter(device);
        painter.fillRect(QRect(QPoint(), page), Qt::white);
        for (std::size_t chart = 0; chart < charts_.size(); ++chart) {
            const QRectF cell = cellOf(chart, page - QSize(24, 24));
            painter.setTransform(QTransform::fromTranslate(cell.left() + 12, cell.top() + 12));
            makePlot(charts_[chart], lookFor(Theme::light()), cell.size())->paint(painter);
        }
    };
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    if (const std::string extension = fileExtension(file.path()); extension == ".svg") {
        QSvgGenerator svg;
        svg.setOutputDevice(&buffer);
        svg.setSize(page);
        svg.setViewBox(QRect(QPoint(), page));
        svg.setResolution(96);
        paintOn(&svg);
    } else if (extension == ".pdf") {
        QPdfWriter pdf(&buffer);
        pdf.setResolution(96);
        pdf.setPageLayout({QPageSize(QSizeF(page) * 0.75, QPageSize::Point), QPageLayout::Portrait, {}});
        paintOn(&pdf);
    } else {
        QImage image(page * 2, QImage::Format_RGB32);
        image.setDevicePixelRatio(2);
        paintOn(&image);
        image.save(&buffer, "PNG");
    }
    file.write(buffer.data().toStdString());
}

void ChartView::askAndSave() {
    if (const auto file =
            askForOutput(this, say("Export chart"), "chart", {"PNG (*.png)", "SVG (*.svg)", "PDF (*.pdf)"})) {
        saveOrReport(this, file->path(), [&] { saveAs(*file); });
    }
}

void ChartView::redraw() {
    picture_ = {};
    plots_.clear();
    update();
}

void ChartView::paintEvent(QPaintEvent* /*event*/) {
    if (const QSize pixels = size() * devicePixelRatioF(); picture_.size() != pixels) {
        picture_ = QPixmap(pixels);
        picture_.setDevicePixelRatio(devicePixelRatioF());
        picture_.fill(currentTheme().surface);
        QPainter painter(&picture_);
        for (std::size_t chart = 0; chart < charts_.size(); ++chart) {
            const QRectF cell = cellOf(chart, size());
            painter.setTransform(QTransform::fromTranslate(cell.left(), cell.top()));
            plotOf(chart).paint(painter);
        }
    }
    QPainter painter(this);
    painter.drawPixmap(0, 0, picture_);
    for (const auto& address : {hovered_, marked_}) {
        if (address && charts_[address->chart].heatMap) {
            painter.setPen(currentTheme().surface);
            painter.drawRect(stripOf(*address).adjusted(-1, -1, 0, 0));
            painter.setPen(currentTheme().text);
            painter.drawRect(stripOf(*address).adjusted(-2, -2, 1, 1));
        } else if (address) {
            painter.fillRect(stripOf(*address), withOpacity(currentTheme().accent, 0.16F));
        }
    }
    probe_->paint(painter);
}

void ChartView::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange || event->type() == QEvent::StyleChange) {
        redraw();
    }
}

void ChartView::hover(std::optional<BinAddress> address) {
    if (std::exchange(hovered_, address) == address) {
        return;
    }
    setCursor(!address                            ? Qt::ArrowCursor
              : charts_[address->chart].histogram ? Qt::PointingHandCursor
                                                  : Qt::CrossCursor);
    QToolTip::showText(address ? mapToGlobal(stripOf(*address).topRight().toPoint() + QPoint(10, 0)) : QPoint(),
                       address ? describe(*address) : QString(), this);
    update();
}

void ChartView::mouseMoveEvent(QMouseEvent* event) {
    hover(partAt(event->position()));
}

void ChartView::leaveEvent(QEvent* /*event*/) {
    hover(std::nullopt);
}

void ChartView::mousePressEvent(QMouseEvent* event) {
    const auto address = partAt(event->position());
    if (address && (charts_[address->chart].histogram || charts_[address->chart].heatMap) &&
        event->button() == Qt::LeftButton) {
        Q_EMIT binClicked(*address);
    }
}

void ChartView::keyPressEvent(QKeyEvent* event) {
    BinAddress address = hovered_.value_or(BinAddress{0, -1});
    const bool hasBins = !charts_.empty() && charts_[address.chart].histogram;
    if (hasBins && (event->key() == Qt::Key_Left || event->key() == Qt::Key_Right)) {
        address.bin = std::clamp<std::ptrdiff_t>(address.bin + (event->key() == Qt::Key_Left ? -1 : 1), -1,
                                                 std::ssize(charts_[address.chart].histogram->edges) - 1);
        hover(address);
    } else if (hasBins && hovered_ && event->key() == Qt::Key_Return) {
        Q_EMIT binClicked(address);
    } else {
        QWidget::keyPressEvent(event);
    }
}

}  // namespace npuwb::ui
