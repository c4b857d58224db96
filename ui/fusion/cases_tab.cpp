#include "ui/fusion/cases_tab.h"

#include <QPushButton>
#include <QStackedWidget>
#include <QTabBar>

#include <utility>

#include "core/fusion/step.h"
#include "core/io/files.h"
#include "core/project/project.h"
#include "core/project/sample_project.h"
#include "ui/charts/view.h"
#include "ui/fusion/cases_form.h"
#include "ui/fusion/cases_script.h"
#include "ui/fusion/flags_editor.h"
#include "ui/page/empty_state.h"
#include "ui/page/host_list.h"
#include "ui/page/layouts.h"
#include "ui/report/blocks_view.h"
#include "ui/runs/run_view.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/widgets/error_host.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/job_runner.h"
#include "ui/widgets/panels.h"

namespace npuwb::ui {
namespace {

QWidget* makeFusionPlaceholder() {
    auto* empty = new EmptyState({});
    empty->setIcon(icon("compare", Tone::Info));
    empty->setText(say("What was fused? Do the results agree? Is it faster?"),
                   say("Choose a host with an NPU in the side bar and press Run. Each case runs on the CPU, with "
                       "fusion off and with fusion on. If you ran the cases by hand, open their two folders instead."));
    return empty;
}

}  // namespace

struct CasesTab::FolderReport {
    FusionFolders folders;
    RunOutcome outcome;
};

CasesTab::CasesTab(HostList& hosts, JobRunner* reader)
    : RunTab(hosts, reader, makeFusionPlaceholder()),
      hosts_(hosts),
      reader_(reader),
      run_(decorated(makeCommand("runFusion", say("Run"), &CasesTab::start, QKeySequence("Ctrl+R")), "run")),
      save_(decorated(makeCommand("saveFusionScripts", say("Save scripts…"), &CasesTab::saveScripts), "export",
                      say("Write the ticked cases to a folder"))),
      openFolders_(decorated(makeCommand("openFusionFolders", say("Open folders…"), &CasesTab::askForFolders), "folder",
                             say("Make the report from two folders copied from a server, with fusion off and on"))),
      copyCases_(
          makeCommand("copyCasesCommand", say("Copy the command that saves the scripts"), &CasesTab::copyCasesCommand)),
      copyFlags_(
          makeCommand("copyFlagsCommand", say("Copy the command that checks the flags"), &CasesTab::copyFlagsCommand)),
      form_(new CasesForm),
      script_(new CaseScriptPane(save_)),
      flags_(new FlagsEditor),
      notice_(new QVBoxLayout),
      viewBar_(new QTabBar),
      views_(new QStackedWidget),
      folderNames_(new ElidedLabel),
      folderView_(new BlocksView) {
    setLayout(rowOf({splitBetween(Qt::Horizontal, createPane(), createViews(), 33)}));

    connect(form_, &CasesForm::changed, this, &CasesTab::followForm);
    connect(flags_, &FlagsEditor::edited, this, [this] {
        clearLayout(notice_);
        form_->useEditorFlags();
        followEntries();
    });
    connect(viewBar_, &QTabBar::currentChanged, this, &CasesTab::showView);
    connect(&session(), &RunSession::changed, this, &CasesTab::followRun);
    connect(view(), &RunView::repeatWanted, this, [this] { attempt(&CasesTab::repeat); });
    connect(&session(), &RunSession::started, this, &CasesTab::keepRun);
    entries_ = defaultEntries_ = form_->entries(flags_->text());
    followForm();
}

QWidget* CasesTab::createPane() {
    auto* host = new ElidedLabel;
    setRole(host, "muted");
    const auto followHost = [this, host] { host->setText(say("Host: {}", hostLabel(hosts_.chosen()))); };
    connect(&hosts_, &HostList::hostChanged, host, followHost);
    followHost();
    QBoxLayout* buttons = rowOf({makeButton(run_, "primary"), {host, 1}}, -1, {10, 4, 8, 8});
    QFrame* card = makeCard("card", 3);
    layoutOf(card)->addWidget(form_, 1);
    notice_->setContentsMargins(10, 0, 10, 0);
    layoutOf(card)->addLayout(notice_);
    layoutOf(card)->addLayout(buttons);
    return card;
}

QWidget* CasesTab::createViews() {
    viewBar_->setObjectName("fusionViews");
    viewBar_->setDrawBase(false);
    viewBar_->addTab(say("Script and flags"));
    viewBar_->addTab(say("Report"));
    setRole(folderNames_, "muted");
    views_->addWidget(splitBetween(Qt::Vertical, script_, flags_, 54));
    views_->addWidget(view());
    views_->addWidget(titledCard({makeHeading(say("From folders")), folderNames_, nullptr}, folderView_));
    QBoxLayout* top = rowOf({viewBar_, nullptr, makeButton(openFolders_, "link")});
    return paneOf(columnOf({top, {views_, 1}}, 4));
}

void CasesTab::followForm() {
    clearLayout(notice_);
    script_->setHidden(form_->isForScript());
    script_->showCaseOf(*form_);
    viewBar_->setTabText(SetUpView, form_->isForScript() ? say("Flags") : say("Script and flags"));
    try {
        flags_->setDevice(form_->runOptions().device);
    } catch (const Error&) {
        // The Run button reports what is wrong with the entry.
        flags_->setDevice({});
    }
    followEntries();
}

void CasesTab::followRun() {
    run_->setEnabled(!session().isActive());
    openFolders_->setEnabled(!session().isActive());
    if (folderReport_) {
        folderReport_.reset();
        showView();
    }
}

void CasesTab::showView() {
    views_->setCurrentIndex(viewBar_->currentIndex() == SetUpView ? SetUpView
                            : folderReport_                       ? FolderReportView
                                                                  : ReportView);
    Q_EMIT changed();
}

QAction* CasesTab::makeCommand(const char* name, const QString& text, void (CasesTab::*command)(),
                               const QKeySequence& shortcut) {
    return makeAction(
        this, name, text, [this, command] { attempt(command); }, shortcut);
}

void CasesTab::attempt(void (CasesTab::*command)()) {
    clearLayout(notice_);
    try {
        (this->*command)();
    } catch (const std::exception&) {
        notice_->addWidget(makeCallout({Tone::Bad, Error::current().message()}));
    }
}

RunPlan CasesTab::plan() const {
    const FusionRunRequest request = form_->request(flags_->text());
    if (!request.flags.empty() && checkFusionFlags(request.flags).hasErrors()) {
        throw Error(msg("CANN would not apply these flags as you intend. Correct them in the editor first."));
    }
    return planFusionRun(request);
}

void CasesTab::start() {
    if (hosts_.chosen().isSnapshot()) {
        throw Error(msg("Nothing can run on a snapshot. Choose a host in the side bar."));
    }
    session().start(plan());
    viewBar_->setCurrentIndex(ReportView);
}

void CasesTab::fill(const FusionRunRequest& request) {
    flags_->setText(request.flags.empty() ? suggestedFusionFlags().text() : request.flags);
    form_->fill(request);
    viewBar_->setCurrentIndex(SetUpView);
}

void CasesTab::repeat() {
    fill(requestOf<FusionRunRequest>(session().runAsOfNow()));
}

void CasesTab::saveScripts() {
    const FusionCaseOptions options = form_->tickedCases();
    if (const std::optional<std::string> folder = askForFolder(this, say("Save the scripts in"))) {
        saveOrReport(this, *folder, [&] { writeFusionCases(*folder, options, false); });
    }
}

void CasesTab::askForFolders() {
    const std::optional<std::string> first =
        askForFolder(this, say("The folder with fusion off, or a folder that contains off and on"));
    if (!first) {
        return;
    }
    if (isRunFolder(*first)) {
        openRun(*first);
    } else if (isFolder(*first + "/off") && isFolder(*first + "/on")) {
        openFolders({*first + "/off", *first + "/on", isFolder(*first + "/cpu") ? *first + "/cpu" : ""});
    } else if (const std::optional<std::string> second = askForFolder(this, say("The folder with fusion on"))) {
        openFolders({*first, *second});
    }
}

void CasesTab::openFolders(const FusionFolders& folders) {
    reader_->start([this, folders](const Job& job, const JobRunner::Deliver& deliver) {
        deliver([this, read = std::make_shared<const FolderReport>(FolderReport{folders, reportFusion(folders, job)})] {
            folderReport_ = read;
            const std::vector<std::string> names = distinctNames({read->folders.off, read->folders.on});
            folderNames_->setText(say("{} against {}", names.back(), names.front()));
            folderView_->setBlocks(read->outcome.blocks);
            for (ChartView* charts : folderView_->findChildren<ChartView*>()) {
                charts->setStamp(toQt(read->outcome.stamp()));
            }
            viewBar_->setCurrentIndex(ReportView);
            showView();
            folders_ = read->folders;
            runFolder_.clear();
            Q_EMIT workChanged();
        });
    });
}

void CasesTab::openRun(const std::string& folder) {
    const RunRecord run = loadRun(folder);
    if (run.kind != "fusion") {
        throw Error::in(folder, msg("this is not a fusion run. Open it on the Runs page."));
    }
    session().show(run);
    keepRun();
    viewBar_->setCurrentIndex(ReportView);
}

void CasesTab::reloadRun() {
    if (!runFolder_.empty() && !session().run() && !session().isActive()) {
        return openRun(runFolder_);
    }
    RunTab::reload();
}

void CasesTab::reload() {
    if (folders_ && runFolder_.empty()) {
        return openFolders(*folders_);
    }
    attempt(&CasesTab::reloadRun);
}

const RunOutcome* CasesTab::shownOutcome() const {
    return folderReport_ ? &folderReport_->outcome : session().outcome().get();
}

TabReport CasesTab::report() const {
    if (!folderReport_) {
        return RunTab::report();
    }
    return {"fusion.pdf", {folderReport_->folders.off, folderReport_->folders.on}, folderReport_->outcome.document};
}

Message CasesTab::stamp() const {
    return shownOutcome() != nullptr ? shownOutcome()->stamp() : Message();
}

std::vector<QAction*> CasesTab::commands() const {
    std::vector<QAction*> all = {run_, save_, openFolders_, copyCases_, copyFlags_, nullptr};
    std::ranges::copy(RunTab::commands(), std::back_inserter(all));
    return all;
}

std::optional<StepState> CasesTab::state() const {
    const RunOutcome* outcome = shownOutcome();
    return outcome != nullptr ? fusionState(*outcome) : passingState(WorkStep::Fusion);
}

void CasesTab::followEntries() {
    try {
        const FusionRunRequest entries = withStoredPaths(form_->entries(flags_->text()));
        if (std::exchange(entries_, entries) != entries) {
            savedForm_ = entries == defaultEntries_ ? std::nullopt : std::optional(entries);
            Q_EMIT workChanged();
        }
    } catch (const Error&) {
        // An entry is incomplete, so the project keeps the last valid entries.
        entries_.reset();
    }
    Q_EMIT changed();
}

void CasesTab::keepRun() {
    runFolder_ = session().runAsOfNow().folder;
    folders_.reset();
    Q_EMIT workChanged();
}

void CasesTab::storeIn(Project& project) const {
    project.fusion.run = runFolder_;
    project.fusion.folders = folders_;
    project.fusion.form = savedForm_;
}

void CasesTab::restoreFrom(const Project& project) {
    const FusionInputs& inputs = project.fusion;
    RunTab::restoreFrom(project);
    std::optional<Error> failure;
    fill({});
    try {
        if (inputs.form) {
            fill(*inputs.form);
        }
    } catch (const Error& error) {
        failure = error;
    }
    try {
        if (!inputs.run.empty()) {
            openRun(inputs.run);
        } else if (inputs.folders) {
            openFolders(*inputs.folders);
        }
    } catch (const Error& error) {
        failure = error;
    }
    runFolder_ = inputs.run;
    folders_ = inputs.folders;
    savedForm_ = inputs.form;
    if (failure) {
        Q_EMIT reader_->failed(*failure);
    }
}

void CasesTab::loadSample() {
    try {
        if (const std::optional<FusionFolders> folders = sampleProject().fusion.folders;
            folders && !session().isActive()) {
            openFolders(*folders);
        }
    } catch (const Error& error) {
        Q_EMIT reader_->failed(error);
    }
}

std::string CasesTab::command() const {
    if (viewBar_->currentIndex() != SetUpView && folderReport_ && folders_) {
        return commandLine(*folders_);
    }
    if (viewBar_->currentIndex() != SetUpView && session().run()) {
        return RunTab::command();
    }
    try {
        return plan().command + argumentsOf(hosts_.chosen());
    } catch (const std::exception&) {
        // The Run button reports what is wrong with the form.
        return {};
    }
}

void CasesTab::copyCasesCommand() {
    FusionCaseOptions cases = form_->tickedCases();
    if (cases.ids.size() == fusionCases().size()) {
        cases.ids.clear();
    }
    Q_EMIT copyWanted(commandLine(FusionCasesCommand{"fusion-cases", cases}));
}

void CasesTab::copyFlagsCommand() {
    Q_EMIT copyWanted(
        commandLine(FusionFlagsCommand{flags_->text(), flags_->chip(), {.device = form_->runOptions().device}}));
}

}  // namespace npuwb::ui
