#pragma once

#include <QStackedWidget>

#include <map>

#include "ui/page/lazy_page.h"

namespace npuwb::ui {

class HostList;
class HostSelector;
class OverviewPage;
class ProjectCommands;
class ProjectSession;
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

/// Builds each page when it is first needed, shows one of them, and hands each piece of work to the page that takes it.
class PageStack : public QStackedWidget {
    Q_OBJECT

public:
    explicit PageStack(const WindowParts& parts);

    /// In the order of the side bar.
    const std::vector<LazyPage*>& places() const { return places_; }
    /// Those that are built.
    std::vector<Page*> pages() const;
    Page* currentPage() const { return static_cast<Page*>(currentWidget()); }
    /// Null unless the window undoes that page's changes.
    StepHistory* historyOf(const Page* page) const { return histories_.contains(page) ? histories_.at(page) : nullptr; }
    void select(Page& page);

    void openInputs(const std::vector<std::string>& paths);
    void reopen(const RecentEntry& entry);
    /// The sample project, or, beside the user's work, the samples of the empty steps.
    void loadSample();
    void exportReport();

Q_SIGNALS:
    void selected(npuwb::ui::Page* page);
    /// Those of any page.
    void commandsChanged();

private:
    Page* build(WorkStep step);
    Page* buildEnvironment();
    Page* buildConfigure();
    Page* buildRuns();
    Page* buildOverview();
    void adopt(Page* page);
    /// Builds the pages that hold work without a project.
    void buildRemembered();
    /// Both build the step's page if needed, and the second shows it.
    template <typename StepPage>
    StepPage& pageAs(WorkStep step);
    template <typename StepPage>
    StepPage& goTo(WorkStep step);
    void diagnose(const std::string& log);

    WindowParts parts_;
    ProjectSession& project_;
    std::vector<LazyPage*> places_;
    std::map<const Page*, StepHistory*> histories_;
    OverviewPage* overview_ = nullptr;
    bool isStarting_ = true;
};

}  // namespace npuwb::ui
