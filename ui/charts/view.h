#pragma once

#include <QPixmap>
#include <QWidget>

#include <functional>

#include "core/report/output_file.h"
#include "ui/charts/plot.h"

namespace npuwb::ui {

class ChartProbe;

/// A bin of a histogram, a row of bars or a cell of a heat map.
struct BinAddress {
    std::size_t chart = 0;
    std::ptrdiff_t bin = 0;

    bool operator==(const BinAddress&) const = default;
};

/// Shows charts in a grid, with hover, clicks, zoom and export. The arrow keys and Return do what the mouse does.
class ChartView : public QWidget {
    Q_OBJECT

public:
    ChartView();

    void setCharts(std::vector<ChartData> charts);
    const std::vector<ChartData>& charts() const { return charts_; }
    void setEmphasis(std::optional<int> style);
    void setLogarithmicCounts(bool logarithmic);
    void setStamp(const QString& stamp);
    void setGauge(const Gauge& gauge);
    void setMarkedBin(std::optional<BinAddress> bin);

    QRectF stripOf(const BinAddress& address) const;
    QString describe(const BinAddress& address) const { return plotOf(address.chart).describe(address.bin); }

    /// Zooms `Lines`. An empty range shows everything. The zoom and the mark survive `setCharts`.
    void setXRange(std::optional<XRange> range);
    std::optional<XRange> xRange() const { return look_.xRange; }
    /// Gives two views of `Lines` the same zoom.
    void linkX(ChartView& other);
    void setMarkedX(std::optional<double> x);
    std::optional<double> markedX() const { return markedX_; }
    /// Adds plain text to a point's tooltip. For a gauge, this text is the whole tooltip.
    void setPointDescriber(std::function<QString(double x)> describer) { describer_ = std::move(describer); }
    /// Where an x of `Lines` is, halfway up the plot.
    QPointF positionOfX(double x, std::size_t chart = 0) const;
    /// The tooltip for that point, as HTML.
    QString describeAt(const QPointF& point) const;

    /// PNG, SVG or PDF, by the extension; always light, on white. Throws `Error`.
    void saveAs(const OutputFile& file) const;
    void askAndSave();

    bool hasHeightForWidth() const override { return charts_.size() > 2; }
    int heightForWidth(int width) const override;

Q_SIGNALS:
    void binClicked(const npuwb::ui::BinAddress& address);
    void xRangeChanged(std::optional<std::pair<double, double>> range);
    /// The x of the point nearest to a click, or of the one that an arrow key stepped to.
    void xClicked(double x);

protected:
    void paintEvent(QPaintEvent* event) override;
    void changeEvent(QEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    friend class ChartProbe;

    ChartLook lookFor(const Theme& theme) const;
    int columnsFor(qreal width) const;
    QRectF cellOf(std::size_t chart, const QSizeF& size) const;
    /// Kept until the data, the look or the size changes.
    const Plot& plotOf(std::size_t chart) const;
    std::optional<BinAddress> partAt(const QPointF& point) const;
    void hover(std::optional<BinAddress> address);
    void redraw();

    std::vector<ChartData> charts_;
    ChartLook look_;
    mutable std::vector<std::unique_ptr<Plot>> plots_;
    QPixmap picture_;
    std::optional<BinAddress> hovered_;
    std::optional<BinAddress> marked_;
    std::optional<double> markedX_;
    std::function<QString(double)> describer_;
    ChartProbe* probe_ = nullptr;
};

}  // namespace npuwb::ui
