#include "ui/environment/history_chart.h"

#include <QGridLayout>

#include <cmath>

#include "core/environment/devices/report.h"
#include "ui/charts/view.h"
#include "ui/theme/text.h"
#include "ui/widgets/controls.h"

namespace npuwb::ui {

Lines historyLines(const ChipTrace& trace, ChipMeasure measure) {
    LineSeries series{.style = static_cast<int>(measure)};
    for (const ChipMoment& moment : trace) {
        if (moment.followsGap && !series.x.empty()) {
            series.x.push_back(series.x.back());
            series.y.push_back(NAN);
        }
        // The clock may have been set back.
        const double x = std::chrono::duration<double>(moment.time - trace.back().time).count();
        series.x.push_back(std::min(series.x.empty() ? x : std::max(x, series.x.back()), 0.0));
        series.y.push_back(moment.value(measure).value_or(NAN));
    }
    auto span = static_cast<double>(std::chrono::seconds(DeviceHistory::span).count());
    for (const double shorter : {600, 300, 120, 60}) {
        span = series.x.empty() || -series.x.front() <= shorter ? shorter : span;
    }
    return {.series = {std::move(series)}, .xSpan = ChartSpan{-span, 0}};
}

HistoryChart::HistoryChart(ChipMeasure measure)
    : measure_(measure),
      title_(makeLabel({}, "muted")),
      latest_(makeHeading({})),
      missing_(makeProse(say("Not reported by this chip"), "muted")),
      view_(new ChartView) {
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    setMinimumSize(fontMetrics().averageCharWidth() * 16, fontMetrics().height() * 4);
    missing_->setAlignment(Qt::AlignCenter);
    view_->setMinimumHeight(0);
    view_->setContextMenuPolicy(Qt::NoContextMenu);
    view_->setFocusPolicy(Qt::NoFocus);
    view_->setPointDescriber([this](double x) {
        const LineSeries& series = view_->charts().at(0).lines->series.at(0);
        const double y = series.y.at(static_cast<std::size_t>(std::ranges::find(series.x, x) - series.x.begin()));
        const std::chrono::seconds before(std::lround(-x));
        return toQt(describeMeasure(measure_, std::isnan(y) ? std::nullopt : std::optional(y))) + " · " +
               (before.count() > 0 ? say("{} earlier", describeSpan(before)) : say("latest"));
    });
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins({});
    grid->setSpacing(0);
    grid->addWidget(title_, 0, 0);
    grid->addWidget(latest_, 0, 1, Qt::AlignRight);
    grid->addWidget(view_, 1, 0, 1, 2);
    grid->addWidget(missing_, 1, 0, 1, 2);
    grid->setRowStretch(1, 1);
}

void HistoryChart::setTrace(const QString& title, const ChipTrace& trace, bool isStale) {
    setAccessibleName(title);
    title_->setText(title);
    latest_->setText(toQt(describeMeasure(measure_, trace.empty() ? std::nullopt : trace.back().value(measure_))));
    setRole(latest_, isStale ? "muted" : "");
    Lines lines = historyLines(trace, measure_);
    LineSeries& series = lines.series.front();
    series.style = isStale ? -3 : series.style;
    Gauge gauge{.start = say("−{} min", std::lround(-lines.xSpan->from / 60)), .end = say("latest")};
    for (const double value : series.y) {
        gauge.top = value > gauge.top ? 100 * std::ceil(value / 100) : gauge.top;
    }
    const bool isReported = !std::ranges::all_of(series.y, [](double value) { return std::isnan(value); });
    view_->setVisible(isReported);
    missing_->setVisible(!isReported);
    view_->setGauge(gauge);
    view_->setCharts({{.lines = std::move(lines)}});
}

}  // namespace npuwb::ui
