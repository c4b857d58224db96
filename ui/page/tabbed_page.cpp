#include "ui/page/tabbed_page.h"

#include <QBoxLayout>
#include <QStackedWidget>
#include <QTabBar>

#include "core/base/strings.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/job_runner.h"

namespace npuwb::ui {

TabbedPage::TabbedPage(PageInfo info) : Page(std::move(info)), views_(new QStackedWidget) {
    header()->addStretch();
    header()->addWidget(createTabBar());
    header()->addSpacing(10);
    addOutputButtons();
    body()->addWidget(views_, 1);
    connect(tabBar(), &QTabBar::currentChanged, this, [this](int index) {
        views_->setCurrentIndex(index);
        followTab();
        Q_EMIT commandsChanged();
    });
    connect(this, &Page::errorShown, this, [this] { failedRunner_ = nullptr; });
}

void TabbedPage::addTab(PageTab* tab, const char* id, const QString& title) {
    const QSignalBlocker whileBuilding(tabBar());
    ids_.append(id);
    tabs_.push_back(tab);
    views_->addWidget(tab);
    tabBar()->addTab(title);
    tabActions_.push_back(makeAction(
        this, "showTab", title, [this, tab] { select(tab); }, QKeySequence("Alt+" + QString::number(ids_.size()))));
    connect(tab, &PageTab::changed, this, &TabbedPage::followTab);
    connect(tab, &PageTab::workChanged, this, &Page::workChanged);
    connect(tab, &PageTab::copyWanted, this, &TabbedPage::copyToClipboard);
}

JobRunner* TabbedPage::addTabRunner() {
    JobRunner* runner = addRunner();
    connect(runner, &JobRunner::failed, this, [this, runner] { failedRunner_ = runner; });
    connect(runner, &JobRunner::busyChanged, this, [this, runner] {
        if (runner->isBusy() && runner == failedRunner_) {
            clearError();
        }
    });
    return runner;
}

void TabbedPage::showTab(const QString& id) {
    if (!hasTab(id)) {
        throw Error(msg("There is no tab {}. Give --tab one of: {}.", inQuotes(id.toStdString()),
                        ids_.join(", ").toStdString()));
    }
    tabBar()->setCurrentIndex(static_cast<int>(ids_.indexOf(id.toLower())));
}

void TabbedPage::reload() {
    currentTab()->reload();
}

std::vector<QAction*> TabbedPage::commands() const {
    std::vector<QAction*> all = tabActions_;
    all.push_back(nullptr);
    std::ranges::copy(currentTab()->commands(), std::back_inserter(all));
    all.insert(all.end(), {nullptr, copyCommandAction()});
    return all;
}

std::string TabbedPage::command() const {
    return currentTab() == nullptr ? std::string() : currentTab()->command();
}

void TabbedPage::storeIn(Project& project) const {
    for (const PageTab* tab : tabs_) {
        tab->storeIn(project);
    }
}

void TabbedPage::restoreFrom(const Project& project) {
    beginRestoring();
    failedRunner_ = nullptr;
    for (PageTab* tab : tabs_) {
        tab->restoreFrom(project);
    }
    followTab();
    Q_EMIT stateChanged();
}

void TabbedPage::select(PageTab* tab) {
    tabBar()->setCurrentIndex(views_->indexOf(tab));
}

PageTab* TabbedPage::currentTab() const {
    return static_cast<PageTab*>(views_->currentWidget());
}

void TabbedPage::followTab() {
    TabReport report = (isVisible() ? currentTab() : mainTab())->report();
    setReport(report.fileName, std::move(report.inputs), std::move(report.make));
    setStamp(currentStamp());
    followCommand();
}

void TabbedPage::showEvent(QShowEvent* /*event*/) {
    followTab();
}

void TabbedPage::hideEvent(QHideEvent* /*event*/) {
    followTab();
}

}  // namespace npuwb::ui
