#include "ui/loss/loss_page.h"

#include <QAction>
#include <QCheckBox>
#include <QLineEdit>
#include <QPushButton>
#include <QSettings>
#include <QStackedWidget>

#include "core/io/files.h"
#include "core/loss/report.h"
#include "core/loss/step.h"
#include "core/loss/words.h"
#include "core/project/project.h"
#include "ui/loss/loss_plot.h"
#include "ui/page/empty_state.h"
#include "ui/report/blocks_view.h"
#include "ui/theme/text.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/error_banner.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/job_runner.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/table_view.h"

namespace npuwb::ui {

LossPage::LossPage(const ShellActions& shell)
    : AnalysisPage(WorkStep::Loss, &Project::loss),
      saver_(addRunner()),
      exportPoints_(makeAction(this, "exportLossPoints", say("Export points…"), [this] { exportPoints(); })),
      keepFailed_(makeAction(this, "keepFailedLogs", say("Keep these logs and enter a pattern"),
                             [this] { session().restore(session().failedRequest().value_or(session().request())); })),
      inputs_(new LossInputs(session())) {
    addHeadline({})->hide();
    addOutputButtons("primary");
    empty_ = new EmptyState({shell.open, shell.openFolder, shell.loadSample},
                            say("To produce a log, run each side like this"), "python train.py 2>&1 | tee npu.log");
    views_ = new QStackedWidget;
    views_->addWidget(empty_);
    views_->addWidget(createResultView());
    body()->addWidget(inputs_);
    body()->addWidget(views_, 1);
    connect(&session(), &LossSession::requestChanged, this, &LossPage::showRequest);
    connect(&session(), &LossSession::changed, this, &LossPage::refresh);
    connect(&session(), &LossSession::failed, this, [this](const Error& error) {
        errorBanner()->showError(error, true);
        if (session().failedRequest()->paths() != session().request().paths()) {
            offerRemedy(keepFailed_);
        }
    });
    connect(errorBanner(), &ErrorBanner::chosen, this, [this](const std::string& /*option*/, const std::string& name) {
        LossRequest request = session().failedRequest().value_or(session().request());
        request.series = name;
        session().submit(request);
    });
    showRequest();
    refresh();
}

QWidget* LossPage::createResultView() {
    plot_ = new LossPlot(addRunner());
    findings_ = new BlocksView;
    windows_ = new TableView;
    windows_->setObjectName("lossWindows");
    windows_->setEmptyText(say("No pair of points is finite"));
    QFrame* findingsCard = makeCard("card", 3);
    layoutOf(findingsCard)->addWidget(findings_);
    QFrame* windowsCard = makeCard("card", 4);
    layoutOf(windowsCard)->addWidget(windows_);
    QFrame* side = makeCard("", 0);
    layoutOf(side)->setSpacing(8);
    candidates_ = new ComboBox;
    candidates_->setObjectName("lossCandidates");
    candidates_->setAccessibleName(say("Candidate"));
    candidates_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    layoutOf(side)->addWidget(candidates_);
    layoutOf(side)->addWidget(findingsCard, 1);
    layoutOf(side)->addWidget(windowsCard);
    columns_ = splitBetween(Qt::Horizontal, plot_, side, 54);

    connect(windows_, &TableView::currentRowChanged, this, [this](std::size_t row) {
        if (shown_ && row < shown_->windows.size()) {
            plot_->zoomTo(shown_->windows[row].from, shown_->windows[row].to);
        }
    });
    connect(candidates_, &QComboBox::activated, this, &LossPage::showComparison);
    connect(plot_, &LossPlot::lookChanged, this, [this] {
        setReport("loss-report", session().result()->request.paths(),
                  [result = session().result(), look = plot_->look()](const Job& job) {
                      return lossReport(*result, look, job);
                  });
    });
    return columns_;
}

StepState LossPage::stateOf(const LossResult& result) const {
    return lossState(result);
}

LossRequest LossPage::withDropped(const LossRequest& request, const std::vector<std::string>& paths) const {
    return withDroppedLogs(request, paths);
}

QString LossPage::recentTitleOf(const LossResult& result) const {
    return result.request.isSample() ? QString()
                                     : say("{} vs {}", result.worst().reference().name, result.worst().candidate.name);
}

void LossPage::loadSample() {
    submit(sampleLossRequest);
}

void LossPage::restoreLayout(const QSettings& settings) {
    columns_->restoreState(settings.value("loss/columns").toByteArray());
}

void LossPage::saveLayout(QSettings& settings) const {
    if (session().result()) {
        settings.setValue("loss/columns", columns_->saveState());
    }
}

std::vector<QAction*> LossPage::commands() const {
    std::vector<QAction*> all = inputs_->commands();
    all.push_back(nullptr);
    std::ranges::copy(plot_->commands(), std::back_inserter(all));
    all.insert(all.end(), {nullptr, exportPoints_, copyCommandAction()});
    return all;
}

void LossPage::exportPoints() {
    const auto file = askForOutput(this, say("Export points"), "loss", {"CSV (*.csv)", "Excel (*.xlsx)"});
    if (!file || !session().result()) {
        return;
    }
    saver_->start(
        [this, file = *file, result = session().result()](const Job& /*job*/, const JobRunner::Deliver& deliver) {
            saveLossPoints(*result, file);
            deliver([this, path = file.path()] { showWritten(path); });
        });
}

void LossPage::showRequest() {
    const LossRequest& request = session().request();
    const bool hasAny = !request.reference.empty() || !request.candidate.empty();
    inputs_->setVisible(hasAny);
    if (request.isComplete() || !hasAny) {
        empty_->setText(say("Compare two training runs"),
                        say("Drop the log of a CPU or GPU run and the log of an NPU run. You can use Keras and "
                            "Estimator output, your own log lines, CSV and JSON files, and TensorBoard event files or "
                            "folders. You can drop several runs for each side at once."));
    } else if (request.candidate.empty()) {
        empty_->setText(say("Now add the NPU run"),
                        say("The reference is {}. Drop the log to compare with it.", fileName(request.reference)));
    } else {
        empty_->setText(say("Now add the reference"),
                        say("{} is the candidate. Drop the log of the CPU or GPU run.", fileName(request.candidate)));
    }
}

void LossPage::refresh() {
    exportPoints_->setEnabled(session().result() != nullptr);
    views_->setCurrentIndex(session().result() ? 1 : 0);
    candidates_->clear();
    if (const LossSession::Pointer& result = session().result()) {
        setHeadline(lossHeadline(*result));
        setStamp(result->assessment.stamp);
        for (const LossComparison& comparison : result->comparisons) {
            candidates_->addItem(
                say("{}: {}", comparison.candidate.name, verdictWord(comparison.assessment.verdict())));
        }
        showComparison(static_cast<std::size_t>(&result->worst() - result->comparisons.data()));
    } else {
        shown_.reset();
        plot_->display(nullptr);
        setHeadline({});
        setStamp({});
        setReport({}, {}, {});
    }
    candidates_->setVisible(candidates_->count() > 1);
    Q_EMIT stateChanged();
}

void LossPage::showComparison(std::size_t index) {
    shown_ = {session().result(), &session().result()->comparisons.at(index)};
    candidates_->setCurrentIndex(static_cast<int>(index));
    plot_->display(shown_);
    findings_->setBlocks(lossFindings(*shown_));
    const QSignalBlocker keepsZoom(windows_);
    windows_->setTable(lossWindowsTable(*shown_));
    fitWindows();
}

void LossPage::fitWindows() {
    windows_->showRowsUpTo(std::max(3, height() / (fontMetrics().height() * 4)));
}

void LossPage::resizeEvent(QResizeEvent* event) {
    Page::resizeEvent(event);
    fitWindows();
}

}  // namespace npuwb::ui
