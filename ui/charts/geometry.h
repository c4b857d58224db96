#pragma once

#include <QFont>
#include <QFontMetricsF>
#include <QRectF>
#include <QString>

#include <optional>
#include <utility>
#include <vector>

#include "core/base/number_format.h"
#include "core/report/chart_data.h"
#include "ui/theme/theme.h"

namespace npuwb::ui {

using XRange = std::pair<double, double>;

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
    /// The part of `Lines` to show, and what counts as all of it where views share an axis.
    std::optional<XRange> xRange;
    std::optional<XRange> xExtent;
};

struct ChartAxis {
    struct Tick {
        double position = 0;
        QString label;
    };

    double low = 0;
    double high = 1;
    std::vector<Tick> ticks;
};

/// Round values, about `most` of them at most; whole ones for `NumberStyle::Count`.
ChartAxis linearAxis(double low, double high, double most, NumberStyle style);

/// The plot of a chart, its axes and its legend. Positions on logarithmic axes are exponents of ten.
struct ChartFrame {
    QRectF plot;
    ChartAxis x;
    ChartAxis y;
    /// One for each series that is named there; none if the title names the only one.
    std::vector<QRectF> legend;

    qreal pixelX(double position) const { return plot.left() + (position - x.low) / (x.high - x.low) * plot.width(); }
    qreal pixelY(double position) const {
        return plot.bottom() - (position - y.low) / (y.high - y.low) * plot.height();
    }
    double positionAtX(qreal pixel) const { return x.low + (pixel - plot.left()) / plot.width() * (x.high - x.low); }

    /// Returns the bottom of the title and the legend.
    qreal placeLegend(const ChartData& data, const std::vector<Message>& names, const QFont& font, qreal width);
};

qreal widestLabel(const ChartAxis& axis, const QFontMetricsF& metrics);

/// Where everything goes in a histogram or a density chart of a given size.
class ChartGeometry : public ChartFrame {
public:
    ChartGeometry(const ChartData& data, const ChartLook& look, const QSizeF& size);

    double positionOfCount(double count) const;

    /// The strip of a bin. Bin -1 is the bar before the axis, and the bin count the one after it.
    QRectF binStrip(std::ptrdiff_t bin) const;
    std::optional<std::ptrdiff_t> binAt(const QPointF& point) const;

private:
    void scaleCounts(const Histogram& histogram, const ChartLook& look, qreal height);
    void scaleBins(const Histogram& histogram, const QFont& font);

    bool logarithmicCounts_;
    std::vector<double> edges_;
    qreal sideWidth_ = 0;
};

double largestCountOf(const Histogram& histogram);

}  // namespace npuwb::ui
