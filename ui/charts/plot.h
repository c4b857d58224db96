#pragma once

#include <QFontMetricsF>
#include <QPen>

#include <memory>

#include "core/base/number_format.h"
#include "core/report/chart_data.h"
#include "ui/theme/theme.h"

namespace npuwb::ui {

class ChartCanvas;

using XRange = std::pair<double, double>;

/// Shows `Lines` as a small live chart: filled, from zero to `top`, with no zoom and only the ends of x named.
struct Gauge {
    double top = 100;
    QString start;
    QString end;
};

struct ChartLook {
    const Theme* theme = &Theme::light();
    /// Sized in pixels, so that the chart is the same on every device.
    QFont font;
    bool logarithmicCounts = true;
    /// The style of the series to bring forward.
    std::optional<int> emphasis;
    /// The top of the count axis, where several charts share one.
    double largestCount = 0;
    /// Printed in a corner, such as "Emulated on CPU".
    QString stamp;
    /// The part of `Lines` to show.
    std::optional<XRange> xRange;
    std::optional<Gauge> gauge;
};

/// Positions on a logarithmic axis are exponents of ten.
struct ChartAxis {
    struct Tick {
        double position = 0;
        QString label;
    };

    double low = 0;
    double high = 1;
    std::vector<Tick> ticks;
    bool hasGrid = true;
};

/// Round values, about `most` of them at most; whole ones for `NumberStyle::Count`.
ChartAxis linearAxis(double low, double high, double most, NumberStyle style);
QString powerOfTenLabel(int exponent, int firstInShort, NumberStyle style = NumberStyle::Setting);
/// Style -1 is the colour of errors, -2 the muted one and -3 the disabled one.
QColor chartColour(const Theme& theme, int style);
QColor withOpacity(QColor colour, float opacity);
/// A row of a tooltip's table, as HTML.
QString readoutRow(const QString& name, const QString& value, const QColor& swatch = {});

/// One chart, laid out for a size. Each kind of chart derives from it. The data must outlive it.
class Plot {
public:
    Plot(const ChartData& chart, const ChartLook& chartLook, const QSizeF& chartSize);
    virtual ~Plot() = default;

    /// Draws from (0, 0), as vectors on devices that have them.
    void paint(QPainter& painter) const;

    /// A part is what the pointer can be over: a bin, a row of bars or a cell.
    std::optional<std::ptrdiff_t> partAt(const QPointF& point) const;
    virtual QRectF areaOf(std::ptrdiff_t /*part*/) const { return {}; }
    /// As HTML.
    virtual QString describe(std::ptrdiff_t /*part*/) const { return {}; }

    qreal pixelX(double at) const { return area.left() + (at - x.low) / (x.high - x.low) * area.width(); }
    qreal pixelY(double at) const { return area.bottom() - (at - y.low) / (y.high - y.low) * area.height(); }
    double positionAtX(qreal pixel) const { return x.low + (pixel - area.left()) / area.width() * (x.high - x.low); }

    const ChartData& data;
    const ChartLook look;
    const Theme& theme;
    const QSizeF size;
    const QFontMetricsF metrics;
    /// The height of a line of text.
    const qreal line;
    /// Inside the axes.
    QRectF area;
    ChartAxis x;
    ChartAxis y;

protected:
    enum class Symbol { Line, Dot, Box };

    struct LegendEntry {
        QString name;
        int style = 0;
        Symbol symbol = Symbol::Line;
        QRectF area;
    };

    virtual void draw(ChartCanvas& canvas) const = 0;
    /// Places the legend, and gives `area` the height that is left.
    void fitHeight(qreal legendLeft = 4);
    void fitWidth(qreal left, qreal rightMargin);
    qreal widthOf(const QString& text) const { return metrics.horizontalAdvance(text); }
    qreal widestLabel() const;
    qreal marginFor(qreal labelWidth) const { return 1.3 * line + labelWidth + 10; }
    QPen penOf(int style) const;

    std::vector<LegendEntry> legend_;
    std::ptrdiff_t firstPart_ = 0;
    std::ptrdiff_t endOfParts_ = 0;

private:
    void drawLegendAndTitles(ChartCanvas& canvas) const;
};

std::unique_ptr<Plot> makePlot(const ChartData& data, const ChartLook& look, const QSizeF& size);
std::unique_ptr<Plot> makeHistogramPlot(const ChartData& data, const ChartLook& look, const QSizeF& size);
std::unique_ptr<Plot> makeBarsPlot(const ChartData& data, const ChartLook& look, const QSizeF& size);
std::unique_ptr<Plot> makeHeatMapPlot(const ChartData& data, const ChartLook& look, const QSizeF& size);
std::unique_ptr<Plot> makePicturePlot(const ChartData& data, const ChartLook& look, const QSizeF& size);
std::unique_ptr<Plot> makeDensityPlot(const ChartData& data, const ChartLook& look, const QSizeF& size);

/// The height, in lines of text, at which no bar is cramped.
qreal linesForBars(const Bars& bars);
double largestCountOf(const Histogram& histogram);
/// "1.22e-04 to 2.44e-04", or the label of a side bar. Bin -1 is the bar before the axis, and the last the one after
/// it.
Message describeBinRange(const Histogram& histogram, std::ptrdiff_t bin);
double countInBin(const ChartSeries& series, std::ptrdiff_t bin);

}  // namespace npuwb::ui
