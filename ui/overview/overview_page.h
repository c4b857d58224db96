#pragma once

#include "ui/shell/page.h"

namespace npuwb::ui {

/// The steps with their state, the next thing to do, and what was opened recently.
class OverviewPage : public Page {
    Q_OBJECT

public:
    OverviewPage(const ShellActions& shell, const std::vector<Page*>& pages, RecentList& recent);

Q_SIGNALS:
    void pageChosen(npuwb::ui::Page* page);
    void recentChosen(const npuwb::ui::RecentEntry& entry);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void showSteps();
    QWidget* makeStep(Page* page);
    void showRecent();

    std::vector<Page*> steps_;
    RecentList& recent_;
    QBoxLayout* stepRows_;
    QBoxLayout* recentRows_;
};

}  // namespace npuwb::ui
