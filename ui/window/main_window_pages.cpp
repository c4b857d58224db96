// Creates the pages, and hands work from one to another.
#include <QStackedWidget>

#include "ui/accuracy/accuracy_page.h"
#include "ui/configure/configure_page.h"
#include "ui/environment/environment_page.h"
#include "ui/fusion/fusion_page.h"
#include "ui/loss/loss_page.h"
#include "ui/operators/operators_page.h"
#include "ui/overview/overview_page.h"
#include "ui/page/step_history.h"
#include "ui/port/port_page.h"
#include "ui/project/commands.h"
#include "ui/project/session.h"
#include "ui/runs/runs_page.h"
#include "ui/saved_report/report_page.h"
#include "ui/theme/text.h"
#include "ui/window/host_selector.h"
#include "ui/window/main_window.h"
#include "ui/window/side_bar.h"

namespace npuwb::ui {

void MainWindow::createPages() {
    auto* environment = new EnvironmentPage(hosts_);
    connect(environment, &EnvironmentPage::hostChoiceWanted, hostSelector_, &HostSelector::popUp);
    connect(environment, &EnvironmentPage::hostEditWanted, hostSelector_, &HostSelector::editChosen);
    connect(hostSelector_, &HostSelector::snapshotChosen, this, [this, environment](const std::string& path) {
        environment->openSnapshot(path);
        select(environment);
    });
    auto* port = new PortPage(actions_);
    auto* configure = new ConfigurePage(settings_);
    connect(configure, &ConfigurePage::applyWanted, this, [this, port](const OptionSettings& options) {
        port->useOptions(options);
        select(port);
    });
    auto* accuracy = new AccuracyPage(actions_);
    pages_ = {environment, port, configure, accuracy};
    auto* operators = new OperatorsPage(actions_);
    for (Page* detail : std::initializer_list<Page*>{new LossPage(actions_), operators}) {
        detail->listUnder(*accuracy);
        pages_.push_back(detail);
    }
    fusion_ = new FusionPage(hosts_);
    pages_.push_back(fusion_);
    connect(operators, &OperatorsPage::nodeWanted, this, [this](const std::string& graph, const std::string& node) {
        fusion_->showNode(graph, node);
        select(fusion_);
    });
    createRunsPage(environment, accuracy, operators);
    pages_.push_back(new ReportPage);
    createOverview();
    for (Page* page : pages_) {
        page->setParent(stack_);
        page->hide();
        page->restoreLayout(settings_);
        connect(page, &Page::used, &recent_, &RecentList::add);
        connect(page, &Page::commandsChanged, this, &MainWindow::fillPageMenu);
        connect(page, &Page::errorShown, this, [this, page] { select(page); });
    }
    sideBar_ = new SideBar(pages_, hostSelector_, *project_);
    connect(sideBar_, &SideBar::pageChosen, this, &MainWindow::select);
}

void MainWindow::createRunsPage(EnvironmentPage* environment, AccuracyPage* accuracy, Page* operators) {
    runs_ = new RunsPage(hosts_, settings_);
    pages_.push_back(runs_);
    connect(runs_, &RunsPage::comparisonReady, this,
            [this, accuracy, handedOver = std::vector<std::string>()](const RecentEntry& entry, bool isAsked) mutable {
                const CompareRequest& held = accuracy->session().request();
                const bool holdsNoWork = held == CompareRequest() || held.paths() == sampleCompareRequest().paths() ||
                                         held.paths() == handedOver;
                if (isAsked || holdsNoWork) {
                    handedOver = entry.paths;
                    reopen(entry);
                }
            });
    connect(runs_, &RunsPage::referenceChosen, this, [this, operators](const std::string& folder) {
        operators->open({folder});
        select(operators);
    });
    const auto diagnose = [this, environment](const std::string& log) {
        environment->diagnose(log);
        select(environment);
    };
    connect(runs_, &RunsPage::diagnosisWanted, this, diagnose);
    connect(fusion_, &FusionPage::diagnosisWanted, this, diagnose);
}

void MainWindow::createOverview() {
    project_->watch(pages_);
    // First, since Overview shows the window's modified mark too.
    connect(project_.get(), &ProjectSession::changed, this, &MainWindow::showTitle);
    overview_ = new OverviewPage(actions_, *project_, *projectCommands_, recent_);
    pages_.insert(pages_.begin(), overview_);
    project_->protectInputsIn(*overview_);
    // Port and Configure undo their own edits, and Runs only ever adds to its work.
    for (const WorkStep step : {WorkStep::Predictions, WorkStep::Loss, WorkStep::Operators, WorkStep::Fusion}) {
        connect(project_.get(), &ProjectSession::taken, new StepHistory(*project_->steps().at(step)),
                &StepHistory::clear);
    }
    connect(projectCommands_, &ProjectCommands::sampleWanted, this, &MainWindow::loadSample);
    connect(overview_, &OverviewPage::pageChosen, this, &MainWindow::select);
    connect(overview_, &OverviewPage::recentChosen, this, &MainWindow::reopen);
    connect(project_.get(), &ProjectSession::failed, overview_, &Page::showError);
    connect(projectCommands_, &ProjectCommands::failed, overview_, &Page::showError);
    connect(projectCommands_, &ProjectCommands::overviewWanted, this, [this] {
        overview_->clearMessages();
        select(overview_);
    });
    connect(projectCommands_, &ProjectCommands::saved, this, [this](const std::string& path) {
        overview_->clearMessages();
        overview_->showNote(say("Saved {}", path));
    });
}

}  // namespace npuwb::ui
