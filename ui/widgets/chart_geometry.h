#pragma once

#include <QFont>
#include <QRectF>
#include <QString>

#include <optional>
#include <vector>

#include "core/base/chart_data.h"
#include "ui/widgets/theme.h"

namespace npuwb::ui {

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

/// Where everything goes in a chart of a given size. Positions on logarithmic axes are exponents of ten.
class ChartGeometry {
public:
    ChartGeometry(const ChartData& data, const ChartLook& look, const QSizeF& size);

    QRectF plot;
    ChartAxis x;
    ChartAxis y;
    /// One for each series; none if the title names the only one.
    std::vector<QRectF> legend;

    qreal pixelX(double position) const { return plot.left() + (position - x.low) / (x.high - x.low) * plot.width(); }
    qreal pixelY(double position) const {
        return plot.bottom() - (position - y.low) / (y.high - y.low) * plot.height();
    }
    double positionOfCount(double count) const;

    /// The strip of a bin. Bin -1 is the bar before the axis, and the bin count the one after it.
    QRectF binStrip(std::ptrdiff_t bin) const;
    std::optional<std::ptrdiff_t> binAt(const QPointF& point) const;

private:
    qreal placeLegend(const ChartData& data, const ChartLook& look, qreal width);
    void scaleCounts(const Histogram& histogram, const ChartLook& look, qreal height);
    void scaleBins(const Histogram& histogram, const QFont& font);

    bool logarithmicCounts_;
    std::vector<double> edges_;
    qreal sideWidth_ = 0;
};

double largestCountOf(const Histogram& histogram);

}  // namespace npuwb::ui
