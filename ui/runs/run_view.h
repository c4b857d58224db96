#pragma once

#include <QTimer>
#include <QWidget>

#include "ui/runs/run_session.h"

class QBoxLayout;
class QProgressBar;
class QStackedLayout;
class QTabWidget;

namespace npuwb::ui {

class BlocksView;
class ElidedLabel;
class IconLabel;
class LogView;
class TableView;

/// "Sweep", "Preview" and so on; an unknown kind stays as it is.
Message runKindName(const std::string& kind);

/// A session's run: its steps and logs while it goes, and then its outcome.
class RunView : public QWidget {
    Q_OBJECT

public:
    /// `whileEmpty` is shown until there is a run.
    RunView(RunSession& session, QWidget* whileEmpty);

    std::vector<QAction*> commands() const;

Q_SIGNALS:
    void comparisonWanted();
    void referenceWanted();
    void repeatWanted();
    void portWanted(const std::string& tuneRun);
    void tuningWanted();
    void diagnosisWanted(const std::string& log);

private:
    void createActions();
    QLayout* createHeader();
    QWidget* createSteps();
    void follow();
    void showHeader();
    void showNotice();
    void showOutcome();
    void showSteps();
    void showLog(std::size_t step);

    RunSession& session_;
    QAction* cancel_ = nullptr;
    QAction* rejoin_ = nullptr;
    QAction* compare_ = nullptr;
    QAction* useAsReference_ = nullptr;
    QAction* repeat_ = nullptr;
    QAction* applyInPort_ = nullptr;
    QAction* tune_ = nullptr;
    QAction* diagnose_ = nullptr;
    QAction* openFolder_ = nullptr;
    QStackedLayout* pages_;
    IconLabel* icon_;
    ElidedLabel* title_;
    ElidedLabel* status_;
    QProgressBar* progress_;
    QBoxLayout* notice_;
    QTabWidget* tabs_;
    BlocksView* outcome_;
    BlocksView* details_;
    TableView* steps_;
    ElidedLabel* logTitle_;
    LogView* log_;
    std::shared_ptr<const RunOutcome> shownOutcome_;
    std::string shownFolder_;
    /// The step whose log the user asked for. Without one, the log moves on with the run.
    std::optional<std::size_t> chosenStep_;
    QTimer clock_;
};

}  // namespace npuwb::ui
