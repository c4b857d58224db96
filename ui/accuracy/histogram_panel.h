#pragma once

#include "core/accuracy/metrics/element_search.h"
#include "ui/accuracy/comparison_view.h"
#include "ui/charts/view.h"

namespace npuwb::ui {

/// The error histograms of the selected output, overlaid or one for each candidate.
class HistogramPanel : public ComparisonView {
    Q_OBJECT

public:
    /// `runner` counts the errors over their limits.
    explicit HistogramPanel(JobRunner* runner);

    void clearMark() { view_->setMarkedBin(std::nullopt); }
    void askAndSave() override { view_->askAndSave(); }
    std::vector<QAction*> commands() const { return {overLimit_, separate_, logarithmic_}; }

Q_SIGNALS:
    void comparisonChosen(std::size_t comparison);
    /// The filter applies to the selected comparison.
    void binChosen(const npuwb::ElementFilter& filter, const npuwb::Message& range, std::size_t count);

private:
    void draw() override;
    void showChart();
    void chooseBin(const BinAddress& address);

    /// The result that `chart_` was drawn from. The chart has a series for each comparison in `places_`.
    ResultPointer drawn_;
    std::vector<std::size_t> places_;
    bool isOverLimit_ = false;
    ChartData chart_;
    ChartView* view_;
    QAction* overLimit_;
    QAction* separate_;
    QAction* logarithmic_;
};

}  // namespace npuwb::ui
