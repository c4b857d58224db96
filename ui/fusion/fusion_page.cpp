#include "ui/fusion/fusion_page.h"

#include "core/io/files.h"
#include "core/project/project.h"
#include "ui/fusion/cases_tab.h"
#include "ui/fusion/graph_tab.h"
#include "ui/fusion/profile_tab.h"
#include "ui/runs/run_view.h"
#include "ui/theme/text.h"

namespace npuwb::ui {

FusionPage::FusionPage(HostList& hosts)
    : TabbedPage(stepPageInfo(WorkStep::Fusion)),
      cases_(new CasesTab(hosts, addTabRunner())),
      graph_(new GraphTab(addTabRunner())),
      profile_(new ProfileTab(addTabRunner())) {
    addTab(cases_, "cases", say("Cases and flags"));
    addTab(graph_, "graph", say("Graph"));
    addTab(profile_, "profile", say("Profile"));
    for (const PageTab* tab : tabs()) {
        connect(tab, &PageTab::changed, this, &Page::stateChanged);
    }
    connect(profile_, &ProfileTab::opened, this, [this](const QString& title, const std::vector<std::string>& paths) {
        addToRecent({info().id, title, paths});
    });
    connect(cases_->view(), &RunView::diagnosisWanted, this, &FusionPage::diagnosisWanted);
    followTab();
}

StepState FusionPage::state() const {
    std::optional<StepState> state = cases_->state();
    if (!state && !cases_->holdsInputs()) {
        state = profile_->state();
    }
    const bool hasInputs = cases_->holdsInputs() || profile_->holdsInputs() || graph_->holdsUnreadGraphs();
    return state.value_or(stateWithoutResult(WorkStep::Fusion, hasInputs));
}

void FusionPage::readAgain() {
    Project part;
    storeIn(part);
    graph_->restoreFrom(part);
    profile_->restoreFrom(part);
}

void FusionPage::open(const std::vector<std::string>& paths) {
    endRestoring();
    try {
        const bool isProfile = detectContent(paths.front()) == ContentKind::Profile;
        clearError();
        if (isProfile) {
            select(profile_);
            profile_->open(paths);
        } else {
            select(graph_);
            graph_->open(paths);
            Q_EMIT used({info().id, toQt(listOf(distinctNames(paths), 3)), paths});
        }
    } catch (const Error& error) {
        showError(error);
    }
}

void FusionPage::showNode(const std::string& graphFile, const std::string& node) {
    clearError();
    select(graph_);
    graph_->showNode(graphFile, node);
}

bool FusionPage::takeRun(std::vector<std::string>& runs) {
    for (auto run = runs.begin(); run != runs.end(); ++run) {
        try {
            cases_->openRun(*run);
        } catch (const Error&) {
            continue;  // The run is of another kind or damaged; the Runs page handles it.
        }
        runs.erase(run);
        clearError();
        select(cases_);
        return true;
    }
    return false;
}

void FusionPage::loadSample() {
    for (PageTab* tab : tabs()) {
        if ((isVisible() && tab == currentTab()) || !tab->report().make) {
            tab->loadSample();
        }
    }
}

PageTab* FusionPage::mainTab() const {
    const std::initializer_list<PageTab*> byWeight = {cases_, profile_, graph_};
    const auto* found = std::ranges::find_if(byWeight, [](const PageTab* tab) { return bool(tab->report().make); });
    return found == byWeight.end() ? currentTab() : *found;
}

}  // namespace npuwb::ui
