#include "ui/runs/run_tabs.h"

#include <QAction>
#include <QDateTime>
#include <QLineEdit>
#include <QPushButton>

#include "core/io/files.h"
#include "core/project/project.h"
#include "core/project/run_kinds.h"
#include "core/runs/report.h"
#include "ui/page/empty_state.h"
#include "ui/page/host_list.h"
#include "ui/page/layouts.h"
#include "ui/page/page.h"
#include "ui/runs/python_picker.h"
#include "ui/runs/run_view.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/table_view.h"

namespace npuwb::ui {
namespace {

QWidget* makeRunPlaceholder(const char* iconName, const QString& title, const QString& explanation) {
    auto* empty = new EmptyState({});
    empty->setIcon(icon(iconName, Tone::Info));
    empty->setText(title, explanation);
    return empty;
}

Cell runStateCell(const RunRecord& run) {
    const bool hasFailure =
        std::ranges::any_of(run.steps, [](const StepRecord& step) { return toneOf(step.outcome) == Tone::Bad; });
    Cell cell = run.state == RunState::Running    ? Cell::of(runStateWord(run.state), Tone::Info)
                : run.state != RunState::Finished ? Cell::of(runStateWord(run.state), Tone::Warning)
                : hasFailure                      ? Cell::of(stepOutcomeWord(StepOutcome::Failed), Tone::Bad)
                                                  : Cell::of(runStateWord(run.state), Tone::Muted);
    cell.hint = msg("On {}", hostLabel(run.host));
    return cell;
}

Table runHistoryTable(const std::vector<RunRecord>& runs) {
    Table table{{{msg("Started"), Align::Left},
                 {msg("Kind"), Align::Left},
                 {msg("Subject"), Align::Left},
                 {msg("State"), Align::Left}}};
    for (const RunRecord& run : runs) {
        const std::time_t time = std::chrono::system_clock::to_time_t(run.startedAt);
        Cell started = Cell::verbatim(QDateTime::fromSecsSinceEpoch(time).toString("MM-dd HH:mm").toStdString());
        started.value = static_cast<double>(time);
        started.hint = Message::verbatim(run.folder);
        table.rows.push_back({started, Cell::of(runKindName(run.kind)), Cell::verbatim(run.title), runStateCell(run)});
    }
    return table;
}

}  // namespace

RunTab::RunTab(HostList& hosts, JobRunner* reader, QWidget* whileEmpty)
    : session_(new RunSession(hosts, reader, this)), view_(new RunView(*session_, whileEmpty)) {
    connect(session_, &RunSession::changed, this, &PageTab::changed);
}

void RunTab::setPane(QWidget* pane, int share) {
    setLayout(rowOf({splitBetween(Qt::Horizontal, pane, view_, share)}));
}

void RunTab::reload() {
    const std::optional<RunRecord>& run = session_->run();
    if (run && !session_->isActive()) {
        session_->show(loadRun(run->folder));
    }
}

void RunTab::restoreFrom(const Project& /*project*/) {
    session_->clear();
}

std::string RunTab::command() const {
    const std::optional<RunRecord>& run = session_->run();
    return run && !run->command.empty() ? commandLine(*run) : std::string();
}

std::optional<StepState> RunTab::passingState(WorkStep step) const {
    const RunRecord run = session_->runAsOfNow();
    if (session_->isActive()) {
        return StepState{.summary = session_->run() ? msg("{} is running", describeRun(run)) : msg("Starting"),
                         .nextStep = msg("Watch its log. The run continues if you close the window.")};
    }
    if (session_->phase() == RunSession::Phase::Unwatched) {
        return stillGoingState(run);
    }
    if (session_->run() && session_->error()) {
        return unreadableState(step, session_->error()->message());
    }
    return std::nullopt;
}

TabReport RunTab::report() const {
    const std::optional<RunRecord>& run = session_->run();
    if (!run || !session_->outcome()) {
        return {};
    }
    std::vector<std::string> inputs = pathsInRequest(run->request);
    inputs.push_back(run->folder);
    return {toQt(fileName(run->folder) + ".pdf"), inputs, session_->outcome()->document};
}

Message RunTab::stamp() const {
    return session_->outcome() ? session_->outcome()->stamp() : Message();
}

std::vector<QAction*> RunTab::commands() const {
    return view_->commands();
}

FormTab::FormTab(RunForm form, FormValues& values, HostList& hosts, JobRunner* reader)
    : RunTab(hosts, reader, makeRunPlaceholder(form.icon, form.promise, form.explanation)),
      form_(std::move(form)),
      values_(values),
      hosts_(hosts),
      start_(decorated(makeAction(
                           this, "startRun", say("Start"), [this] { start(form_.plan); }, QKeySequence("Ctrl+R")),
                       "run")),
      estimate_(makeAction(this, "estimateSize", say("Estimate size"), [this] { start(form_.planEstimate); })) {
    estimate_->setVisible(form_.planEstimate != nullptr);
    estimate_->setStatusTip(say("Find out how much would be written, without writing any tensor"));
    setPane(createPane(), 35);
    connect(&values_, &FormValues::changed, this, &PageTab::changed);
    connect(&session(), &RunSession::changed, this, [this] {
        start_->setEnabled(!session().isActive());
        estimate_->setEnabled(!session().isActive());
    });
}

QWidget* FormTab::createPane() {
    FormRows rows(values_);
    QLabel* purpose = makeProse(form_.purpose);
    purpose->setContentsMargins(0, 0, 0, 4);
    rows.addWide(purpose);
    form_.addRows(rows, values_);
    QWidget* area = scrollingPaneOf(columnOf({rows.widget(), nullptr}, -1, {10, 8, 10, 4}));

    auto* host = new ElidedLabel;
    setRole(host, "muted");
    const auto followHost = [this, host] {
        host->setText(say("Host: {}", hostLabel(hosts_.chosen())));
        start_->setStatusTip(say("Start on {}", hostLabel(hosts_.chosen())).toHtmlEscaped());
    };
    connect(&hosts_, &HostList::hostChanged, host, followHost);
    followHost();
    auto* buttons = new QHBoxLayout;
    buttons->setContentsMargins(10, 0, 8, 8);
    if (form_.planEstimate != nullptr) {
        buttons->addWidget(makeButton(estimate_));
    }
    buttons->addWidget(makeButton(start_, "primary"));
    buttons->addWidget(host, 1);
    QFrame* card = makeCard("card", 3);
    // Two fields share some of its rows.
    card->setMinimumWidth(fontMetrics().height() * 21);
    layoutOf(card)->addWidget(area, 1);
    auto* python = new PythonPicker(hosts_);
    connect(&session(), &RunSession::finished, python, [this, python] { python->learnFrom(session().runAsOfNow()); });
    layoutOf(card)->addWidget(python);
    layoutOf(card)->addLayout(buttons);
    return card;
}

std::vector<QAction*> FormTab::commands() const {
    std::vector<QAction*> all = {start_, estimate_, nullptr};
    std::ranges::copy(RunTab::commands(), std::back_inserter(all));
    return all;
}

void FormTab::start(RunPlan (*plan)(const FormValues&)) {
    try {
        if (hosts_.chosen().isSnapshot()) {
            throw Error(msg("Nothing can run on a snapshot. Choose a host in the side bar."));
        }
        session().start(plan(values_));
        Q_EMIT accepted();
    } catch (const std::exception&) {
        Q_EMIT refused(Error::current());
    }
}

std::string FormTab::command() const {
    try {
        return form_.plan(values_).command + argumentsOf(hosts_.chosen());
    } catch (const std::exception&) {
        // The Start button reports what is wrong with the form.
        return {};
    }
}

HistoryTab::HistoryTab(HostList& hosts, JobRunner* reader, JobRunner* lister)
    : RunTab(
          hosts, reader,
          makeRunPlaceholder("history", say("Come back to any run"),
                             say("Each run keeps its settings, logs and results in its own folder. Choose a run to "
                                 "read, rejoin or repeat it, or drop its folder here. Opening a run starts nothing."))),
      lister_(lister),
      list_(new TableView) {
    list_->setObjectName("runHistory");
    list_->setEmptyText(say("No run yet."));
    auto* filter = new QLineEdit;
    filter->setPlaceholderText(say("Filter"));
    filter->setClearButtonEnabled(true);
    connect(filter, &QLineEdit::textChanged, list_, &TableView::setFilter);
    setPane(titledCard({makeHeading(say("Earlier runs")), nullptr, filter}, list_), 35);
    connect(list_, &TableView::currentRowChanged, this, [this](std::size_t row) { session().show(runs_.at(row)); });
    showRuns();
}

void HistoryTab::open(const std::string& folder) {
    const RunRecord run = loadRun(folder);
    opened_.push_back(run.folder);
    session().show(run);
    refresh();
}

void HistoryTab::reload() {
    RunTab::reload();
    refresh();
}

void HistoryTab::restoreFrom(const Project& project) {
    RunTab::restoreFrom(project);
    opened_ = project.runs;
    refresh();
}

void HistoryTab::showEvent(QShowEvent* /*event*/) {
    refresh();
}

void HistoryTab::refresh() {
    if (!isVisible()) {
        return;
    }
    lister_->start([this, opened = opened_](const Job& /*job*/, const JobRunner::Deliver& deliver) {
        std::vector<RunRecord> runs = listRuns();
        for (const std::string& folder : opened) {
            try {
                if (RunRecord run = loadRun(folder); std::ranges::count(runs, run.folder, &RunRecord::folder) == 0) {
                    runs.insert(runs.begin(), std::move(run));
                }
            } catch (const Error&) {
                continue;  // A run that was deleted must not hide the others.
            }
        }
        deliver([this, runs] {
            runs_ = runs;
            showRuns();
        });
    });
}

void HistoryTab::showRuns() {
    const QSignalBlocker notTheUser(list_);
    list_->setTable(runHistoryTable(runs_));
    const auto shown = std::ranges::find(runs_, session().runAsOfNow().folder, &RunRecord::folder);
    if (shown != runs_.end()) {
        list_->setCurrentRow(static_cast<std::size_t>(shown - runs_.begin()));
    }
}

}  // namespace npuwb::ui
