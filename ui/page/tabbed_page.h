#pragma once

#include "ui/page/page.h"
#include "ui/page/page_tab.h"

class QStackedWidget;
class QTabBar;

namespace npuwb::ui {

/// A page whose menu, stamp, command and Export PDF are those of the tab in front.
class TabbedPage : public Page {
    Q_OBJECT

public:
    explicit TabbedPage(PageInfo info);

    bool hasTab(const QString& id) const;
    void showTab(const QString& id) override;
    void reload() override;
    std::vector<QAction*> commands() const override;
    std::string command() const override;
    void storeIn(Project& project) const override;
    void restoreFrom(const Project& project) override;

protected:
    void addTab(PageTab* tab, const char* id, const QString& title);
    /// As `addRunner`; its error goes when it starts again, and that of another tab stays.
    JobRunner* addTabRunner();
    void select(PageTab* tab);
    PageTab* currentTab() const;
    void followTab();

    /// The tab whose report stands for the page while Overview is shown.
    virtual PageTab* mainTab() const { return currentTab(); }
    virtual Message currentStamp() const { return currentTab()->stamp(); }

    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    QStringList ids_;
    QTabBar* tabBar_;
    QStackedWidget* views_;
    std::vector<QAction*> tabActions_;
    /// The one whose error is shown, if any.
    JobRunner* failedRunner_ = nullptr;
};

}  // namespace npuwb::ui
