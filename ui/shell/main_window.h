#pragma once

#include <QMainWindow>

#include <string>
#include <vector>

#include "ui/shell/page.h"

class QStackedWidget;

namespace npuwb::ui {

class SideBar;

/// Hosts the pages, and routes whatever is opened or dropped to the one that takes it.
class MainWindow : public QMainWindow {
public:
    explicit MainWindow(QSettings& settings);

    void openPaths(const std::vector<std::string>& paths);
    /// Into the current step, or else Accuracy; and into every step that holds no work yet.
    void loadSample();
    /// Throws `Error`, listing the pages, if there is none of that name.
    void showPage(const QString& id);
    Page* currentPage() const;
    bool isBusy() const;

protected:
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;
    void closeEvent(QCloseEvent* event) override;

private:
    void createShellActions();
    void createPages();
    void createFileMenu();
    void createViewMenu();
    void fillRecentMenu(QMenu* menu);
    void reopen(const RecentEntry& entry);
    void select(Page* page);
    void fillPageMenu();
    Page* exportingPage() const;

    QSettings& settings_;
    RecentList recent_;
    ShellActions actions_;
    std::vector<Page*> pages_;
    QStackedWidget* stack_;
    SideBar* sideBar_ = nullptr;
    QMenu* pageMenu_ = nullptr;
};

}  // namespace npuwb::ui
