#pragma once

#include <QWidget>

#include "core/loss/compare.h"
#include "ui/page/session.h"

class QCheckBox;
class QLineEdit;
class QPushButton;

namespace npuwb::ui {

class ComboBox;

class LossSession : public Session<LossRequest, LossResult> {
public:
    LossSession()
        : Session([](const LossRequest& request, const LossResult* previous, const Job& job,
                     const ShowPartial& /*show*/) { return compareLoss(request, job, previous); }) {}
};

/// The logs, and how they are read and compared. Each change is submitted at once.
class LossInputs : public QWidget {
public:
    explicit LossInputs(LossSession& session);

    std::vector<QAction*> commands() const {
        return {clear_, chooseReference_, chooseCandidate_, addReference_, addCandidate_, swap_};
    }

private:
    void layOut();
    void choose(std::string LossRequest::*side);
    void add(std::vector<std::string> LossRequest::*side);
    void applyPattern();
    void applyTolerance();
    void showLogs(const LossRequest& request);
    void refresh();

    LossSession& session_;
    QAction* clear_;
    QAction* chooseReference_;
    QAction* chooseCandidate_;
    QAction* addReference_;
    QAction* addCandidate_;
    QAction* swap_;
    QPushButton* reference_;
    QPushButton* candidate_;
    ComboBox* series_;
    QLineEdit* pattern_;
    QCheckBox* seeded_;
    QLineEdit* tolerance_;
};

}  // namespace npuwb::ui
