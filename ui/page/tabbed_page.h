#pragma once

#include <algorithm>

#include "ui/page/page.h"
#include "ui/page/page_tab.h"

class QStackedWidget;

namespace npuwb::ui {

/// A page whose menu, stamp, command and Export PDF are those of the tab in front.
class TabbedPage : public Page {
    Q_OBJECT

public:
    explicit TabbedPage(PageInfo info);

    bool hasTab(const QString& id) const override { return ids_.contains(id.toLower()); }
    bool hasActiveRun() const override { return std::ranges::any_of(tabs_, &PageTab::hasActiveRun); }
    void showTab(const QString& id) override;
    void reload() override;
    std::vector<QAction*> commands() const override;
    std::string command() const override;
    void storeIn(Project& project) const override;
    void restoreFrom(const Project& project) override;

protected:
    void addTab(PageTab* tab, const char* id, const QString& title);
    /// Like `addRunner`. Starting the runner again clears its own error, but not the error of another tab.
    JobRunner* addTabRunner();
    void select(PageTab* tab);
    const std::vector<PageTab*>& tabs() const { return tabs_; }
    PageTab* currentTab() const;
    void followTab();

    /// The tab whose report stands for the page while Overview is shown.
    virtual PageTab* mainTab() const { return currentTab(); }
    virtual Message currentStamp() const { return currentTab()->stamp(); }

    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    QStringList ids_;
    std::vector<PageTab*> tabs_;
    QStackedWidget* views_;
    std::vector<QAction*> tabActions_;
    /// The one whose error is shown, if any.
    JobRunner* failedRunner_ = nullptr;
};

}  // namespace npuwb::ui
