#include "ui/environment/doctor_tab.h"

#include <QAction>
#include <QClipboard>
#include <QDropEvent>
#include <QGuiApplication>
#include <QInputDialog>
#include <QMimeData>
#include <QPushButton>
#include <QStackedLayout>
#include <QTimer>

#include "core/base/strings.h"
#include "core/host/host.h"
#include "core/logs/report.h"
#include "core/project/project.h"
#include "ui/code/code_view.h"
#include "ui/page/empty_state.h"
#include "ui/page/host_errors.h"
#include "ui/page/layouts.h"
#include "ui/report/blocks_view.h"
#include "ui/theme/text.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/job_runner.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/table_view.h"

namespace npuwb::ui {
namespace {

std::vector<std::string> logPathsIn(const QMimeData& content) {
    std::vector<std::string> paths;
    for (const QUrl& url : content.urls()) {
        if (url.isLocalFile()) {
            paths.push_back(toPath(url.toLocalFile()));
        }
    }
    return paths;
}

void openLogContent(DoctorTab& tab, const QMimeData* content, const Message& source) {
    if (const auto paths = content == nullptr ? std::vector<std::string>() : logPathsIn(*content); !paths.empty()) {
        tab.open(paths);
    } else {
        tab.showText(content == nullptr ? "" : content->text().toStdString(), source);
    }
}

}  // namespace

DoctorTab::DoctorTab(const TabServices& services) : services_(services), runner_(services.addRunner()) {
    setAcceptDrops(true);
    setFocusPolicy(Qt::ClickFocus);
    createActions();
    auto* empty = new EmptyState({openFiles_, openFolder_, paste_, openOnHost_, sample_},
                                 say("To save the whole output of a run"), "python3 train.py 2>&1 | tee train.log");
    empty->setText(
        say("Drop or paste a log"),
        say("It can be from training, pip, Bazel or CANN. The root cause is listed first, with its solution."));
    pages_ = new QStackedLayout(this);
    pages_->addWidget(empty);
    pages_->addWidget(createResults());
}

DoctorTab::~DoctorTab() = default;

void DoctorTab::createActions() {
    const auto chooseFiles = [this] { open(askForFiles(this, say("Open logs"))); };
    const auto chooseFolder = [this] {
        if (const auto folder = askForFolder(this, say("Open a folder of logs"))) {
            open({*folder});
        }
    };
    openFiles_ = makeAction(this, "openLogs", say("Open logs…"), chooseFiles);
    openFolder_ = makeAction(this, "openLogFolder", say("Open folder…"), chooseFolder);
    paste_ = makeAction(
        this, "pasteLog", say("Paste log"), [this] { paste(); }, QKeySequence::Paste);
    addAction(paste_);
    openOnHost_ = makeAction(this, "openHostLogs", say("Logs on the host…"), [this] { askForHostPath(); });
    openOnHost_->setEnabled(false);
    sample_ = makeAction(this, "sampleLog", say("Load sample"), [this] { loadSample(); });
    decorated(openFiles_, "report");
    decorated(openFolder_, "folder");
    decorated(paste_, "paste");
    decorated(openOnHost_, "server", say("Read a file or a folder on the chosen host, or CANN's log folder there"));
    decorated(sample_, "sample");
}

QWidget* DoctorTab::createResults() {
    source_ = new ElidedLabel;
    source_->setObjectName("logSource");
    extent_ = makeLabel({}, "muted");
    QBoxLayout* bar = fittingRowOf({source_, extent_, nullptr});
    for (QAction* action : {openFiles_, openFolder_, paste_, openOnHost_}) {
        bar->addWidget(makeButton(action));
    }

    list_ = new TableView;
    list_->setObjectName("logFindings");
    connect(list_, &TableView::currentRowChanged, this, &DoctorTab::showEntry);
    details_ = new BlocksView;
    place_ = new ElidedLabel;
    place_->setObjectName("logPlace");
    context_ = new CodeView;
    context_->setObjectName("logContext");
    contextCard_ = titledCard({place_, nullptr}, context_);
    const auto inCard = [](QWidget* content) {
        QFrame* card = makeCard("card", 3);
        layoutOf(card)->addWidget(content);
        return card;
    };

    QWidget* findings = splitBetween(Qt::Horizontal, inCard(list_), inCard(details_), 40);
    return paneOf(columnOf({bar, {splitBetween(Qt::Vertical, findings, contextCard_, 57), 1}}));
}

void DoctorTab::open(const std::vector<std::string>& paths) {
    if (paths.empty()) {
        return;
    }
    const bool isSample = paths == std::vector{std::string(sampleLogPath)};
    start({.diagnose = [paths](const Job& job) { return diagnoseLogs(paths, job); },
           .localPaths = paths,
           .command = commandLine(isSample ? DoctorCommand{.isSample = true} : DoctorCommand{paths})});
}

void DoctorTab::showText(const std::string& text, const Message& source) {
    start({.diagnose = [shared = std::make_shared<const std::string>(text), source](const Job& job) {
        if (trimmed(*shared).empty()) {
            throw Error(msg("There is no text to read. Copy the lines of a log first."));
        }
        return diagnoseText(*shared, source, job);
    }});
}

void DoctorTab::openOnHost(const std::string& path) {
    if (!host_) {
        return;
    }
    hostPath_ = path;
    const std::vector<std::string> paths = path.empty() ? std::vector<std::string>() : std::vector{path};
    start({.diagnose = [host = host_, paths](const Job& job) { return diagnoseHostLogs(*host, paths, job); },
           .command = commandLine(DoctorCommand{paths, host_->spec()}),
           .isOnHost = true});
}

void DoctorTab::paste() {
    openLogContent(*this, QGuiApplication::clipboard()->mimeData(), msg("Pasted text"));
}

void DoctorTab::askForHostPath() {
    if (host_->spec().isSnapshot()) {
        services_.chooseHost();
        return;
    }
    QInputDialog dialog(this);
    dialog.setWindowTitle(say("Logs on the host"));
    dialog.setLabelText(say("A file or folder on {}.\nLeave it empty for CANN's log folder, usually ~/ascend/log.",
                            hostLabel(host_->spec())));
    for (QLabel* label : dialog.findChildren<QLabel*>()) {
        label->setTextFormat(Qt::PlainText);
    }
    dialog.setTextValue(toQt(hostPath_));
    if (dialog.exec() == QDialog::Accepted) {
        openOnHost(dialog.textValue().trimmed().toStdString());
    }
}

void DoctorTab::start(const Source& source) {
    latest_ = source;
    startOnHost(runner_, [this, source](const Job& job, const JobRunner::Deliver& deliver) {
        deliver([this, source, diagnosis = std::make_shared<const LogDiagnosis>(source.diagnose(job))] {
            shown_ = source;
            showDiagnosis(diagnosis);
            if (!source.localPaths.empty()) {
                logs_ = source.localPaths;
                Q_EMIT workChanged();
            }
        });
    });
}

void DoctorTab::showDiagnosis(std::shared_ptr<const LogDiagnosis> diagnosis) {
    context_->setLines({}, SourceLanguage::Other);  // Its lines point into the old diagnosis.
    entries_ = diagnosis ? logEntries(*diagnosis) : std::vector<LogEntry>();
    diagnosis_ = std::move(diagnosis);
    pages_->setCurrentIndex(diagnosis_ ? 1 : 0);
    list_->setTable(logEntryTable(entries_));
    if (diagnosis_) {
        source_->setText(toQt(diagnosis_->source));
        extent_->setText(toQt(logExtent(*diagnosis_)));
        list_->setCurrentRow(0);
        showEntry(0);
    }
    Q_EMIT changed();
}

void DoctorTab::showEntry(std::size_t row) {
    if (row >= entries_.size()) {
        return;
    }
    const LogEntry& entry = entries_[row];
    Blocks blocks = entry.details;
    if (checks_ && entry.finding != nullptr && !diagnosis_->isSample) {
        for (const Check& check : checks_->checks) {
            if (isAmong(check.id, entry.finding->checks)) {
                blocks.emplace_back(
                    Callout{toneOf(check.status),
                            msg("{}: {} ({})", hostLabel(checks_->host), check.title, checkStatusWord(check.status)),
                            {check.found}});
            }
        }
    }
    details_->setBlocks(blocks);
    contextCard_->setVisible(entry.place != nullptr);
    if (entry.place != nullptr) {
        showContext(entry);
    }
}

void DoctorTab::showContext(const LogEntry& entry) {
    const LogPlace& place = *entry.place;
    std::vector<CodeLine> lines;
    std::size_t longest = 0;
    for (const LogLine& line : place.context) {
        lines.push_back({.before = line.number, .text = line.text});
        longest = std::max(longest, line.text.size());
    }
    const std::size_t current = place.line.number - place.context.front().number;
    place_->setText(toQt(logPlaceLabel(place)));
    context_->setLines(std::move(lines), SourceLanguage::Other);
    context_->setExtent(place.context.back().number, 1, longest);
    context_->setMarks({{current, entry.tone}});
    context_->setCurrentLines({current});
    const std::map<std::size_t, std::size_t> hits = context_->highlight(place.matched);
    const std::size_t column = hits.contains(current) ? hits.at(current) : 0;
    // The view may have been hidden, and has its size only after the next layout.
    QTimer::singleShot(0, context_, [view = context_, current, column] {
        view->setTopLine(0);
        view->reveal(current);
        view->setOffset(view->offsetShowing(current, column));
    });
}

void DoctorTab::setHost(std::shared_ptr<Host> host) {
    host_ = std::move(host);
    openOnHost_->setEnabled(host_ != nullptr);
    if (latest_.isOnHost) {
        runner_->abandon();
        latest_ = shown_.isOnHost ? Source() : shown_;
    }
    if (shown_.isOnHost) {
        shown_ = {};
        showDiagnosis(nullptr);
    }
    setChecks(nullptr);
}

void DoctorTab::setChecks(const std::shared_ptr<const EnvResult>& checks) {
    checks_ = checks;
    showEntry(list_->currentRow().value_or(0));
}

void DoctorTab::loadSample() {
    open({std::string(sampleLogPath)});
}

void DoctorTab::reload() {
    if (latest_.diagnose) {
        start(Source(latest_));
    }
}

void DoctorTab::storeIn(Project& project) const {
    project.logs = logs_;
}

void DoctorTab::restoreFrom(const Project& project) {
    logs_ = project.logs;
    shown_ = latest_ = {};
    showDiagnosis(nullptr);
    open(logs_);
}

bool DoctorTab::isBusy() const {
    return runner_->isBusy();
}

TabReport DoctorTab::report() const {
    if (!diagnosis_) {
        return {};
    }
    return {"log-diagnosis.pdf", shown_.localPaths,
            [diagnosis = diagnosis_](const Job& /*job*/) { return logReport(*diagnosis); }};
}

Message DoctorTab::stamp() const {
    return diagnosis_ ? logStamp(*diagnosis_) : Message();
}

std::vector<QAction*> DoctorTab::commands() const {
    return {openFiles_, openFolder_, paste_, openOnHost_};
}

/// Reached when a child that has the focus claims the shortcut and then ignores it.
void DoctorTab::keyPressEvent(QKeyEvent* event) {
    event->matches(QKeySequence::Paste) ? paste() : EnvironmentTab::keyPressEvent(event);
}

void DoctorTab::dragEnterEvent(QDragEnterEvent* event) {
    const QMimeData& content = *event->mimeData();
    if (content.hasUrls() ? !logPathsIn(content).empty() : content.hasText()) {
        event->setDropAction(Qt::CopyAction);
        event->accept();
    }
}

void DoctorTab::dropEvent(QDropEvent* event) {
    event->setDropAction(Qt::CopyAction);
    event->accept();
    openLogContent(*this, event->mimeData(), msg("Dropped text"));
}

}  // namespace npuwb::ui
