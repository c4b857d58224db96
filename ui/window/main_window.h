#pragma once

#include <QMainWindow>

#include <memory>
#include <string>
#include <vector>

#include "ui/page/host_list.h"
#include "ui/page/page.h"

class QStackedWidget;

namespace npuwb::ui {

class AccuracyPage;
class EnvironmentPage;
class FusionPage;
class HostSelector;
class OverviewPage;
class ProjectCommands;
class ProjectSession;
class RunsPage;
class SideBar;

/// Hosts the pages and their project, and routes whatever is opened or dropped to the one that takes it.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    /// Unsaved work is kept in `recoveryFolder`, if there is one.
    explicit MainWindow(QSettings& settings, std::string recoveryFolder = {});
    ~MainWindow() override;

    void openPaths(const std::vector<std::string>& paths);
    /// The sample project, or, beside the user's work, the samples of the empty steps.
    void loadSample();
    /// Throws `Error`, listing the pages, if there is none of that name.
    void showPage(const QString& id);
    Page* currentPage() const;
    HostList& hosts() { return hosts_; }
    ProjectSession& project() { return *project_; }
    bool isBusy() const;

    /// A window in the current language that goes on with this one's project, page and layout. It is shown, and this
    /// one is left to be destroyed.
    std::unique_ptr<MainWindow> makeSuccessor();

Q_SIGNALS:
    /// The language has changed, and nothing is running that `makeSuccessor` would interrupt.
    void successorWanted();

protected:
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;
    void closeEvent(QCloseEvent* event) override;

private:
    void createShellActions();
    void createPages();
    void createRunsPage(EnvironmentPage* environment, AccuracyPage* accuracy, Page* operators);
    void createOverview();

    void createMenus();
    void createFileMenu();
    void createViewMenu();
    void createLanguageMenu(QMenu* menu);
    void fillEncodingMenu(QMenu* menu);
    void chooseLanguage(const QString& code);
    void fillRecentMenu(QMenu* menu);
    void fillPageMenu();
    void exportReport();

    void openInputs(const std::vector<std::string>& paths);
    void reopen(const RecentEntry& entry);
    void select(Page* page);
    void showTitle();
    void saveLayout();

    QSettings& settings_;
    std::string recoveryFolder_;
    RecentList recent_;
    HostList hosts_;
    std::unique_ptr<ProjectSession> project_;
    ProjectCommands* projectCommands_;
    ShellActions actions_;
    std::vector<Page*> pages_;
    QStackedWidget* stack_;
    HostSelector* hostSelector_;
    OverviewPage* overview_ = nullptr;
    FusionPage* fusion_ = nullptr;
    RunsPage* runs_ = nullptr;
    SideBar* sideBar_ = nullptr;
    QMenu* pageMenu_ = nullptr;
};

/// Keeps `window` to the window in use: a change of language replaces it by its successor.
void followSuccessors(std::unique_ptr<MainWindow>& window);

}  // namespace npuwb::ui
