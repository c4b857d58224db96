#pragma once

#include "core/project/step.h"
#include "ui/page/page_tab.h"
#include "ui/runs/run_forms.h"
#include "ui/runs/run_session.h"

namespace npuwb::ui {

class RunView;
class TableView;

/// A pane that leads to a run, beside that run.
class RunTab : public PageTab {
public:
    RunSession& session() const { return *session_; }
    RunView* view() const { return view_; }

    /// Reads the run's folder again, and starts nothing. Throws `Error`.
    void reload() override;
    /// Stops showing the run.
    void restoreFrom(const Project& project) override;
    std::string command() const override;
    bool hasActiveRun() const override { return session_->isActive(); }
    /// While the run has no outcome: it is going, or its folder cannot be read.
    std::optional<StepState> passingState(WorkStep step) const;
    TabReport report() const override;
    Message stamp() const override;
    std::vector<QAction*> commands() const override;

protected:
    RunTab(HostList& hosts, JobRunner* reader, QWidget* whileEmpty);

    /// `share` is in per cent.
    void setPane(QWidget* pane, int share);

private:
    RunSession* session_;
    RunView* view_;
};

/// The form of one kind of run.
class FormTab : public RunTab {
    Q_OBJECT

public:
    FormTab(RunForm form, FormValues& values, HostList& hosts, JobRunner* reader);

    const RunForm& form() const { return form_; }
    std::string command() const override;
    std::vector<QAction*> commands() const override;

Q_SIGNALS:
    void refused(const npuwb::Error& error);
    void accepted();

private:
    QWidget* createPane();
    void start(RunPlan (*plan)(const FormValues&));

    RunForm form_;
    FormValues& values_;
    HostList& hosts_;
    QAction* start_;
    QAction* estimate_;
};

/// The runs of the user's runs folder, and those opened from elsewhere.
class HistoryTab : public RunTab {
public:
    HistoryTab(HostList& hosts, JobRunner* reader, JobRunner* lister);

    /// Throws `Error`.
    void open(const std::string& folder);
    void reload() override;
    void restoreFrom(const Project& project) override;
    void refresh();

protected:
    void showEvent(QShowEvent* event) override;

private:
    void showRuns();

    JobRunner* lister_;
    TableView* list_;
    std::vector<RunRecord> runs_;
    std::vector<std::string> opened_;
};

}  // namespace npuwb::ui
