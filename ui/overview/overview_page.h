#pragma once

#include "ui/page/page.h"

class QFrame;

namespace npuwb::ui {

class ElidedLabel;
class IconLabel;
class ProjectCommands;
class ProjectSession;
class StepRow;

/// The project: the next thing to do, each step's state, what needs a decision, and the full report.
class OverviewPage : public Page {
    Q_OBJECT

public:
    OverviewPage(const ShellActions& shell, ProjectSession& project, ProjectCommands& commands, RecentList& recent);
    static PageInfo pageInfo();

    void reload() override;
    std::vector<QAction*> commands() const override;
    std::string command() const override;

    void showNote(const QString& note);
    /// Drops the error and the note, which were about other work.
    void clearMessages();

Q_SIGNALS:
    void stepChosen(npuwb::WorkStep step);
    void recentChosen(const npuwb::ui::RecentEntry& entry);

protected:
    void showEvent(QShowEvent* event) override;

private:
    QWidget* makeProjectCard(QAction* save);
    QWidget* makeStepsCard();
    void followProject();
    void refresh();
    void goOn();
    void editDetails();
    void editAcceptance(WorkStep step);
    void orderFocus();

    ProjectSession& project_;
    QAction* details_;
    QAction* goOn_;
    ElidedLabel* name_;
    ElidedLabel* place_;
    QFrame* outlook_;
    IconLabel* outlookIcon_;
    QLabel* outlookTitle_;
    QLabel* nextStep_;
    QLabel* settings_;
    /// Missing when only the report is left.
    std::optional<WorkStep> stepToOpen_;
    std::vector<StepRow*> rows_;
};

}  // namespace npuwb::ui
