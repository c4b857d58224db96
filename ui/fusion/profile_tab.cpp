#include "ui/fusion/profile_tab.h"

#include <QAction>
#include <QLineEdit>
#include <QPushButton>
#include <QStackedLayout>
#include <QTabBar>

#include "core/fusion/profile/report.h"
#include "core/fusion/report.h"
#include "core/fusion/step.h"
#include "core/io/files.h"
#include "core/project/project.h"
#include "ui/charts/view.h"
#include "ui/page/empty_state.h"
#include "ui/page/layouts.h"
#include "ui/report/blocks_view.h"
#include "ui/theme/text.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/job_runner.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/table_view.h"

namespace npuwb::ui {

ProfileTab::ProfileTab(JobRunner* runner) : runner_(runner) {
    createActions();
    auto* empty = new EmptyState({actions_.openFolder, actions_.openFiles, actions_.sample},
                                 say("After a run with profiling on, export its tables on the host"),
                                 "msprof --export=on --output=PROFILING_DIR");
    empty->setText(say("Drop a profile"),
                   say("A PROF folder, or an op_summary, kernel_details, op_statistic or fusion_op CSV. Drop the "
                       "folders of two runs, with fusion off and on, to see the gain."));
    pages_ = new QStackedLayout(this);
    pages_->addWidget(empty);
    pages_->addWidget(createResults());
}

void ProfileTab::createActions() {
    const auto openFolder = [this] {
        if (const auto folder = askForFolder(this, say("Open a profile"))) {
            open({*folder});
        }
    };
    const auto compareWith = [this](auto ask) {
        return [this, ask] {
            if (const auto path = ask(this, say("Open the profile of the other run"))) {
                open({shown_->pair.paths.front(), *path});
            }
        };
    };
    const auto swap = [this] { open({shown_->pair.paths[1], shown_->pair.paths[0]}, ProfileOrder::AsGiven); };
    actions_ = {
        .openFiles = decorated(makeAction(this, "openProfile", say("Open files…"),
                                          [this] { open(askForFiles(this, say("Open a profile"))); }),
                               "report"),
        .openFolder = decorated(makeAction(this, "openProfileFolder", say("Open folder…"), openFolder), "folder"),
        .compareFolder = decorated(
            makeAction(this, "compareProfileFolder", say("Compare with a folder…"), compareWith(askForFolder)),
            "compare", say("Add the other run, with its graph dumps, to see the gain")),
        .compareFile = makeAction(this, "compareProfileFile", say("Compare with a file…"), compareWith(askForFile)),
        .swap = decorated(makeAction(this, "swapProfiles", say("Swap"), swap), "swap",
                          say("Exchange the run with fusion off and the run with fusion on")),
        .sample = decorated(makeAction(this, "sampleProfile", say("Load sample"), [this] { loadSample(); }), "sample"),
    };
    for (QAction* action : {actions_.compareFolder, actions_.compareFile, actions_.swap}) {
        action->setEnabled(false);
    }
}

QWidget* ProfileTab::createResults() {
    source_ = new ElidedLabel;
    swap_ = makeButton(actions_.swap);
    QBoxLayout* bar = fittingRowOf({{source_, 1}, swap_});
    for (QAction* action : {actions_.compareFolder, actions_.openFiles, actions_.openFolder}) {
        bar->addWidget(makeButton(action));
    }

    viewBar_ = new QTabBar;
    viewBar_->setObjectName("profileViews");
    viewBar_->setDrawBase(false);
    viewBar_->setExpanding(false);
    viewBar_->setUsesScrollButtons(false);
    run_ = new ComboBox;
    run_->setObjectName("profileRun");
    run_->addItems({say("Fusion off"), say("Fusion on")});
    filter_ = new QLineEdit;
    filter_->setObjectName("profileFilter");
    filter_->setPlaceholderText(say("Filter"));
    filter_->setClearButtonEnabled(true);
    filter_->setMaximumWidth(fontMetrics().height() * 14);
    QBoxLayout* choices = rowOf({viewBar_, nullptr, run_, filter_});

    chart_ = new ChartView;
    chart_->setObjectName("profileChart");
    chartCard_ = makeCard("card", 10);
    layoutOf(chartCard_)->addWidget(chart_);
    table_ = new TableView;
    table_->setObjectName("profileTable");
    QFrame* tableCard = makeCard("card", 3);
    layoutOf(tableCard)->addWidget(table_);
    connect(viewBar_, &QTabBar::currentChanged, this, &ProfileTab::showView);
    connect(run_, &QComboBox::currentIndexChanged, this, &ProfileTab::listViews);
    connect(filter_, &QLineEdit::textChanged, table_, &TableView::setFilter);

    headline_ = new QVBoxLayout;
    return paneOf(columnOf({bar, choices, headline_, {splitBetween(Qt::Horizontal, chartCard_, tableCard, 38), 1}}));
}

std::vector<ProfileTab::View> ProfileTab::viewsOf(const ProfilePair& pair, const Profile& profile) {
    using enum ProfileGrouping;
    std::vector<View> views;
    if (pair.gain) {
        views.push_back({msg("Gain"), gainHeadline(*pair.gain), {gainChart(*pair.gain)}, gainTable(*pair.gain)});
    }
    const Callout headline = profileHeadline(profile);
    for (const ProfileGrouping grouping : {Operator, Type, Core, Collective}) {
        if (const std::vector<TimeShare> shares = timeShares(profile, grouping); !shares.empty()) {
            views.push_back(
                {groupingTitle(grouping), headline, {shareChart(shares, 14)}, shareTable(shares, grouping)});
        }
    }
    if (!profile.fusedOperators.empty() || profile.kind == ProfileKind::FusionOp) {
        views.push_back({msg("Fused operators"), headline, {}, fusedOperatorTable(profile)});
    }
    if (views.empty()) {
        views.push_back({groupingTitle(Operator), headline, {}, shareTable({}, Operator)});
    }
    return views;
}

void ProfileTab::open(const std::vector<std::string>& paths, ProfileOrder order) {
    if (!paths.empty()) {
        start([paths] { return paths; }, order);
    }
}

void ProfileTab::loadSample() {
    start(sampleProfilePaths, ProfileOrder::AsGiven);
}

void ProfileTab::reload() {
    open(paths_, ProfileOrder::AsGiven);
}

void ProfileTab::start(std::function<std::vector<std::string>()> findPaths, ProfileOrder order) {
    runner_->start([this, findPaths = std::move(findPaths), order](const Job& job, const JobRunner::Deliver& deliver) {
        const auto shown = std::make_shared<Shown>(Shown{readProfilePair(findPaths(), order, job)});
        for (const Profile& profile : shown->pair.profiles) {
            shown->views.push_back(viewsOf(shown->pair, profile));
        }
        deliver([this, shown] { display(shown); });
    });
}

void ProfileTab::display(std::shared_ptr<const Shown> shown) {
    const bool isPair = shown->pair.gain.has_value();
    if (!shown_ || shown_->pair.paths != shown->pair.paths) {
        const QSignalBlocker quietBar(viewBar_);
        const QSignalBlocker quietRun(run_);
        viewBar_->setCurrentIndex(0);
        run_->setCurrentIndex(isPair ? 1 : 0);
        filter_->clear();
    }
    shown_ = std::move(shown);
    paths_ = shown_->pair.paths;
    actions_.compareFolder->setEnabled(true);
    actions_.compareFile->setEnabled(true);
    actions_.swap->setEnabled(isPair);
    swap_->setVisible(isPair);
    source_->setText(toQt(profilePairTitle(shown_->pair)));
    chart_->setStamp(stamp().empty() ? QString() : say("Synthetic"));
    listViews();
    pages_->setCurrentIndex(1);
    Q_EMIT changed();
    Q_EMIT workChanged();
    if (stamp().empty()) {
        Q_EMIT opened(source_->text(), shown_->pair.paths);
    }
}

const std::vector<ProfileTab::View>& ProfileTab::currentViews() const {
    return shown_->views[shown_->pair.gain ? static_cast<std::size_t>(run_->currentIndex()) : 0];
}

void ProfileTab::listViews() {
    const QSignalBlocker whileListing(viewBar_);
    const QString wanted = viewBar_->currentIndex() > 0 ? viewBar_->tabText(viewBar_->currentIndex()) : QString();
    while (viewBar_->count() > 0) {
        viewBar_->removeTab(0);
    }
    for (const View& view : currentViews()) {
        if (const int index = viewBar_->addTab(toQt(view.title)); viewBar_->tabText(index) == wanted) {
            viewBar_->setCurrentIndex(index);
        }
    }
    viewBar_->updateGeometry();  // A hidden bar does not ask for room by itself.
    // The run can be chosen only outside the gain view, so choosing one must not switch to that view.
    if (!wanted.isEmpty() && shown_->pair.gain && viewBar_->currentIndex() == 0) {
        viewBar_->setCurrentIndex(1);
    }
    showView();
}

void ProfileTab::showView() {
    const View& view = currentViews()[static_cast<std::size_t>(viewBar_->currentIndex())];
    run_->setVisible(shown_->pair.gain && viewBar_->currentIndex() > 0);
    clearLayout(headline_);
    QWidget* callout = makeCallout(view.headline);
    headline_->addWidget(callout);
    callout->show();
    chartCard_->setVisible(!view.charts.empty());
    chart_->setCharts(view.charts);
    table_->setTable(view.table);
}

std::optional<StepState> ProfileTab::state() const {
    return shown_ ? std::optional(fusionState(shown_->pair)) : std::nullopt;
}

void ProfileTab::storeIn(Project& project) const {
    project.fusion.profiles = paths_;
}

void ProfileTab::restoreFrom(const Project& project) {
    paths_ = project.fusion.profiles;
    shown_.reset();
    pages_->setCurrentIndex(0);
    for (QAction* action : {actions_.compareFolder, actions_.compareFile, actions_.swap}) {
        action->setEnabled(false);
    }
    reload();
}

std::string ProfileTab::command() const {
    if (!shown_) {
        return {};
    }
    const bool isPair = shown_->pair.gain.has_value();
    if (isPair && viewBar_->currentIndex() == 0 && std::ranges::all_of(paths_, isFolder)) {
        return commandLine(FusionFolders{paths_[0], paths_[1]});
    }
    return commandLine(ProfileCommand{paths_.at(isPair ? static_cast<std::size_t>(run_->currentIndex()) : 0)});
}

TabReport ProfileTab::report() const {
    if (!shown_) {
        return {};
    }
    return {shown_->pair.gain ? "fusion-gain" : "profile", profilePairFiles(shown_->pair),
            [shown = shown_](const Job& /*job*/) { return profilePairDocument(shown->pair); }};
}

Message ProfileTab::stamp() const {
    return shown_ ? profilePairStamp(shown_->pair) : Message();
}

std::vector<QAction*> ProfileTab::commands() const {
    return {actions_.openFiles, actions_.openFolder, actions_.compareFolder, actions_.compareFile, actions_.swap};
}

}  // namespace npuwb::ui
