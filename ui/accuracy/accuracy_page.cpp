#include "ui/accuracy/accuracy_page.h"

#include <QAction>
#include <QBoxLayout>
#include <QPushButton>
#include <QSettings>
#include <QSplitter>
#include <QStackedWidget>

#include <utility>

#include "core/accuracy/dropped_files.h"
#include "core/accuracy/report/document.h"
#include "core/accuracy/report/tables.h"
#include "core/accuracy/report/text.h"
#include "core/project/project.h"
#include "core/report/table_export.h"
#include "ui/accuracy/comparison_actions.h"
#include "ui/accuracy/detail_tabs.h"
#include "ui/accuracy/findings_panel.h"
#include "ui/accuracy/histogram_panel.h"
#include "ui/accuracy/inputs_bar.h"
#include "ui/page/empty_state.h"
#include "ui/page/layouts.h"
#include "ui/theme/text.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/error_banner.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/table_view.h"

namespace npuwb::ui {
namespace {

using Field = SummaryField;

const std::vector<Field> summaryFields = {Field::Candidate, Field::Output,         Field::Mode,
                                          Field::Verdict,   Field::RunTime,        Field::ReferenceAccuracy,
                                          Field::Accuracy,  Field::AccuracyChange, Field::Changed,
                                          Field::Ranking,   Field::Tolerance,      Field::ScaledError,
                                          Field::MaxDiff,   Field::MeanDiff,       Field::Cosine,
                                          Field::OverLimit, Field::NonFinite,      Field::Kind};

std::size_t worstOf(const CompareResult& result) {
    return static_cast<std::size_t>(std::ranges::max_element(result.comparisons, {}, &Comparison::verdict) -
                                    result.comparisons.begin());
}

}  // namespace

AccuracyPage::AccuracyPage(const ShellActions& shell)
    : ComparisonsPage(say("Compare the NPU's predictions in each precision mode with a CPU or GPU reference.")),
      summary_(new TableView),
      edits_(new ComparisonActions(session(), *summary_, this)),
      next_(makeAction(
          this, "nextFailure", say("Next failure"), [this] { selectFailure(1); }, QKeySequence("F7"))),
      previous_(makeAction(
          this, "previousFailure", say("Previous failure"), [this] { selectFailure(-1); }, QKeySequence("Shift+F7"))),
      exportMetrics_(makeAction(this, "exportMetrics", say("Export metrics…"), [this] { exportMetrics(); })) {
    headerButtons_ = addHeadline({makeButton(edits_->add), makeButton(edits_->swap)});
    addOutputButtons("primary");
    empty_ =
        new EmptyState({shell.open, shell.openFolder, shell.loadSample}, say("To produce a file, add this to each run"),
                       "np.save(\"cpu_predictions.npy\", model.predict(inputs))");
    views_ = new QStackedWidget;
    views_->addWidget(empty_);
    views_->addWidget(createResultView());
    body()->addLayout(rowOf({comparisonPicker(), nullptr, modeChooser()}));
    body()->addWidget(views_, 1);
    connectParts();
    refresh();
}

QWidget* AccuracyPage::createResultView() {
    summary_->setObjectName("summary");
    QFrame* summaryCard = makeCard("card", 4);
    summaryCard->layout()->addWidget(summary_);
    notCompared_ = makeProse({}, "muted");
    notCompared_->setObjectName("notCompared");
    histograms_ = new HistogramPanel;
    findings_ = new FindingsPanel;
    details_ = new DetailTabs(addRunner());
    rows_ = splitBetween(Qt::Vertical, histograms_, details_, 60);
    columns_ = splitBetween(Qt::Horizontal, rows_, findings_, 61);

    QFrame* view = makeCard("", 0);
    QBoxLayout* column = layoutOf(view);
    column->setSpacing(8);
    column->addWidget(new InputsBar(session(), edits_->reference, edits_->labels, edits_->options));
    column->addWidget(notCompared_);
    column->addWidget(summaryCard);
    column->addWidget(columns_, 1);
    return view;
}

void AccuracyPage::connectParts() {
    connect(&session(), &ComparisonSession::changed, this, &AccuracyPage::refresh);
    connect(&session(), &ComparisonSession::failed, this,
            [this](const Error& error) { errorBanner()->showError(error, true); });
    connect(errorBanner(), &ErrorBanner::chosen, &session(), &ComparisonSession::retryWith);
    connect(summary_, &TableView::currentRowChanged, this, &AccuracyPage::showSelected);
    connect(findings_, &FindingsPanel::modeChosen, edits_, &ComparisonActions::setMode);
    connect(histograms_, &HistogramPanel::comparisonChosen, summary_, &TableView::setCurrentRow);
    connect(histograms_, &HistogramPanel::binChosen, details_, &DetailTabs::listBin);
    connect(details_, &DetailTabs::binClosed, histograms_, &HistogramPanel::clearMark);
    connect(details_, &DetailTabs::detailsWanted, &session(), &ComparisonSession::setDetailsWanted);
}

CompareRequest AccuracyPage::withDropped(const CompareRequest& request, const std::vector<std::string>& paths) const {
    return withDroppedFiles(request, paths);
}

void AccuracyPage::loadSample() {
    session().submit(sampleCompareRequest());
}

void AccuracyPage::restoreLayout(const QSettings& settings) {
    columns_->restoreState(settings.value("accuracy/columns").toByteArray());
    rows_->restoreState(settings.value("accuracy/rows").toByteArray());
}

void AccuracyPage::saveLayout(QSettings& settings) const {
    if (!shown_) {
        return;
    }
    settings.setValue("accuracy/columns", columns_->saveState());
    settings.setValue("accuracy/rows", rows_->saveState());
}

void AccuracyPage::refresh() {
    const ResultPointer result = session().result();
    for (QAction* action : commands()) {
        if (action != nullptr) {
            action->setEnabled(result != nullptr);
        }
    }
    edits_->clear->setEnabled(session().request() != CompareRequest());
    headerButtons_->setVisible(result != nullptr);
    views_->setCurrentIndex(result ? 1 : 0);
    const ResultPointer before = std::exchange(shown_, result);
    if (!result) {
        showEmptyState();
    } else {
        const bool hasNewCandidate = before && before->reference->path == result->reference->path &&
                                     result->candidates.size() == before->candidates.size() + 1;
        const bool hasSameRows = before && before->request.paths().front() == result->request.reference &&
                                 before->comparisons.size() == result->comparisons.size();
        const std::size_t row = hasNewCandidate ? result->comparisons.size() - 1
                                : hasSameRows   ? summary_->currentRow().value_or(0)
                                                : worstOf(*result);
        {
            const QSignalBlocker oneRedraw(summary_);
            showResult(*result);
            summary_->setCurrentRow(row);
        }
        showSelected();
    }
    Q_EMIT stateChanged();
}

void AccuracyPage::showEmptyState() {
    const CompareRequest& request = session().request();
    if (request.isComplete()) {
        empty_->setText(say("No result yet"),
                        say("The reference is {}. F5 reads the files again.", fileName(request.reference)));
    } else if (!request.reference.empty()) {
        empty_->setText(say("Now add the NPU's result"),
                        say("The reference is {}. Drop one result for each precision mode; a name such as "
                            "npu_mixed_float16.npy sets the mode.",
                            fileName(request.reference)));
    } else if (!request.candidates.empty()) {
        empty_->setText(say("Now add the reference"),
                        say("{} is a candidate. Drop the CPU or GPU result to compare it with.",
                            fileName(request.candidates.back().path)));
    } else {
        empty_->setText(say("Compare CPU and NPU predictions"),
                        say("Drop a CPU or GPU result, and one NPU result for each precision mode. JSON, CSV, .xlsx, "
                            ".npy, .npz, HDF5, .safetensors and raw .bin all work, and so do two folders of them."));
    }
    setHeadline({});
    setStamp({});
    setReport({}, {}, {});
}

void AccuracyPage::showResult(const CompareResult& result) {
    const Callout verdict = headline(result);
    setHeadline(verdict);
    notCompared_->setText(toQt(joinMessages(verdict.lines)));
    notCompared_->setVisible(!verdict.lines.empty());
    setStamp(emulationStamp(result));
    setReport("accuracy-report", result.request.paths(),
              [shown = shown_](const Job& job) { return compareReport(*shown, job); });

    const std::vector<Field> fields = applicableFields(result, summaryFields);
    summary_->setMenuColumn(static_cast<int>(std::ranges::find(fields, Field::Mode) - fields.begin()));
    summary_->setTable(summaryTable(result, fields));
    fitSummary();
}

void AccuracyPage::showSelected() {
    const std::size_t row = summary_->currentRow().value_or(0);
    histograms_->display(shown_, row);
    findings_->display(*shown_, shown_->comparisons[row]);
    details_->display(shown_, row);
}

void AccuracyPage::fitSummary() {
    summary_->showRowsUpTo(std::max(3, height() / (fontMetrics().height() * 7)));
}

void AccuracyPage::resizeEvent(QResizeEvent* event) {
    Page::resizeEvent(event);
    fitSummary();
}

QString AccuracyPage::recentTitleOf(const CompareResult& result) const {
    if (result.request.reference.starts_with(samplePrefix)) {
        return {};
    }
    const std::string first = result.comparisons.front().name;
    const std::size_t others = result.candidates.size() - 1;
    return others == 0 ? say("{} vs {}", result.referenceName, first)
                       : say("{} vs {} and {} more", result.referenceName, first, others);
}

std::vector<QAction*> AccuracyPage::commands() const {
    std::vector<QAction*> all = edits_->all();
    all.insert(all.end(), {nullptr, next_, previous_, nullptr});
    std::ranges::copy(histograms_->commands(), std::back_inserter(all));
    all.push_back(nullptr);
    std::ranges::copy(details_->commands(), std::back_inserter(all));
    all.insert(all.end(), {nullptr, exportMetrics_, copyCommandAction()});
    return all;
}

void AccuracyPage::exportMetrics() {
    if (const auto file = askForOutput(this, say("Export metrics"), "metrics", {"CSV (*.csv)", "Excel (*.xlsx)"});
        file && shown_) {
        saveOrReport(this, file->path(), [&] { saveTable(exportTable(*shown_), *file); });
    }
}

void AccuracyPage::selectFailure(int direction) {
    const std::size_t count = shown_->comparisons.size();
    for (std::size_t step = 0, row = summary_->currentRow().value_or(0); step < count; ++step) {
        row = (row + (direction > 0 ? 1 : count - 1)) % count;
        if (shown_->comparisons[row].verdict() != Verdict::Pass) {
            return summary_->setCurrentRow(row);
        }
    }
}

}  // namespace npuwb::ui
