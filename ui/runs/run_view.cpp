#include "ui/runs/run_view.h"

#include <QDesktopServices>
#include <QProgressBar>
#include <QPushButton>
#include <QStackedLayout>
#include <QTabWidget>
#include <QUrl>

#include "core/io/files.h"
#include "core/project/run_kinds.h"
#include "core/project/run_settings.h"
#include "core/runs/report.h"
#include "core/runs/tune/offer.h"
#include "ui/charts/view.h"
#include "ui/page/host_errors.h"
#include "ui/page/layouts.h"
#include "ui/report/blocks_view.h"
#include "ui/runs/log_view.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/action_button.h"
#include "ui/widgets/table_view.h"

namespace npuwb::ui {
namespace {

using Phase = RunSession::Phase;

enum RunViewTab { OutcomeTab, StepsTab, DetailsTab };

QPushButton* buttonWhileEnabled(QAction* action, const char* role = "") {
    QPushButton* button = makeButton(action, role);
    action->setEnabled(false);
    button->hide();
    QObject::connect(action, &QAction::enabledChanged, button, &QWidget::setVisible);
    return button;
}

bool hasStepFailed(const StepRecord& step) {
    return toneOf(step.outcome) == Tone::Bad;
}

/// The running one, else the first that failed, else the last that began.
std::size_t mostTellingStep(const std::vector<StepRecord>& steps) {
    auto step = std::ranges::find(steps, StepOutcome::Running, &StepRecord::outcome);
    step = step != steps.end() ? step : std::ranges::find_if(steps, hasStepFailed);
    if (step != steps.end()) {
        return static_cast<std::size_t>(step - steps.begin());
    }
    std::size_t last = 0;
    for (std::size_t i = 0; i < steps.size(); ++i) {
        last = toneOf(steps[i].outcome) == Tone::Muted ? last : i;
    }
    return last;
}

}  // namespace

Message runKindName(const std::string& kind) {
    return kind == "sweep"     ? msg("Sweep")
           : kind == "preview" ? msg("Preview")
           : kind == "tune"    ? msg("Tune")
           : kind == "capture" ? msg("Capture")
           : kind == "fusion"  ? msg("Fusion run")
                               : Message::verbatim(kind);
}

RunView::RunView(RunSession& session, QWidget* whileEmpty)
    : session_(session),
      pages_(new QStackedLayout(this)),
      icon_(new IconLabel({}, 1.4)),
      title_(new ElidedLabel),
      status_(new ElidedLabel),
      progress_(new QProgressBar),
      notice_(new QVBoxLayout),
      tabs_(new QTabWidget),
      outcome_(new BlocksView),
      details_(new BlocksView),
      steps_(new TableView),
      logTitle_(new ElidedLabel),
      log_(new LogView) {
    createActions();
    tabs_->setObjectName("runTabs");
    tabs_->addTab(outcome_, say("Outcome"));
    tabs_->addTab(createSteps(), say("Steps and logs"));
    tabs_->addTab(details_, say("Details"));
    progress_->setTextVisible(false);
    QBoxLayout* top = columnOf({createHeader(), progress_, notice_}, -1, {10, 8, 8, 0});
    QFrame* card = makeCard("card", 3);
    layoutOf(card)->setSpacing(4);
    layoutOf(card)->addLayout(top);
    layoutOf(card)->addWidget(tabs_, 1);
    layoutOf(card)->addStretch();
    pages_->addWidget(whileEmpty);
    pages_->addWidget(card);

    clock_.setInterval(1000);
    connect(&clock_, &QTimer::timeout, this, &RunView::showSteps);
    connect(&session_, &RunSession::changed, this, &RunView::follow);
    connect(&session_, &RunSession::stageChanged, this, &RunView::showHeader);
}

void RunView::createActions() {
    cancel_ = decorated(makeAction(this, "cancelRun", say("Cancel run"), [this] { session_.cancel(); }), "close",
                        say("End every process of the run on its host"));
    rejoin_ = decorated(makeAction(this, "rejoinRun", say("Rejoin"), [this] { session_.rejoin(); }), "server",
                        say("Connect to the run's host, follow the run and fetch its results"));
    compare_ =
        decorated(makeAction(this, "openInPredictions", say("Open in Accuracy"), [this] { Q_EMIT comparisonWanted(); }),
                  "accuracy");
    useAsReference_ = decorated(
        makeAction(this, "useAsReference", say("Use as reference in Operators"), [this] { Q_EMIT referenceWanted(); }),
        "operators");
    repeat_ = decorated(makeAction(this, "repeatRun", say("Repeat…"), [this] { Q_EMIT repeatWanted(); }), "redo",
                        say("Fill the form with this run's settings"));
    applyInPort_ = decorated(
        makeAction(this, "applyTuned", say("Apply in Port"), [this] { Q_EMIT portWanted(shownFolder_); }), "port");
    tune_ = decorated(makeAction(this, "tuneRun", say("Tune…"), [this] { Q_EMIT tuningWanted(); }), "options",
                      say("Fill the Tune form, to find settings with which the failing mode passes"));
    diagnose_ = decorated(
        makeAction(this, "diagnoseLog", say("Open in log doctor"), [this] { Q_EMIT diagnosisWanted(log_->file()); }),
        "checklist");
    openFolder_ = makeAction(this, "openRunFolder", say("Show the run's folder"),
                             [this] { QDesktopServices::openUrl(QUrl::fromLocalFile(toQt(shownFolder_))); });
    diagnose_->setEnabled(false);
    openFolder_->setEnabled(false);
}

std::vector<QAction*> RunView::commands() const {
    return {cancel_, rejoin_, repeat_, tune_, nullptr, compare_, useAsReference_, applyInPort_, diagnose_, openFolder_};
}

QLayout* RunView::createHeader() {
    title_->setFont(scaledFont(1.1, QFont::DemiBold));
    status_->setObjectName("runStatus");
    setRole(status_, "muted");
    QBoxLayout* text = columnOf({title_, status_}, 0);
    return fittingRowOf({icon_,
                         Gap{2},
                         {text, 1},
                         buttonWhileEnabled(rejoin_, "primary"),
                         buttonWhileEnabled(cancel_),
                         buttonWhileEnabled(compare_, "primary"),
                         buttonWhileEnabled(useAsReference_, "primary"),
                         buttonWhileEnabled(applyInPort_, "primary"),
                         buttonWhileEnabled(tune_),
                         buttonWhileEnabled(repeat_),
                         iconButtonFor(openFolder_, "folder")});
}

QWidget* RunView::createSteps() {
    steps_->setObjectName("runSteps");
    steps_->showRowsUpTo(6);
    connect(steps_, &TableView::currentRowChanged, this, [this](std::size_t row) {
        const bool isTheLiveOne = row == mostTellingStep(session_.runAsOfNow().steps);
        chosenStep_ = isTheLiveOne ? std::nullopt : std::optional(row);
        showLog(row);
    });
    setRole(logTitle_, "muted");
    QBoxLayout* caption = rowOf({{logTitle_, 1}, makeButton(diagnose_, "link")});
    return paneOf(columnOf({steps_, caption, {log_, 1}}, 4, {8, 4, 8, 8}));
}

void RunView::follow() {
    const std::optional<RunRecord>& run = session_.run();
    const RunOutcome* outcome = session_.outcome().get();
    pages_->setCurrentIndex(session_.phase() == Phase::Empty && !session_.error() ? 0 : 1);
    if (const std::string folder = run ? run->folder : ""; folder != shownFolder_) {
        shownFolder_ = folder;
        chosenStep_.reset();
    }
    cancel_->setEnabled(session_.canCancel());
    rejoin_->setEnabled(session_.phase() == Phase::Unwatched);
    compare_->setEnabled(outcome != nullptr && outcome->comparison);
    useAsReference_->setEnabled(outcome != nullptr && !outcome->referenceFolder.empty());
    repeat_->setEnabled(session_.phase() == Phase::Ended);
    applyInPort_->setEnabled(session_.phase() == Phase::Ended && run && hasTunedSettings(*run));
    tune_->setEnabled(run && outcome != nullptr && tuningFor(*run, outcome->assessment));
    openFolder_->setEnabled(run.has_value());
    session_.isActive() ? clock_.start() : clock_.stop();
    tabs_->setVisible(run.has_value());
    if (run) {
        details_->setBlocks({runFacts(*run), Code{msg("The command that repeats it"), commandLine(*run)}});
    }
    showHeader();
    showNotice();
    showOutcome();
    showSteps();
}

void RunView::showHeader() {
    const RunRecord run = session_.runAsOfNow();
    const Tone tone = session_.outcome()                     ? toneOf(session_.outcome()->verdict())
                      : session_.phase() == Phase::Unwatched ? Tone::Warning
                      : session_.error()                     ? Tone::Bad
                                                             : Tone::Info;
    icon_->setIcon(icon(session_.isActive() ? "run" : iconNameOf(tone), tone));
    title_->setText(session_.run() ? toQt(describeRun(run)) : session_.error() ? say("Not started") : say("Starting"));
    status_->setText(
        session_.isActive() ? session_.stage() + "…"
        : session_.phase() == Phase::Ended
            ? toQt(joinMessages({runStateWord(run.state), describeDuration(run.seconds()), hostLabel(run.host)}, " · "))
        : session_.run() ? say("Last seen running on {}", hostLabel(run.host))
                         : say("Your entries are kept in the form."));
    progress_->setVisible(session_.isActive());
    progress_->setRange(0, 2 * static_cast<int>(run.steps.size()));
    int halves = 0;
    for (const StepRecord& step : run.steps) {
        halves += step.outcome == StepOutcome::Waiting ? 0 : step.outcome == StepOutcome::Running ? 1 : 2;
    }
    progress_->setValue(halves);
}

void RunView::showNotice() {
    clearLayout(notice_);
    const Error* error = session_.error().get();
    const RunRecord run = session_.runAsOfNow();
    if (session_.phase() == Phase::Unwatched) {
        Callout callout{Tone::Warning, dynamic_cast<const HostError*>(error) != nullptr
                                           ? msg("The connection was lost, and the run may still be running")
                                           : msg("This run may still be running")};
        if (error != nullptr) {
            callout.lines.push_back(error->message());
        }
        callout.lines.push_back(
            run.host.isThisMachine()
                ? msg("Press Rejoin to follow the run and read its results.")
                : msg("Press Rejoin to follow the run and fetch its results. Rejoin and Cancel run connect with:{}",
                      argumentsOf(run.host)));
        notice_->addWidget(makeCallout(callout));
    } else if (error != nullptr) {
        notice_->addWidget(
            makeCallout({Tone::Bad,
                         session_.run() ? msg("The outcome cannot be read") : msg("The run could not be started"),
                         {error->message()}}));
    }
    if (QWidget* remedy = error != nullptr ? makeRemedyBox(*error) : nullptr) {
        notice_->addWidget(remedy);
    }
    if (session_.phase() == Phase::Ended && std::ranges::any_of(run.steps, hasStepFailed)) {
        const StepRecord& step = *std::ranges::find_if(run.steps, hasStepFailed);
        QPushButton* button = new QPushButton(say("Open the log of {} in the log doctor", step.name));
        button->setObjectName("diagnoseFailure");
        setRole(button, "link");
        connect(button, &QPushButton::clicked, this,
                [this, log = run.logOf(step.name)] { Q_EMIT diagnosisWanted(log); });
        notice_->addWidget(button, 0, Qt::AlignLeft);
    }
}

void RunView::showOutcome() {
    const std::shared_ptr<const RunOutcome>& outcome = session_.outcome();
    if (outcome == shownOutcome_ && tabs_->isTabEnabled(OutcomeTab) == (outcome != nullptr)) {
        return;
    }
    shownOutcome_ = outcome;
    outcome_->setBlocks(outcome ? outcome->blocks : Blocks());
    for (ChartView* charts : outcome_->findChildren<ChartView*>()) {
        charts->setStamp(outcome ? toQt(outcome->stamp()) : QString());
    }
    tabs_->setTabEnabled(OutcomeTab, outcome != nullptr);
    tabs_->setCurrentIndex(outcome ? OutcomeTab : StepsTab);
}

void RunView::showSteps() {
    const RunRecord run = session_.runAsOfNow();
    const QSignalBlocker notTheUser(steps_);
    steps_->setTable(stepTable(run));
    if (!run.steps.empty()) {
        const std::size_t step = std::min(chosenStep_.value_or(mostTellingStep(run.steps)), run.steps.size() - 1);
        if (steps_->currentRow() != step) {
            steps_->setCurrentRow(step);
        }
        showLog(step);
    }
}

void RunView::showLog(std::size_t step) {
    const RunRecord run = session_.runAsOfNow();
    const std::string& name = run.steps.at(step).name;
    logTitle_->setText(say("The end of the log of {}", name));
    log_->setFile(run.logOf(name), session_.isActive());
    diagnose_->setEnabled(stampOf(log_->file()).size > 0);
}

}  // namespace npuwb::ui
