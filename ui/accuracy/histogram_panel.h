#pragma once

#include <QFrame>

#include "ui/accuracy/comparison_session.h"
#include "ui/charts/view.h"

namespace npuwb::ui {

/// The error histograms, overlaid or one for each candidate.
class HistogramPanel : public QFrame {
    Q_OBJECT

public:
    HistogramPanel();

    void display(const ResultPointer& result, std::size_t selected);
    void clearMark() { view_->setMarkedBin(std::nullopt); }
    std::vector<QAction*> commands() const { return {separate_, logarithmic_, export_}; }

Q_SIGNALS:
    void comparisonChosen(std::size_t comparison);
    /// Of the selected comparison.
    void binChosen(const npuwb::Histogram& histogram, std::ptrdiff_t bin, double count);

private:
    void redraw();
    void chooseBin(const BinAddress& address);

    ResultPointer result_;
    std::size_t selected_ = 0;
    /// The comparisons drawn are a run of the result's that starts here.
    std::size_t first_ = 0;
    ChartView* view_;
    QAction* separate_;
    QAction* logarithmic_;
    QAction* export_;
};

}  // namespace npuwb::ui
