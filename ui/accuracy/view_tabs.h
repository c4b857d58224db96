#pragma once

#include <QFrame>

#include "ui/accuracy/comparison_session.h"

class QTabWidget;

namespace npuwb::ui {

class ComparisonView;
class ErrorMapPanel;
class HistogramPanel;
class SamplePanel;

/// The pictures of the selected comparison: the histograms, one sample, and the map of errors.
class ViewTabs : public QFrame {
public:
    explicit ViewTabs(const std::function<JobRunner*()>& makeRunner);

    void display(const ResultPointer& result, std::size_t selected);
    /// Shows the sample that contains the element, or else the worst sample.
    void showSample(std::optional<std::size_t> element);
    void showTab(int index);

    HistogramPanel& histograms() const { return *histograms_; }
    std::vector<QAction*> commands() const;

private:
    std::array<ComparisonView*, 3> views() const;
    void step(int direction);

    QTabWidget* tabs_;
    HistogramPanel* histograms_;
    SamplePanel* sample_;
    ErrorMapPanel* map_;
    QAction* next_;
    QAction* previous_;
    QAction* export_;
};

}  // namespace npuwb::ui
