#include "ui/runs/runs_page.h"

#include "core/io/bytes.h"
#include "core/io/files.h"
#include "core/io/json_file.h"
#include "core/io/sample_paths.h"
#include "core/project/project.h"
#include "core/project/run_content.h"
#include "core/project/run_kinds.h"
#include "core/project/run_settings.h"
#include "core/project/sample_project.h"
#include "core/runs/report.h"
#include "core/runs/tune/offer.h"
#include "ui/runs/run_tabs.h"
#include "ui/runs/run_view.h"
#include "ui/theme/text.h"
#include "ui/widgets/job_bar.h"
#include "ui/widgets/question.h"

namespace npuwb::ui {
namespace {

bool hasRunGoneWell(const RunRecord& run) {
    return run.state == RunState::Finished &&
           std::ranges::none_of(run.steps, [](const StepRecord& step) { return toneOf(step.outcome) == Tone::Bad; });
}

}  // namespace

RunsPage::RunsPage(HostList& hosts, QSettings& settings)
    : TabbedPage(stepPageInfo(WorkStep::Runs)), values_(new FormValues(settings, this)) {
    for (const RunForm& form : {sweepForm(), previewForm(), tuneForm(), captureForm()}) {
        auto* tab = new FormTab(form, *values_, hosts, addRunner());
        forms_.push_back(tab);
        addTab(tab, form.kind.c_str(), toQt(runKindName(form.kind)));
        connect(tab, &FormTab::refused, this, &Page::showError);
        connect(tab, &FormTab::accepted, this, [this] {
            clearError();
            jobBar()->showNote({});
        });
        watch(tab);
    }
    history_ = new HistoryTab(hosts, addRunner(), addTabRunner());
    addTab(history_, "history", say("History"));
    watch(history_);
    latest_ = forms_.front();
}

void RunsPage::keep(const RunTab& tab) {
    const std::string folder = tab.session().runAsOfNow().folder;
    std::erase(runs_, folder);
    runs_.push_back(folder);
    Q_EMIT workChanged();
}

void RunsPage::follow(RunTab* tab) {
    const RunSession& session = tab->session();
    const std::optional<RunRecord>& run = session.run();
    if (run && !runs_.empty() && run->folder == absolutePath(runs_.back())) {
        newest_ = session.outcome() ? runState(*run, *session.outcome()) : tab->passingState(WorkStep::Runs);
    }
    latest_ = tab;
    followTab();
    Q_EMIT stateChanged();
}

void RunsPage::watch(RunTab* tab) {
    connect(&tab->session(), &RunSession::changed, this, [this, tab] { follow(tab); });
    connect(&tab->session(), &RunSession::started, this, [this, tab] {
        const RunRecord run = tab->session().runAsOfNow();
        keep(*tab);
        follow(tab);
        Q_EMIT used({info().id, toQt(describeRun(run)), {run.folder}});
        history_->refresh();
    });
    connect(&tab->session(), &RunSession::finished, this, [this, tab] {
        if (tab == history_ && tab->session().runAsOfNow().kind != "fusion") {
            keep(*tab);
            follow(tab);
        }
        history_->refresh();
        // This page explains a failure and tuned settings, so it stays in view for those.
        if (const RunRecord run = tab->session().runAsOfNow();
            tab->isVisible() && hasRunGoneWell(run) && !isTuneRun(run)) {
            handOver(*tab, false);
        }
    });
    connect(tab->view(), &RunView::comparisonWanted, this, [this, tab] { handOver(*tab, true); });
    connect(tab->view(), &RunView::referenceWanted, this,
            [this, tab] { Q_EMIT referenceChosen(tab->session().outcome()->referenceFolder); });
    connect(tab->view(), &RunView::tuningWanted, this, [this, tab] { tune(*tab); });
    connect(tab->view(), &RunView::repeatWanted, this, [this, tab] { repeat(*tab); });
    connect(tab->view(), &RunView::portWanted, this, &RunsPage::portWanted);
    connect(tab->view(), &RunView::diagnosisWanted, this, &RunsPage::diagnosisWanted);
}

void RunsPage::handOver(const RunTab& tab, bool isAsked) {
    if (const std::optional<CompareRequest>& request = tab.session().outcome()->comparison) {
        Q_EMIT comparisonReady(
            {"accuracy", toQt(describeRun(tab.session().runAsOfNow())), request->paths(), toText(toJson(*request), -1)},
            isAsked);
    }
}

void RunsPage::fillForm(const std::string& kind, const Json& request, const RunRecord& run) {
    const auto form = std::ranges::find(forms_, kind, [](const FormTab* one) { return one->form().kind; });
    if (form == forms_.end()) {
        throw Error::in(run.folder, msg("this page has no form for this kind of run. Its command is under Details."));
    }
    (*form)->form().fill(*values_, request);
    fillOptions(*values_, run.options);
    clearError();
    select(*form);
}

void RunsPage::tune(const RunTab& tab) {
    const RunRecord run = tab.session().runAsOfNow();
    try {
        if (const std::optional<TuneRequest> request = tuningFor(run, tab.session().outcome()->assessment)) {
            fillForm(runKindOf<TuneRequest>(), toJson(*request), run);
            jobBar()->showNote(say("The form is filled in. Nothing runs until you press Start."));
        }
    } catch (const std::exception&) {
        showError(Error::current());
    }
}

void RunsPage::repeat(const RunTab& tab) {
    const RunRecord run = tab.session().runAsOfNow();
    try {
        fillForm(run.kind, parseJson(*bytesInMemory(run.folder, run.request)), run);
        jobBar()->showNote(
            say("The form has the settings of that run, whose host was {}. Start repeats the run on the host that is "
                "chosen in the side bar.",
                hostLabel(run.host)));
    } catch (const std::exception&) {
        showError(Error::current());
    }
}

StepState RunsPage::state() const {
    const std::optional<StepState> going =
        latest_->session().isActive() ? latest_->passingState(WorkStep::Runs) : std::nullopt;
    return going ? *going : newest_.value_or(stateWithoutResult(WorkStep::Runs, !runs_.empty()));
}

void RunsPage::storeIn(Project& project) const {
    project.runs = runs_;
}

void RunsPage::restoreFrom(const Project& project) {
    runs_ = project.runs;
    newest_.reset();
    TabbedPage::restoreFrom(project);
    if (runs_.empty()) {
        return;
    }
    select(history_);
    try {
        history_->open(runs_.back());
    } catch (const Error& error) {
        showError(error);
    }
}

void RunsPage::loadSample() {
    try {
        take({.runs = sampleProject().runs});
    } catch (const Error& error) {
        showError(error);
    }
}

void RunsPage::open(const std::vector<std::string>& paths) {
    // A recent entry is a run's folder; if it no longer is one, opening it says so.
    take({.runs = paths});
}

void RunsPage::take(const RunContent& content) {
    endRestoring();
    try {
        if (content.models.size() > 1) {
            throw Error(msg("Too many models: {}. Open one at a time.", listOf(distinctNames(content.models))));
        }
        clearError();
        for (const std::string& folder : content.runs) {
            history_->open(folder);
            keep(*history_);
            follow(history_);
            select(history_);
            if (!isUnpackedSample(folder)) {
                addToRecent({info().id, toQt(describeRun(history_->session().runAsOfNow())), {folder}});
            }
        }
        if (!content.models.empty() || !content.inputs.empty()) {
            takeModelFiles(*values_, content.models.empty() ? "" : content.models.front(), content.inputs);
            select(currentTab() == history_ ? forms_.front() : currentTab());
            jobBar()->showNote(say("The form is filled in. Nothing runs until you press Start."));
        }
    } catch (const Error& error) {
        showError(error);
    }
}

void RunsPage::reload() {
    try {
        if (!runs_.empty() && !newest_ && currentTab() == history_) {
            history_->open(runs_.back());
            clearError();
        }
        TabbedPage::reload();
    } catch (const Error& error) {
        showError(error);
    }
}

bool RunsPage::showsForm() const {
    return isVisible() && currentTab() != history_;
}

void RunsPage::cancel() {
    if (isBusy()) {
        return cancelJobs();
    }
    RunSession& session = static_cast<RunTab*>(currentTab())->session();
    if (!session.isActive() || !session.canCancel()) {
        return;
    }
    if (askQuestion(this, say("Cancel run"),
                    say("End the run's processes on its host? The results that it has so far are kept."),
                    {{"endRun", say("End the run")}, {"keepRunning", say("Keep it running")}},
                    "keepRunning") == "endRun") {
        session.cancel();
    }
}

PageTab* RunsPage::mainTab() const {
    return latest_ != nullptr ? latest_ : currentTab();
}

}  // namespace npuwb::ui
