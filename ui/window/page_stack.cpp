#include "ui/window/page_stack.h"

#include <QAction>

#include "core/io/files.h"
#include "core/project/run_content.h"
#include "ui/accuracy/accuracy_page.h"
#include "ui/configure/configure_page.h"
#include "ui/configure/option_session.h"
#include "ui/environment/environment_page.h"
#include "ui/fusion/fusion_page.h"
#include "ui/loss/loss_page.h"
#include "ui/operators/operators_page.h"
#include "ui/overview/overview_page.h"
#include "ui/page/host_list.h"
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
namespace {

/// Nothing for a saved report, whose page is not a step.
std::optional<WorkStep> stepThatTakes(ContentKind kind) {
    switch (kind) {
    case ContentKind::Predictions: return WorkStep::Predictions;
    case ContentKind::Source: return WorkStep::Port;
    case ContentKind::Snapshot:
    case ContentKind::DeviceText:
    case ContentKind::Log: return WorkStep::Environment;
    case ContentKind::LossLog: return WorkStep::Loss;
    case ContentKind::Dumps: return WorkStep::Operators;
    case ContentKind::Graph:
    case ContentKind::Profile: return WorkStep::Fusion;
    case ContentKind::Report: break;
    }
    return std::nullopt;
}

}  // namespace

PageStack::PageStack(const WindowParts& parts) : parts_(parts), project_(parts.project) {
    const auto addPlace = [this](PageInfo info, std::function<Page*()> buildPage) {
        places_.push_back(new LazyPage(std::move(info), std::move(buildPage), this));
        connect(places_.back(), &LazyPage::created, this, &PageStack::adopt);
    };
    addPlace(OverviewPage::pageInfo(), [this] { return buildOverview(); });
    for (const WorkStep step : allWorkSteps()) {
        addPlace(stepPageInfo(step), [this, step] { return build(step); });
    }
    addPlace(ReportPage::pageInfo(), [] { return new ReportPage; });
    project_.watch(places_);
    places_.front()->page();
    buildRemembered();
    connect(parts.hostSelector, &HostSelector::snapshotChosen, this, [this](const std::string& path) {
        pageAs<EnvironmentPage>(WorkStep::Environment).openSnapshot(path);
        goTo<Page>(WorkStep::Environment);
    });
}

void PageStack::buildRemembered() {
    // A snapshot brings its checks with it.
    const auto followHost = [this] {
        if (parts_.hosts.chosen().isSnapshot()) {
            project_.pageOf(WorkStep::Environment);
        }
    };
    connect(&parts_.hosts, &HostList::hostChanged, this, followHost);
    followHost();
    if (OptionSession::remembersOptions(parts_.settings)) {
        project_.pageOf(WorkStep::Configure);
    }
    isStarting_ = false;
}

template <typename StepPage>
StepPage& PageStack::pageAs(WorkStep step) {
    return dynamic_cast<StepPage&>(project_.pageOf(step));
}

template <typename StepPage>
StepPage& PageStack::goTo(WorkStep step) {
    select(project_.pageOf(step));
    return pageAs<StepPage>(step);
}

Page* PageStack::build(WorkStep step) {
    switch (step) {
    case WorkStep::Environment: return buildEnvironment();
    case WorkStep::Port: return new PortPage(parts_.actions);
    case WorkStep::Configure: return buildConfigure();
    case WorkStep::Predictions: return new AccuracyPage(parts_.actions);
    case WorkStep::Loss: return new LossPage(parts_.actions);
    case WorkStep::Operators: {
        auto* operators = new OperatorsPage(parts_.actions);
        connect(operators, &OperatorsPage::nodeWanted, this, [this](const std::string& graph, const std::string& node) {
            goTo<FusionPage>(WorkStep::Fusion).showNode(graph, node);
        });
        return operators;
    }
    case WorkStep::Fusion: {
        auto* fusion = new FusionPage(parts_.hosts);
        connect(fusion, &FusionPage::diagnosisWanted, this, &PageStack::diagnose);
        return fusion;
    }
    case WorkStep::Runs: break;
    }
    return buildRuns();
}

Page* PageStack::buildEnvironment() {
    auto* environment = new EnvironmentPage(parts_.hosts);
    connect(environment, &EnvironmentPage::hostChoiceWanted, parts_.hostSelector, &HostSelector::popUp);
    connect(environment, &EnvironmentPage::hostEditWanted, parts_.hostSelector, &HostSelector::editChosen);
    return environment;
}

Page* PageStack::buildConfigure() {
    auto* configure = new ConfigurePage(parts_.settings);
    if (!isStarting_) {
        // Options that another window has stored since the start are no part of this project.
        configure->restoreFrom({});
    }
    connect(configure, &ConfigurePage::applyWanted, this,
            [this](const OptionSettings& options) { goTo<PortPage>(WorkStep::Port).useOptions(options); });
    return configure;
}

Page* PageStack::buildRuns() {
    auto* runs = new RunsPage(parts_.hosts, parts_.settings);
    connect(runs, &RunsPage::portWanted, this,
            [this](const std::string& tuneRun) { goTo<PortPage>(WorkStep::Port).useTuneRun(tuneRun); });
    connect(runs, &RunsPage::comparisonReady, this, [this](const RecentEntry& entry, bool isAsked) {
        if (isAsked || pageAs<AccuracyPage>(WorkStep::Predictions).takesUnasked(entry)) {
            reopen(entry);
        }
    });
    connect(runs, &RunsPage::referenceChosen, this,
            [this](const std::string& folder) { goTo<Page>(WorkStep::Operators).open({folder}); });
    connect(runs, &RunsPage::diagnosisWanted, this, &PageStack::diagnose);
    return runs;
}

Page* PageStack::buildOverview() {
    ProjectCommands* commands = &parts_.commands;
    overview_ = new OverviewPage(parts_.actions, project_, *commands, parts_.recent);
    connect(commands, &ProjectCommands::sampleWanted, this, &PageStack::loadSample);
    connect(overview_, &OverviewPage::stepChosen, this, [this](WorkStep step) { goTo<Page>(step); });
    connect(overview_, &OverviewPage::recentChosen, this, &PageStack::reopen);
    connect(&project_, &ProjectSession::failed, overview_, &Page::showError);
    connect(commands, &ProjectCommands::failed, overview_, &Page::showError);
    connect(commands, &ProjectCommands::overviewWanted, this, [this] {
        overview_->clearMessages();
        select(*overview_);
    });
    connect(commands, &ProjectCommands::saved, this, [this](const std::string& path) {
        overview_->clearMessages();
        overview_->showNote(say("Saved {}", path));
    });
    return overview_;
}

void PageStack::adopt(Page* page) {
    page->setParent(this);
    page->hide();
    page->restoreLayout(parts_.settings);
    page->copyCommandAction()->setShortcut(QKeySequence("Ctrl+Alt+C"));
    connect(page, &Page::used, &parts_.recent, &RecentList::add);
    connect(page, &Page::errorShown, this, [this, page] { select(*page); });
    connect(page, &Page::commandsChanged, this, &PageStack::commandsChanged);
    // Port and Configure undo their own edits, Runs only adds to its work, and Environment only observes a host.
    using enum WorkStep;
    const std::optional<WorkStep> step = workStepFromId(page->info().id.toStdString());
    if (step && step != Environment && step != Port && step != Configure && step != Runs) {
        histories_[page] = new StepHistory(*page);
        connect(&project_, &ProjectSession::taken, histories_[page], &StepHistory::clear);
    }
}

std::vector<Page*> PageStack::pages() const {
    std::vector<Page*> built;
    std::ranges::transform(places_, std::back_inserter(built), &LazyPage::built);
    std::erase(built, nullptr);
    return built;
}

void PageStack::diagnose(const std::string& log) {
    // The page comes into view with the log doctor in front, so that it does not ask the host for its chips.
    auto& environment = pageAs<EnvironmentPage>(WorkStep::Environment);
    environment.diagnose(log);
    select(environment);
}

void PageStack::openInputs(const std::vector<std::string>& paths) {
    std::map<ContentKind, std::vector<std::string>> pathsByKind;
    RunContent forRuns;
    try {
        const auto* runs = dynamic_cast<const RunsPage*>(currentPage());
        forRuns = sortRunContent(paths, runs != nullptr && runs->showsForm());
        std::optional<ContentKind> shown;
        for (const ContentKind kind : {ContentKind::Dumps, ContentKind::LossLog}) {
            shown = workStepFromId(currentPage()->info().id.toStdString()) == stepThatTakes(kind) ? kind : shown;
        }
        pathsByKind = sortContent(forRuns.others, shown);
    } catch (const Error& error) {
        return currentPage()->showError(error);
    }
    for (const auto& [kind, group] : pathsByKind) {
        const std::optional<WorkStep> step = stepThatTakes(kind);
        Page& page = step ? project_.pageOf(*step) : places_.back()->page();
        setDialogFolder(parentFolder(group.front()));
        page.open(group);
        select(page);
    }
    const bool isFusionRun = !forRuns.runs.empty() && pageAs<FusionPage>(WorkStep::Fusion).takeRun(forRuns.runs);
    if (isFusionRun) {
        goTo<Page>(WorkStep::Fusion);
    }
    if (forRuns.others.size() + (isFusionRun ? 1 : 0) < paths.size()) {
        goTo<RunsPage>(WorkStep::Runs).take(forRuns);
    }
}

void PageStack::loadSample() {
    const bool isBesideWork = !project_.holdsNoWork();
    const bool getsNoSample = currentPage() == project_.steps().at(WorkStep::Runs)->built() ||
                              currentPage()->info().purpose.isEmpty() ||
                              (isBesideWork && project_.holdsWorkIn(*currentPage()));
    if (getsNoSample) {
        select(*overview_);
    }
    project_.loadSample();
    if (isBesideWork) {
        overview_->showNote(
            say("Your work is kept, so the built-in sample fills only the empty steps. To see the whole sample, start "
                "a new project first."));
    }
}

void PageStack::reopen(const RecentEntry& entry) {
    if (entry.isProject()) {
        return parts_.commands.open(entry.paths.front());
    }
    for (LazyPage* place : places_) {
        if (place->info().id == entry.page) {
            place->page().reopen(entry);
            select(place->page());
        }
    }
}

void PageStack::select(Page& page) {
    // A stacked widget measures all its pages, so a page is added only when it is first shown.
    if (indexOf(&page) < 0) {
        addWidget(&page);
    }
    setCurrentWidget(&page);
    Q_EMIT selected(&page);
}

void PageStack::exportReport() {
    // Its progress and its Cancel button are there.
    select(*overview_);
    overview_->exportAction()->trigger();
}

}  // namespace npuwb::ui
