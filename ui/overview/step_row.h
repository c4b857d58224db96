#pragma once

#include <QFrame>

#include "core/project/acceptance.h"
#include "core/project/step.h"

class QLabel;
class QPushButton;

namespace npuwb::ui {

class ElidedLabel;
class IconLabel;
class LazyPage;

/// One step in two lines: its verdict, and below it the next thing to do or why its problems are accepted.
class StepRow : public QFrame {
    Q_OBJECT

public:
    StepRow(WorkStep step, const LazyPage& page);

    WorkStep step() const { return step_; }
    /// `acceptance` may be null.
    void showState(const StepState& state, const Acceptance* acceptance);

Q_SIGNALS:
    void pageWanted();
    void acceptanceWanted();

private:
    WorkStep step_;
    IconLabel* icon_;
    ElidedLabel* summary_;
    QLabel* stamp_;
    ElidedLabel* detail_;
    QPushButton* accept_;
};

}  // namespace npuwb::ui
