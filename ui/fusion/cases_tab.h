#pragma once

#include "core/fusion/report.h"
#include "core/fusion/run.h"
#include "ui/runs/run_tabs.h"

class QBoxLayout;
class QStackedWidget;
class QTabBar;

namespace npuwb::ui {

class BlocksView;
class CaseScriptPane;
class CasesForm;
class ElidedLabel;
class FlagsEditor;

/// The cases, the flags, and the report of a run or of copied folders. Only Run starts a run.
class CasesTab : public RunTab {
public:
    CasesTab(HostList& hosts, JobRunner* reader);

    /// Asks no host. Throws `Error`.
    void openRun(const std::string& folder);
    void openFolders(const FusionFolders& folders);
    /// Missing until there is a run or a report.
    std::optional<StepState> state() const;
    bool holdsInputs() const { return !runFolder_.empty() || folders_; }

    void storeIn(Project& project) const override;
    void restoreFrom(const Project& project) override;
    std::string command() const override;
    void loadSample() override;
    void reload() override;
    TabReport report() const override;
    Message stamp() const override;
    std::vector<QAction*> commands() const override;

private:
    enum View { SetUpView, ReportView, FolderReportView };
    struct FolderReport;

    QWidget* createPane();
    QWidget* createViews();
    void followForm();
    void followEntries();
    void followRun();
    void keepRun();
    void showView();
    const RunOutcome* shownOutcome() const;

    /// An action whose errors are shown under the form.
    QAction* makeCommand(const char* name, const QString& text, void (CasesTab::*command)(),
                         const QKeySequence& shortcut = {});
    void attempt(void (CasesTab::*command)());
    RunPlan plan() const;
    void start();
    void copyCasesCommand();
    void copyFlagsCommand();
    void fill(const FusionRunRequest& request);
    void repeat();
    void reloadRun();
    void saveScripts();
    void askForFolders();

    HostList& hosts_;
    JobRunner* reader_;
    QAction* run_;
    QAction* save_;
    QAction* openFolders_;
    QAction* copyCases_;
    QAction* copyFlags_;
    CasesForm* form_;
    CaseScriptPane* script_;
    FlagsEditor* flags_;
    QBoxLayout* notice_;
    QTabBar* viewBar_;
    QStackedWidget* views_;
    ElidedLabel* folderNames_;
    BlocksView* folderView_;
    /// While set, it is shown in place of the run.
    std::shared_ptr<const FolderReport> folderReport_;
    /// For the project, whether or not they can be read.
    std::string runFolder_;
    std::optional<FusionFolders> folders_;
    std::optional<FusionRunRequest> savedForm_;
    /// The form's entries as they were last read, and those of an untouched form.
    std::optional<FusionRunRequest> entries_;
    FusionRunRequest defaultEntries_;
};

}  // namespace npuwb::ui
