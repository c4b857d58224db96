#include "ui/charts/view.h"

#include <QAction>
#include <QBuffer>
#include <QMouseEvent>
#include <QPainter>
#include <QPdfWriter>
#include <QSvgGenerator>
#include <QToolTip>

#include <utility>

#include "core/base/number_format.h"
#include "core/io/files.h"
#include "ui/charts/chart.h"
#include "ui/charts/lines.h"
#include "ui/charts/probe.h"
#include "ui/theme/text.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/error_host.h"

namespace npuwb::ui {

Message describeBinRange(const Histogram& histogram, std::ptrdiff_t bin) {
    const std::ptrdiff_t last = std::ssize(histogram.edges) - 2;
    if (bin < 0 || bin > last) {
        return bin < 0 ? histogram.labelBefore : histogram.labelAfter;
    }
    const double low = histogram.edges[static_cast<std::size_t>(bin)];
    const double high = histogram.edges[static_cast<std::size_t>(bin + 1)];
    if (bin == 0 && histogram.openBelow) {
        return msg("under {}", high);
    }
    return bin == last && histogram.openAbove ? msg("{} and over", low) : msg("{} to {}", low, high);
}

double countInBin(const ChartSeries& series, std::ptrdiff_t bin) {
    return bin < 0                            ? series.countBefore
           : bin >= std::ssize(series.counts) ? series.countAfter
                                              : series.counts[static_cast<std::size_t>(bin)];
}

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
    shareExtent();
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
    linked_ = &other;
    other.linked_ = this;
    connect(this, &ChartView::xRangeChanged, &other, &ChartView::setXRange);
    connect(&other, &ChartView::xRangeChanged, this, &ChartView::setXRange);
    other.setXRange(xRange());
    shareExtent();
}

void ChartView::shareExtent() {
    if (linked_ == nullptr) {
        return;
    }
    std::optional<XRange> extent;
    for (const ChartView* view : {this, linked_.data()}) {
        for (const ChartData& chart : view->charts_) {
            extent = united(extent, chart.lines ? xExtentOf(*chart.lines) : std::nullopt);
        }
    }
    for (ChartView* view : {this, linked_.data()}) {
        view->look_.xExtent = extent;
        view->redraw();
    }
}

void ChartView::setMarkedX(std::optional<double> x) {
    markedX_ = x;
    update();
}

void ChartView::setPointDescriber(std::function<QString(double x)> describer) {
    describer_ = std::move(describer);
}

QPointF ChartView::positionOfX(double x, std::size_t chart) const {
    return probe_->positionOfX(x, chart);
}

QString ChartView::describeAt(const QPointF& point) const {
    return probe_->describeAt(point);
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
    return std::clamp(static_cast<int>(width / (fontMetrics().height() * 18)), charts_.size() == 2 ? 2 : 1,
                      std::max(static_cast<int>(charts_.size()), 1));
}

int ChartView::heightForWidth(int width) const {
    return (static_cast<int>(charts_.size()) + columnsFor(width) - 1) / columnsFor(width) * fontMetrics().height() * 9;
}

QRectF ChartView::cellOf(std::size_t chart, const QSizeF& size) const {
    const int columns = columnsFor(size.width());
    const int rows = (static_cast<int>(charts_.size()) + columns - 1) / columns;
    const QSize cell(static_cast<int>(size.width()) / columns, static_cast<int>(size.height()) / rows);
    const auto [row, column] = std::div(static_cast<int>(chart), columns);
    return QRect(QPoint(column * cell.width(), row * cell.height()), cell);
}

void ChartView::paintAll(QPainter& painter, const QSizeF& size, const ChartLook& look) const {
    painter.fillRect(QRectF(QPointF(), size), look.theme->surface);
    for (std::size_t chart = 0; chart < charts_.size(); ++chart) {
        const QRectF cell = cellOf(chart, size);
        painter.translate(cell.topLeft());
        if (charts_[chart].lines) {
            paintLines(painter, charts_[chart], look, probe_->layoutOf(chart, cell.size()));
        } else {
            paintChart(painter, cell.size(), charts_[chart], look);
        }
        painter.translate(-cell.topLeft());
    }
}

QRectF ChartView::stripOf(const BinAddress& address) const {
    const QRectF cell = cellOf(address.chart, size());
    return ChartGeometry(charts_[address.chart], lookFor(currentTheme()), cell.size())
        .binStrip(address.bin)
        .translated(cell.topLeft());
}

std::optional<BinAddress> ChartView::binAt(const QPointF& point) const {
    for (std::size_t chart = 0; chart < charts_.size(); ++chart) {
        const QRectF cell = cellOf(chart, size());
        if (!cell.contains(point) || !charts_[chart].histogram) {
            continue;
        }
        if (const auto bin =
                ChartGeometry(charts_[chart], lookFor(currentTheme()), cell.size()).binAt(point - cell.topLeft())) {
            return BinAddress{chart, *bin};
        }
    }
    return std::nullopt;
}

QString ChartView::describe(const BinAddress& address) const {
    const Histogram& histogram = *charts_[address.chart].histogram;
    QString html = "<b>" + toQt(describeBinRange(histogram, address.bin)).toHtmlEscaped() + "</b><table>";
    for (const ChartSeries& series : histogram.series) {
        html += "<tr><td style='color:" + currentTheme().seriesColour(series.style).name() +
                "'>■ </td><td style='white-space:pre'>" + toQt(series.name).toHtmlEscaped() +
                "   </td><td align='right'>" + toQt(formatNumber(countInBin(series, address.bin), NumberStyle::Count)) +
                "</td></tr>";
    }
    return html + "</table>";
}

void ChartView::saveAs(const OutputFile& file) const {
    const QSize page(960, std::max(480, heightForWidth(960) * 3 / 2));
    const QSize content = page - QSize(24, 24);
    const auto paintOn = [&](QPaintDevice* device) {
        QPainter painter(device);
        painter.fillRect(QRect(QPoint(), page), Qt::white);
        painter.translate(12, 12);
        paintAll(painter, content, lookFor(Theme::light()));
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
    probe_->forgetLayouts();
    update();
}

void ChartView::paintEvent(QPaintEvent* /*event*/) {
    if (const QSize pixels = size() * devicePixelRatioF(); picture_.size() != pixels) {
        picture_ = QPixmap(pixels);
        picture_.setDevicePixelRatio(devicePixelRatioF());
        picture_.fill(currentTheme().surface);
        QPainter painter(&picture_);
        paintAll(painter, size(), lookFor(currentTheme()));
    }
    QPainter painter(this);
    painter.drawPixmap(0, 0, picture_);
    QColor shade = currentTheme().accent;
    shade.setAlphaF(0.16F);
    for (const auto& address : {hovered_, marked_}) {
        if (address) {
            painter.fillRect(stripOf(*address), shade);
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
    setCursor(address ? Qt::PointingHandCursor : Qt::ArrowCursor);
    QToolTip::showText(address ? mapToGlobal(stripOf(*address).topRight().toPoint() + QPoint(10, 0)) : QPoint(),
                       address ? describe(*address) : QString(), this);
    update();
}

void ChartView::mouseMoveEvent(QMouseEvent* event) {
    hover(binAt(event->position()));
}

void ChartView::leaveEvent(QEvent* /*event*/) {
    hover(std::nullopt);
}

void ChartView::mousePressEvent(QMouseEvent* event) {
    if (const auto address = binAt(event->position()); address && event->button() == Qt::LeftButton) {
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
    } else if (hovered_ && event->key() == Qt::Key_Return) {
        Q_EMIT binClicked(address);
    } else {
        QWidget::keyPressEvent(event);
    }
}

}  // namespace npuwb::ui
