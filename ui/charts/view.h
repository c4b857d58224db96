#pragma once

#include <QPixmap>
#include <QPointer>
#include <QWidget>

#include <functional>
#include <optional>
#include <vector>

#include "core/report/output_file.h"
#include "ui/charts/geometry.h"

namespace npuwb::ui {

class ChartProbe;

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
    void setMarkedBin(std::optional<BinAddress> bin);

    QRectF stripOf(const BinAddress& address) const;
    /// The range of a bin and each series' count in it.
    QString describe(const BinAddress& address) const;

    /// Zooms `Lines`; nothing shows all. The zoom and the mark outlast `setCharts`.
    void setXRange(std::optional<XRange> range);
    std::optional<XRange> xRange() const { return look_.xRange; }
    /// Gives two views of `Lines` one x axis: the same extent and the same zoom.
    void linkX(ChartView& other);
    void setMarkedX(std::optional<double> x);
    std::optional<double> markedX() const { return markedX_; }
    /// Adds plain text to what hovering over a point tells.
    void setPointDescriber(std::function<QString(double x)> describer);
    /// Where an x of `Lines` is, halfway up the plot.
    QPointF positionOfX(double x, std::size_t chart = 0) const;
    /// What hovering there tells about `Lines` or a `HeatMap`, as HTML.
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
    void paintAll(QPainter& painter, const QSizeF& size, const ChartLook& look) const;
    std::optional<BinAddress> binAt(const QPointF& point) const;
    void hover(std::optional<BinAddress> address);
    void redraw();
    void shareExtent();

    std::vector<ChartData> charts_;
    ChartLook look_;
    QPixmap picture_;
    std::optional<BinAddress> hovered_;
    std::optional<BinAddress> marked_;
    std::optional<double> markedX_;
    std::function<QString(double)> describer_;
    QPointer<ChartView> linked_;
    ChartProbe* probe_ = nullptr;
};

/// "1.22e-04 ≤ |d| < 2.44e-04", or the label of a side bar.
Message describeBinRange(const Histogram& histogram, std::ptrdiff_t bin);
double countInBin(const ChartSeries& series, std::ptrdiff_t bin);

}  // namespace npuwb::ui
