#pragma once

#include <QWidget>

#include "ui/accuracy/comparison_session.h"

namespace npuwb::ui {

/// A picture of the selected comparison. It reads the files only while it is in view.
class ComparisonView : public QWidget {
public:
    void display(const ResultPointer& result, std::size_t selected) {
        result_ = result;
        selected_ = selected;
        isStale_ = true;
        drawIfStale();
    }

    /// For the row of the tabs.
    QWidget* tools() const { return tools_; }
    virtual void askAndSave() = 0;

protected:
    explicit ComparisonView(JobRunner* runner) : runner_(runner) {
        connect(runner, &JobRunner::cancelled, this, [this] { isStale_ = true; });
    }

    JobRunner& runner() const { return *runner_; }
    virtual void draw() = 0;
    const ResultPointer& result() const { return result_; }
    std::size_t selected() const { return selected_; }
    const Comparison& comparison() const { return result_->comparisons[selected_]; }
    void showEvent(QShowEvent* /*event*/) override { drawIfStale(); }

private:
    void drawIfStale() {
        if (isVisible() && result_ && std::exchange(isStale_, false)) {
            draw();
        }
    }

    JobRunner* runner_;
    ResultPointer result_;
    std::size_t selected_ = 0;
    bool isStale_ = false;
    QWidget* tools_ = new QWidget;
};

}  // namespace npuwb::ui
