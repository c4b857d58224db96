#include "ui/accuracy/histogram_panel.h"

#include <QAction>
#include <QBoxLayout>
#include <QScrollArea>
#include <QToolButton>

#include "core/accuracy/report/charts.h"
#include "core/accuracy/report/tables.h"
#include "core/accuracy/report/text.h"
#include "core/accuracy/samples/samples.h"
#include "ui/theme/text.h"
#include "ui/widgets/controls.h"

namespace npuwb::ui {

HistogramPanel::HistogramPanel(JobRunner* runner)
    : ComparisonView(runner),
      view_(new ChartView),
      overLimit_(makeAction(this, "overLimitAxis", say("Error ÷ limit"), [this] { draw(); })),
      separate_(makeAction(this, "separateCharts", say("One chart each"), [this] { showChart(); })),
      logarithmic_(makeAction(this, "logarithmicCounts", say("Log counts"),
                              [this] { view_->setLogarithmicCounts(logarithmic_->isChecked()); })) {
    view_->setObjectName("histogram");
    overLimit_->setToolTip(
        toolTipOf(say("Divides each error by its own limit, so that one line marks the limit for all modes")));
    auto* row = new QHBoxLayout(tools());
    row->setContentsMargins(0, 0, 0, 0);
    row->setSpacing(2);
    for (QAction* toggle : commands()) {
        toggle->setCheckable(true);
        auto* button = new QToolButton;
        setRole(button, "flat");
        button->setDefaultAction(toggle);
        row->addWidget(button);
    }
    logarithmic_->setChecked(true);

    // A scroll area asks only a layout for the height that suits a width.
    QFrame* content = makeCard("plain", 0);
    content->layout()->addWidget(view_);
    auto* scroll = new QScrollArea;
    scroll->setWidgetResizable(true);
    scroll->setFocusPolicy(Qt::NoFocus);
    scroll->setWidget(content);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(8, 4, 4, 0);
    column->addWidget(scroll);
    connect(view_, &ChartView::binClicked, this, &HistogramPanel::chooseBin);
}

void HistogramPanel::draw() {
    if (!result()) {
        return;
    }
    const std::vector<std::size_t> places = result()->placesOfOutput(comparison());
    separate_->setEnabled(places.size() > 1);
    if (drawn_ == result() && places_ == places && isOverLimit_ == overLimit_->isChecked() && chart_.histogram) {
        return showChart();
    }
    runner().abandon();
    drawn_ = result();
    places_ = places;
    isOverLimit_ = overLimit_->isChecked();
    const std::vector<Comparison> shown = comparisonsAt(*drawn_, places);
    chart_ = isOverLimit_ ? ChartData() : errorHistogram(*drawn_, shown);
    showChart();
    if (isOverLimit_) {
        runner().start([this, whole = drawn_, shown](const Job& job, const JobRunner::Deliver& deliver) {
            deliver([this, chart = overLimitHistogram(*whole, shown, job)] {
                chart_ = chart;
                showChart();
            });
        });
    }
}

void HistogramPanel::showChart() {
    if (!chart_.histogram || !result()) {
        return view_->setCharts({});
    }
    std::vector<ChartData> charts = {chart_};
    if (separate_->isChecked() && places_.size() > 1) {
        charts = oneChartEach(chart_);
        for (std::size_t i = 0; !isOverLimit_ && i < charts.size(); ++i) {
            // This chart shows only its own comparison's limit.
            charts[i] = errorHistogram(*drawn_, {&drawn_->comparisons[places_[i]], 1});
        }
    }
    view_->setCharts(std::move(charts));
    view_->setEmphasis(comparison().style);
    view_->setStamp(toQt(emulationStamp(*drawn_)));
}

void HistogramPanel::chooseBin(const BinAddress& address) {
    const Histogram histogram = *chart_.histogram;
    const auto countOf = [&](const ChartSeries& series) { return countInBin(series, address.bin); };
    auto series = histogram.series.begin() + static_cast<std::ptrdiff_t>(address.chart);
    // In one chart: the selected candidate if it has elements there, else the one that has the most.
    if (view_->charts().size() == 1) {
        series += std::ranges::find(places_, selected()) - places_.begin();
        const auto fullest = std::ranges::max_element(histogram.series, {}, countOf);
        series = countOf(*series) == 0 && countOf(*fullest) > 0 ? fullest : series;
    }
    Q_EMIT comparisonChosen(places_.at(static_cast<std::size_t>(series - histogram.series.begin())));
    ElementFilter filter = filterOfBin(histogram, address.bin);
    filter.limit = isOverLimit_ ? std::optional(elementLimitOf(comparison())) : std::nullopt;
    Q_EMIT binChosen(filter, describeBinRange(histogram, address.bin), static_cast<std::size_t>(countOf(*series)));
    view_->setMarkedBin(address);
}

}  // namespace npuwb::ui
