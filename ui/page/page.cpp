#include "ui/page/page.h"

#include <QAction>
#include <QClipboard>
#include <QGridLayout>
#include <QGuiApplication>
#include <QPushButton>
#include <QTabBar>

#include <utility>

#include "core/project/pdf_export.h"
#include "core/request/command_line.h"
#include "ui/page/host_errors.h"
#include "ui/page/layouts.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/error_banner.h"
#include "ui/widgets/fitting_row.h"
#include "ui/widgets/job_bar.h"
#include "ui/widgets/job_runner.h"

namespace npuwb::ui {

namespace {

QString purposeOf(WorkStep step) {
    using enum WorkStep;
    switch (step) {
    case Environment: return say("See a host's chips, what is wrong with its TensorFlow stack, and how to fix it.");
    case Port: return say("Rewrite your TensorFlow code for the NPU, and review each change beside the original.");
    case Configure: return say("Choose the adapter's options, get their code, and look up its API.");
    case Predictions: return say("Compare the NPU's predictions in each precision mode with a CPU or GPU reference.");
    case Loss: return say("Compare the loss of a training run on the NPU with that of a CPU or GPU run.");
    case Operators: return say("Find the operator that causes a difference, from the NPU's dumps and a reference.");
    case Fusion: return say("See what auto-fusion fuses, whether the results still agree, and how much time it saves.");
    case Runs: return say("Run your model in each precision mode, on an NPU or emulated on CPU.");
    }
    return {};
}

}  // namespace

PageInfo stepPageInfo(WorkStep step) {
    using enum WorkStep;
    const std::string_view id = workStepId(step);
    return {.id = toQt(id),
            .title = toQt(workStepTitle(step)),
            .icon = std::string(step == Configure ? "options"
                                : step == Runs    ? "run"
                                                  : id),
            .purpose = purposeOf(step),
            .parent = step == Loss || step == Operators ? toQt(workStepId(Predictions)) : QString()};
}

StepState unreadableState(WorkStep step, const Message& reason) {
    return {.summary = msg("Cannot be read: {}", reason), .nextStep = notStarted(step).nextStep};
}

Page::Page(PageInfo info)
    : info_(std::move(info)),
      header_(new FittingRow(QWIDGETSIZE_MAX)),
      body_(new QVBoxLayout),
      stamp_(makeLabel({}, "stamp")),
      error_(new ErrorBanner),
      jobBar_(new JobBar),
      export_(decorated(makeAction(this, "exportPdf", say("Export PDF…"), [this] { exportPdf(); }), "export",
                        say("Save a report that you can send to others"))),
      copyCommand_(decorated(
          makeAction(this, "copyCommand", say("Copy the npuwb command"), [this] { copyToClipboard(command()); }),
          "copy", say("The npuwb command that does the same"))),
      exporter_(addRunner()) {
    setObjectName(info_.id);
    error_->setObjectName("pageError");
    export_->setEnabled(false);
    copyCommand_->setEnabled(false);
    copyCommand_->setIconText(say("Copy command"));
    for (const auto signal : {&Page::stateChanged, &Page::workChanged, &Page::commandsChanged}) {
        connect(this, signal, this, &Page::followCommand);
    }
    header_->setSpacing(8);
    header_->addWidget(makeHeading(info_.title, 1.5));
    header_->addSpacing(4);
    header_->addWidget(stamp_, 0, Qt::AlignVCenter);
    body_->setSpacing(8);
    setLayout(columnOf({{columnOf({header_, error_, {body_, 1}}, 8), 1}, jobBar_}, 0, {16, 10, 16, 2}));
    stamp_->hide();
}

void Page::restoreKeepingTab(const Project& project) {
    QTabBar* tabs = isVisible() ? tabBar_ : nullptr;
    const int inView = tabs != nullptr ? tabs->currentIndex() : 0;
    restoreFrom(project);
    if (tabs != nullptr) {
        tabs->setCurrentIndex(inView);
    }
}

void Page::showTab(const QString& /*id*/) {
    throw Error(msg("The page {} has no tabs that --tab can open.", info_.id.toStdString()));
}

bool Page::isBusy() const {
    return jobBar_->isBusy();
}

void Page::cancelJobs() {
    jobBar_->cancelAll();
}

void Page::showError(const Error& error) {
    setRemedy(makeRemedyBox(error), {});
    error_->showError(error);
    failure_ = error.message();
    Q_EMIT stateChanged();
    if (!isRestoring_) {
        Q_EMIT errorShown();
    }
}

void Page::showWritten(const std::string& path) {
    jobBar_->showNote(say("Wrote {}", path), toQt(path));
}

std::vector<std::string> Page::protectedPaths() const {
    std::vector<std::string> paths = projectPaths_ ? projectPaths_() : std::vector<std::string>();
    paths.insert(paths.end(), reportInputs_.begin(), reportInputs_.end());
    return paths;
}

QString Page::errorText() const {
    return error_->isHidden() ? QString() : error_->text();
}

void Page::clearError() {
    error_->hide();
    failure_ = {};
}

void Page::offerRemedy(QAction* action) {
    setRemedy(makeButton(action), Qt::AlignLeft);
}

void Page::setRemedy(QWidget* remedy, Qt::Alignment alignment) {
    delete std::exchange(remedy_, remedy);
    if (remedy != nullptr) {
        qobject_cast<QGridLayout*>(error_->layout())->addWidget(remedy, 2, 1, alignment);
    }
}

void Page::setStamp(const Message& stamp) {
    stamp_->setText(toQt(stamp));
    stamp_->setVisible(!stamp.empty());
}

void Page::setReport(const QString& suggestedName, std::vector<std::string> inputs, MakeReport make) {
    reportName_ = suggestedName;
    reportInputs_ = std::move(inputs);
    makeReport_ = std::move(make);
    export_->setEnabled(makeReport_ != nullptr);
}

JobRunner* Page::addRunner() {
    auto* runner = new JobRunner(this);
    watchRunner(runner);
    connect(runner, &JobRunner::failed, this, &Page::showError);
    return runner;
}

void Page::watchRunner(JobRunner* runner) {
    runners_.push_back(runner);
    jobBar_->watch(runner);
    // Queued, since one job may lead to the next.
    connect(runner, &JobRunner::busyChanged, this, &Page::endRestoringIfIdle, Qt::QueuedConnection);
    connect(runner, &JobRunner::cancelled, this, &Page::stateChanged);
}

QTabBar* Page::createTabBar() {
    tabBar_ = new QTabBar;
    tabBar_->setObjectName(info_.id + "Tabs");
    tabBar_->setDrawBase(false);
    tabBar_->setUsesScrollButtons(false);
    return tabBar_;
}

QWidget* Page::addHeadline(const std::vector<QWidget*>& tools) {
    headlineIcon_ = new IconLabel({}, 1.15);
    headline_ = new ElidedLabel;
    headline_->setObjectName("headline");
    headline_->setFont(scaledFont(1.1, QFont::DemiBold));
    auto* holder = new QWidget;
    auto* row = new QHBoxLayout(holder);
    row->setContentsMargins(0, 0, 0, 0);
    row->setSpacing(header_->spacing());
    for (QWidget* tool : tools) {
        row->addWidget(tool);
    }
    header_->addSpacing(6);
    header_->addWidget(headlineIcon_);
    header_->addWidget(headline_, 1);
    header_->addWidget(holder);
    return holder;
}

void Page::setHeadline(const Callout& headline) {
    headlineIcon_->setIcon(headline.title.empty() ? QIcon() : icon(iconNameOf(headline.tone), headline.tone));
    headline_->setText(toQt(headline.title));
}

void Page::addOutputButtons(const char* exportRole) {
    header_->addWidget(makeButton(copyCommand_));
    header_->addWidget(makeButton(export_, exportRole));
}

void Page::followCommand() {
    copyCommand_->setEnabled(!command().empty());
}

void Page::copyToClipboard(const std::string& command) {
    const std::string whole = withEncodingOption(command, JobRunner::encoding());
    QGuiApplication::clipboard()->setText(toQt(whole));
    jobBar_->showNote(say("Copied: {}", whole));
}

void Page::beginRestoring() {
    std::ranges::for_each(runners_, &JobRunner::abandon);
    clearError();
    jobBar_->showNote({});
    isRestoring_ = true;
    QMetaObject::invokeMethod(this, &Page::endRestoringIfIdle, Qt::QueuedConnection);
}

void Page::endRestoringIfIdle() {
    isRestoring_ = isRestoring_ && isBusy();
}

void Page::addToRecent(const RecentEntry& entry) {
    if (!isRestoring_) {
        Q_EMIT used(entry);
    }
}

StepState Page::stateWithoutResult(WorkStep step, bool hasInputs) const {
    if (!hasInputs) {
        return notStarted(step);
    }
    if (!failure_.empty()) {
        return unreadableState(step, failure_);
    }
    return {.summary = isBusy() ? msg("Reading…") : msg("Not read yet"),
            .nextStep = isBusy() ? msg("Its result appears in a moment.") : msg("Open its page and press F5.")};
}

void Page::exportPdf() {
    const auto file = askForOutput(this, say("Export PDF"), reportName_, {"PDF (*.pdf)"});
    if (!file || !makeReport_) {
        return;
    }
    exporter_->start([this, file = *file, make = makeReport_](const Job& job, const JobRunner::Deliver& deliver) {
        deliver([this, saved = npuwb::exportPdf(make(job), file, job)] {
            showWritten(saved.path);
            if (!saved.remarks.empty()) {
                showError(Error(Message::verbatim(saved.remarks)));
            }
        });
    });
}

}  // namespace npuwb::ui
