#include "ui/window/page_stack.h"

#include <QAction>

#include "core/io/files.h"
#include "core/project/run_content.h"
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
#include "ui/widgets/file_dialogs.h"
#include "ui/window/host_selector.h"

namespace npuwb::ui {

PageStack::PageStack(const WindowParts& parts) : project_(parts.project), projectCommands_(parts.commands) {
    createPages(parts);
    project_.watch(pages_);
    createOverview(parts);
    for (const auto& [step, page] : project_.steps()) {
        // Port and Configure undo their own edits, Runs only adds to its work, and Environment only observes a host.
        using enum WorkStep;
        if (step != Environment && step != Port && step != Configure && step != Runs) {
            histories_[page] = new StepHistory(*page);
            connect(&project_, &ProjectSession::taken, histories_[page], &StepHistory::clear);
        }
    }
    for (Page* page : pages_) {
        page->setParent(this);
        page->hide();
        page->restoreLayout(parts.settings);
        connect(page, &Page::used, &parts.recent, &RecentList::add);
        connect(page, &Page::errorShown, this, [this, page] { select(page); });
    }
}

void PageStack::createPages(const WindowParts& parts) {
    auto* environment = new EnvironmentPage(parts.hosts);
    auto* port = new PortPage(parts.actions);
    auto* configure = new ConfigurePage(parts.settings);
    auto* accuracy = new AccuracyPage(parts.actions);
    auto* loss = new LossPage(parts.actions);
    auto* operators = new OperatorsPage(parts.actions);
    fusion_ = new FusionPage(parts.hosts);
    runs_ = new RunsPage(parts.hosts, parts.settings);
    // A new page needs only a place in this list.
    pages_ = {environment, port, configure, accuracy, loss, operators, fusion_, runs_, new ReportPage};
    loss->listUnder(*accuracy);
    operators->listUnder(*accuracy);

    connect(environment, &EnvironmentPage::hostChoiceWanted, parts.hostSelector, &HostSelector::popUp);
    connect(environment, &EnvironmentPage::hostEditWanted, parts.hostSelector, &HostSelector::editChosen);
    connect(parts.hostSelector, &HostSelector::snapshotChosen, this, [this, environment](const std::string& path) {
        environment->openSnapshot(path);
        select(environment);
    });
    connect(configure, &ConfigurePage::applyWanted, this, [this, port](const OptionSettings& options) {
        port->useOptions(options);
        select(port);
    });
    connect(runs_, &RunsPage::portWanted, this, [this, port](const std::string& tuneRun) {
        port->useTuneRun(tuneRun);
        select(port);
    });
    connect(operators, &OperatorsPage::nodeWanted, this, [this](const std::string& graph, const std::string& node) {
        fusion_->showNode(graph, node);
        select(fusion_);
    });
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

void PageStack::createOverview(const WindowParts& parts) {
    overview_ = new OverviewPage(parts.actions, project_, projectCommands_, parts.recent);
    pages_.insert(pages_.begin(), overview_);
    project_.protectInputsIn(*overview_);
    connect(&projectCommands_, &ProjectCommands::sampleWanted, this, &PageStack::loadSample);
    connect(overview_, &OverviewPage::pageChosen, this, &PageStack::select);
    connect(overview_, &OverviewPage::recentChosen, this, &PageStack::reopen);
    connect(&project_, &ProjectSession::failed, overview_, &Page::showError);
    connect(&projectCommands_, &ProjectCommands::failed, overview_, &Page::showError);
    connect(&projectCommands_, &ProjectCommands::overviewWanted, this, [this] {
        overview_->clearMessages();
        select(overview_);
    });
    connect(&projectCommands_, &ProjectCommands::saved, this, [this](const std::string& path) {
        overview_->clearMessages();
        overview_->showNote(say("Saved {}", path));
    });
}

void PageStack::openInputs(const std::vector<std::string>& paths) {
    std::map<ContentKind, std::vector<std::string>> pathsByKind;
    RunContent forRuns;
    try {
        forRuns = sortRunContent(paths, runs_->showsForm());
        std::optional<ContentKind> shown;
        for (const ContentKind kind : {ContentKind::Dumps, ContentKind::LossLog}) {
            shown = currentPage()->accepts(kind) ? kind : shown;
        }
        pathsByKind = sortContent(forRuns.others, shown);
    } catch (const Error& error) {
        return currentPage()->showError(error);
    }
    for (const auto& [kind, group] : pathsByKind) {
        Page* page = *std::ranges::find_if(pages_, [kind = kind](const Page* other) { return other->accepts(kind); });
        setDialogFolder(parentFolder(group.front()));
        page->open(group);
        select(page);
    }
    const bool isFusionRun = fusion_->takeRun(forRuns.runs);
    if (isFusionRun) {
        select(fusion_);
    }
    if (forRuns.others.size() + (isFusionRun ? 1 : 0) < paths.size()) {
        select(runs_);
        runs_->take(forRuns);
    }
}

void PageStack::loadSample() {
    const bool isBesideWork = !project_.holdsNoWork();
    const bool getsNoSample = currentPage() == runs_ || currentPage()->info().purpose.isEmpty() ||
                              (isBesideWork && project_.holdsWorkIn(*currentPage()));
    if (getsNoSample) {
        select(overview_);
    }
    project_.loadSample();
    if (isBesideWork) {
        overview_->showNote(
            say("Your work stays, so only the empty steps get a sample. For the whole sample, start a "
                "new project first."));
    }
}

void PageStack::reopen(const RecentEntry& entry) {
    if (entry.isProject()) {
        return projectCommands_.open(entry.paths.front());
    }
    for (Page* page : pages_) {
        if (page->info().id == entry.page) {
            page->reopen(entry);
            select(page);
        }
    }
}

void PageStack::select(Page* page) {
    // A stack measures all its pages, so each joins only when it is first shown.
    if (indexOf(page) < 0) {
        addWidget(page);
    }
    setCurrentWidget(page);
    Q_EMIT selected(page);
}

void PageStack::exportReport() {
    // Its progress and its Cancel button are there.
    select(overview_);
    overview_->exportAction()->trigger();
}

}  // namespace npuwb::ui
