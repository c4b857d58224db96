#pragma once

#include <QStackedWidget>

#include <map>

#include "ui/page/page.h"

namespace npuwb::ui {

class FusionPage;
class HostList;
class HostSelector;
class OverviewPage;
class ProjectCommands;
class ProjectSession;
class RunsPage;
class StepHistory;

/// What a window shares with its pages and its menus.
struct WindowParts {
    QSettings& settings;
    RecentList& recent;
    HostList& hosts;
    ProjectSession& project;
    ProjectCommands& commands;
    HostSelector* hostSelector;
    ShellActions actions;
};

/// Creates the pages, shows one of them, and hands each piece of work to the page that takes it.
class PageStack : public QStackedWidget {
    Q_OBJECT

public:
    explicit PageStack(const WindowParts& parts);

    /// In the order of the side bar.
    const std::vector<Page*>& pages() const { return pages_; }
    Page* currentPage() const { return static_cast<Page*>(currentWidget()); }
    /// Null unless the window undoes that page's changes.
    StepHistory* historyOf(const Page* page) const { return histories_.contains(page) ? histories_.at(page) : nullptr; }
    void select(Page* page);

    void openInputs(const std::vector<std::string>& paths);
    void reopen(const RecentEntry& entry);
    /// The sample project, or, beside the user's work, the samples of the empty steps.
    void loadSample();
    void exportReport();

Q_SIGNALS:
    void selected(npuwb::ui::Page* page);

private:
    void createPages(const WindowParts& parts);
    void createOverview(const WindowParts& parts);

    ProjectSession& project_;
    ProjectCommands& projectCommands_;
    std::vector<Page*> pages_;
    std::map<const Page*, StepHistory*> histories_;
    OverviewPage* overview_ = nullptr;
    FusionPage* fusion_ = nullptr;
    RunsPage* runs_ = nullptr;
};

}  // namespace npuwb::ui
