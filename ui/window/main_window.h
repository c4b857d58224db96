#pragma once

#include <QMainWindow>

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "ui/page/host_list.h"
#include "ui/page/page.h"
#include "ui/window/page_stack.h"

namespace npuwb::ui {

/// Holds the project, the pages and the menus, and opens what is dropped.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    /// Unsaved work is kept in `recoveryFolder`, if there is one.
    explicit MainWindow(QSettings& settings, std::string recoveryFolder = {});
    ~MainWindow() override;

    void openPaths(const std::vector<std::string>& paths);
    void loadSample() { stack_->loadSample(); }
    /// Throws `Error`, listing the pages, if there is none of that name.
    void showPage(const QString& id);
    /// The first page that has this tab, or else Environment.
    void showPageWithTab(const QString& tab);
    /// Those that are built.
    std::vector<Page*> pages() const { return stack_->pages(); }
    Page* currentPage() const { return stack_->currentPage(); }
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
    ShellActions createShellActions();
    void showTitle();
    void saveLayout();

    QSettings& settings_;
    std::string recoveryFolder_;
    RecentList recent_;
    HostList hosts_;
    std::unique_ptr<ProjectSession> project_;
    ProjectCommands* projectCommands_;
    PageStack* stack_ = nullptr;
};

/// Keeps `window` pointing to the window in use, since a change of language replaces the window.
void followSuccessors(std::unique_ptr<MainWindow>& window);

}  // namespace npuwb::ui
