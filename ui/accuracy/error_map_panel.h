#pragma once

#include "ui/accuracy/comparison_view.h"

namespace npuwb::ui {

class ChartView;

/// The errors by sample and class.
class ErrorMapPanel : public ComparisonView {
    Q_OBJECT

public:
    explicit ErrorMapPanel(JobRunner* runner);

    void askAndSave() override;

Q_SIGNALS:
    /// The worst of a cell that was clicked.
    void elementChosen(std::size_t element);

private:
    void draw() override;

    ChartView* view_;
    std::vector<std::size_t> worstElements_;
};

}  // namespace npuwb::ui
