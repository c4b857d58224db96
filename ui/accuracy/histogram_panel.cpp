#include "ui/accuracy/histogram_panel.h"

#include <QAction>
#include <QBoxLayout>
#include <QScrollArea>
#include <QToolButton>

#include "core/accuracy/report/charts.h"
#include "core/accuracy/report/text.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/widgets/controls.h"

namespace npuwb::ui {

HistogramPanel::HistogramPanel()
    : view_(new ChartView),
      separate_(makeAction(this, "separateCharts", say("One chart each"), [this] { redraw(); })),
      logarithmic_(makeAction(this, "logarithmicCounts", say("Log counts"),
                              [this] { view_->setLogarithmicCounts(logarithmic_->isChecked()); })),
      export_(makeAction(this, "exportHistogram", say("Export chart…"), [this] { view_->askAndSave(); })) {
    setRole(this, "card");
    view_->setObjectName("histogram");
    auto* top = new QHBoxLayout;
    top->setSpacing(4);
    top->addWidget(makeHeading(say("Distribution of errors")), 1);
    for (QAction* toggle : {separate_, logarithmic_}) {
        toggle->setCheckable(true);
        auto* button = new QToolButton;
        setRole(button, "flat");
        button->setDefaultAction(toggle);
        top->addWidget(button);
    }
    logarithmic_->setChecked(true);
    top->addWidget(makeIconButton(icon("export"), say("Export chart…"), [this] { export_->trigger(); }));

    auto* scroll = new QScrollArea;
    scroll->setWidgetResizable(true);
    scroll->setFocusPolicy(Qt::NoFocus);
    scroll->setWidget(view_);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(12, 6, 8, 4);
    column->setSpacing(2);
    column->addLayout(top);
    column->addWidget(scroll, 1);
    connect(view_, &ChartView::binClicked, this, &HistogramPanel::chooseBin);
}

void HistogramPanel::display(const ResultPointer& result, std::size_t selected) {
    result_ = result;
    selected_ = selected;
    redraw();
}

void HistogramPanel::redraw() {
    if (!result_) {
        return;
    }
    const std::span<const Comparison> all = result_->comparisons;
    first_ = selected_ / mostOverlaid * mostOverlaid;
    const auto shown = all.subspan(first_, std::min(mostOverlaid, all.size() - first_));
    std::vector<ChartData> charts;
    if (separate_->isChecked()) {
        for (const Comparison& comparison : shown) {
            charts.push_back(errorHistogram(*result_, {&comparison, 1}));
        }
    } else {
        charts.push_back(errorHistogram(*result_, shown));
    }
    separate_->setEnabled(all.size() > 1);
    view_->setCharts(std::move(charts));
    view_->setEmphasis(all[selected_].style);
    view_->setStamp(toQt(emulationStamp(*result_)));
}

void HistogramPanel::chooseBin(const BinAddress& address) {
    const Histogram histogram = *view_->charts()[address.chart].histogram;
    const auto countOf = [&](const ChartSeries& series) { return countInBin(series, address.bin); };
    // The selected candidate if it has elements there, else the one that has the most.
    auto series =
        histogram.series.begin() + static_cast<std::ptrdiff_t>(histogram.series.size() > 1 ? selected_ - first_ : 0);
    if (const auto fullest = std::ranges::max_element(histogram.series, {}, countOf);
        countOf(*series) == 0 && countOf(*fullest) > 0) {
        series = fullest;
    }
    Q_EMIT comparisonChosen(first_ + address.chart + static_cast<std::size_t>(series - histogram.series.begin()));
    Q_EMIT binChosen(histogram, address.bin, countOf(*series));
    view_->setMarkedBin(address);
}

}  // namespace npuwb::ui
