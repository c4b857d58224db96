#include "ui/accuracy/accuracy_page.h"

#include <QAction>
#include <QBoxLayout>
#include <QSettings>
#include <QSplitter>
#include <QStackedWidget>

#include "core/accuracy/dropped_files.h"
#include "core/accuracy/report/tables.h"
#include "core/accuracy/report/text.h"
#include "core/base/strings.h"
#include "core/project/project.h"
#include "core/report/table_export.h"
#include "ui/accuracy/comparison_actions.h"
#include "ui/accuracy/detail_tabs.h"
#include "ui/accuracy/findings_panel.h"
#include "ui/accuracy/histogram_panel.h"
#include "ui/accuracy/inputs_bar.h"
#include "ui/accuracy/standards_bar.h"
#include "ui/accuracy/verdicts_panel.h"
#include "ui/accuracy/view_tabs.h"
#include "ui/page/empty_state.h"
#include "ui/page/layouts.h"
#include "ui/page/tab_names.h"
#include "ui/theme/text.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/error_banner.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/panels.h"

namespace npuwb::ui {

AccuracyPage::AccuracyPage(const ShellActions& shell)
    : verdicts_(new VerdictsPanel),
      edits_(new ComparisonActions(session(), *verdicts_, this)),
      next_(makeAction(
          this, "nextFailure", say("Next failure"), [this] { verdicts_->selectFailure(1); }, QKeySequence("F7"))),
      previous_(makeAction(
          this, "previousFailure", say("Previous failure"), [this] { verdicts_->selectFailure(-1); },
          QKeySequence("Shift+F7"))),
      exportMetrics_(makeAction(this, "exportMetrics", say("Export metrics…"), [this] { exportMetrics(); })) {
    addHeadline({});
    addOutputButtons("primary");
    empty_ = new EmptyState({shell.open, shell.openFolder, shell.loadSample},
                            say("To produce a file, add this line to each run"),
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
    notCompared_ = makeProse({}, "muted");
    notCompared_->setObjectName("notCompared");
    pictures_ = new ViewTabs([this] { return addRunner(); });
    standards_ = new StandardsBar(session());
    findings_ = new FindingsPanel(standards_);
    details_ = new DetailTabs(addRunner());
    pictures_->setMinimumHeight(fontMetrics().height() * 8);
    details_->setMinimumHeight(fontMetrics().height() * 5);
    rows_ = splitBetween(Qt::Vertical, pictures_, details_, 64);
    columns_ = splitBetween(Qt::Horizontal, rows_, findings_, 64);

    QFrame* view = makeCard("", 0);
    QBoxLayout* column = layoutOf(view);
    column->setSpacing(8);
    column->addWidget(new InputsBar(session(), *edits_));
    column->addWidget(notCompared_);
    column->addWidget(verdicts_);
    column->addWidget(columns_, 1);
    return view;
}

void AccuracyPage::connectParts() {
    connect(&session(), &ComparisonSession::changed, this, &AccuracyPage::refresh);
    connect(&session(), &ComparisonSession::failed, this,
            [this](const Error& error) { errorBanner()->showError(error, true); });
    connect(errorBanner(), &ErrorBanner::chosen, &session(), &ComparisonSession::retryWith);
    connect(verdicts_, &VerdictsPanel::selectionChanged, this, &AccuracyPage::showSelected);
    connect(verdicts_, &VerdictsPanel::opened, this, [this] { pictures_->showSample(std::nullopt); });
    connect(findings_, &FindingsPanel::modeChosen, edits_, &ComparisonActions::setMode);
    connect(standards_, &StandardsBar::refused, this, &Page::showError);
    HistogramPanel* histograms = &pictures_->histograms();
    connect(histograms, &HistogramPanel::comparisonChosen, verdicts_, &VerdictsPanel::select);
    connect(histograms, &HistogramPanel::binChosen, details_, &DetailTabs::listBin);
    connect(details_, &DetailTabs::binClosed, histograms, &HistogramPanel::clearMark);
    connect(details_, &DetailTabs::sampleWanted, pictures_, &ViewTabs::showSample);
    connect(details_, &DetailTabs::detailsWanted, &session(), &ComparisonSession::setDetailsWanted);
}

CompareRequest AccuracyPage::withDropped(const CompareRequest& request, const std::vector<std::string>& paths) const {
    const std::optional<CompareRequest>& failed = session().failedRequest();
    const std::optional<CompareRequest> pair = failed ? withOtherHalf(request, *failed, paths) : std::nullopt;
    return pair ? *pair : withDroppedFiles(request, paths);
}

void AccuracyPage::showTab(const QString& id) {
    pictures_->showTab(placeOfTab(info(), id, {"errors", "sample", "map"}));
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
    const std::vector<QAction*> own = comparisonCommands();
    for (QAction* action : commands()) {
        if (action != nullptr && !isAmong(action, own)) {
            action->setEnabled(result != nullptr);
        }
    }
    shown_ = result;
    // Update this before the views are shown, so that no view reads the previous result.
    verdicts_->display(result, chosenMode());
    result ? showResult(*result) : showEmptyState();
    views_->setCurrentIndex(result ? 1 : 0);
    showHeadline();
    Q_EMIT stateChanged();
}

void AccuracyPage::showEmptyState() {
    const CompareRequest& request = session().request();
    if (request.isComplete()) {
        empty_->setText(say("No result yet"),
                        say("The reference is {}. Press F5 to read the files again.", fileName(request.reference)));
    } else if (!request.reference.empty()) {
        empty_->setText(say("Now add the NPU's result"),
                        say("The reference is {}. Drop one result for each precision mode. A file name such as "
                            "npu_mixed_float16.npy sets the mode.",
                            fileName(request.reference)));
    } else if (!request.candidates.empty()) {
        empty_->setText(say("Now add the reference"),
                        say("{} is a candidate. Drop the CPU or GPU result to compare it with.",
                            fileName(request.candidates.back().path)));
    } else {
        empty_->setText(
            say("Compare CPU and NPU predictions"),
            say("Drop a CPU or GPU result, and one NPU result for each precision mode. You can use JSON, CSV, .xlsx, "
                ".npy, .npz, HDF5, .safetensors and raw .bin files, or two folders of these files."));
    }
    pictures_->display(nullptr, 0);
    setStamp({});
    setReport({}, {}, {});
}

void AccuracyPage::showResult(const CompareResult& result) {
    const Callout verdict = headline(result);
    notCompared_->setText(toQt(joinMessages(verdict.lines)));
    notCompared_->setVisible(!verdict.lines.empty());
    setStamp(emulationStamp(result));
    setReport("accuracy-report", result.request.paths(), [shown = shown_, mode = chosenMode()](const Job& job) {
        return comparisonReport({mainComparison, shown}, mode, job);
    });
    fitSummary();
    showSelected();
}

void AccuracyPage::showHeadline() {
    if (!shown_ || chosenMode().empty()) {
        return setHeadline(shown_ ? headline(*shown_) : Callout());
    }
    const StepState state = comparisonState({mainComparison, shown_}, chosenMode());
    setHeadline({toneOf(state.assessment.verdict()), state.summary});
}

void AccuracyPage::showSelected() {
    const std::size_t place = verdicts_->selected();
    pictures_->display(shown_, place);
    standards_->display(shown_, place);
    findings_->display(*shown_, shown_->comparisons[place]);
    details_->display(shown_, place);
}

void AccuracyPage::fitSummary() {
    verdicts_->showRowsUpTo(std::max(3, height() / (fontMetrics().height() * 8)));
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
    std::vector<QAction*> all = comparisonCommands();
    all.push_back(nullptr);
    std::ranges::copy(edits_->all(), std::back_inserter(all));
    all.insert(all.end(), {nullptr, next_, previous_, nullptr});
    std::ranges::copy(pictures_->commands(), std::back_inserter(all));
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

}  // namespace npuwb::ui
