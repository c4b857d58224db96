#pragma once

#include "core/accuracy/samples/sample_scores.h"
#include "ui/accuracy/comparison_view.h"

class QDoubleSpinBox;
class QLabel;
class QStackedLayout;

namespace npuwb::ui {

class ChartView;
class ImageView;
class TableView;

/// One sample at a time: its scores as bars, its ids as a table, or its images.
class SamplePanel : public ComparisonView {
public:
    SamplePanel(JobRunner* runner, JobRunner* imageRunner);

    /// These need the panel to be in view.
    void showElement(std::size_t element);
    void showWorst();
    void step(int direction);

    void askAndSave() override;

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    void draw() override;
    bool showsImages() const;
    void read(const SampleChoice& choice);
    void showScores(const Block& scores);

    /// Null for images.
    std::shared_ptr<const Samples> samples_;
    SampleChoice choice_;
    /// The chosen sample is kept while the reference, the output and the shape stay the same.
    std::tuple<std::string, std::string, Shape, std::size_t> subject_;
    /// Until the user picks a sample, it is each candidate's worst.
    bool isPicked_ = false;
    QWidget* stepper_;
    QDoubleSpinBox* number_;
    QLabel* count_;
    QStackedLayout* views_;
    ChartView* bars_;
    TableView* table_;
    ImageView* images_;
};

}  // namespace npuwb::ui
