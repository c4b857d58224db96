#include "ui/operators/operators_page.h"

#include <QAction>
#include <QPushButton>
#include <QSettings>
#include <QStackedWidget>

#include <utility>

#include "core/dumps/report/remedy.h"
#include "core/dumps/report/report.h"
#include "core/dumps/report/vendor_csv.h"
#include "core/dumps/step.h"
#include "core/io/files.h"
#include "core/project/dump_folders.h"
#include "core/project/project.h"
#include "core/report/table_export.h"
#include "ui/charts/view.h"
#include "ui/operators/dump_inputs.h"
#include "ui/operators/operator_list.h"
#include "ui/operators/tensor_panel.h"
#include "ui/page/empty_state.h"
#include "ui/page/tab_names.h"
#include "ui/report/blocks_view.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/action_button.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/error_host.h"
#include "ui/widgets/panels.h"

namespace npuwb::ui {
namespace {

constexpr const char* dumpRecipe = R"(# Before Python starts: export DUMP_GE_GRAPH=2 DUMP_GRAPH_LEVEL=3
dump = npu_device.global_options().dump_config
dump.enable_dump = True
dump.dump_path = "/an/existing/folder"
dump.dump_step = "0"
dump.dump_mode = "all")";

/// The cause, or else the largest error, or else the largest magnitude.
std::size_t firstOperatorToShow(const DumpResult& result) {
    if (result.cause && result.cause->op) {
        return *result.cause->op;
    }
    const auto weight = [](const ComparedOperator& op) {
        return std::pair(op.error, op.tensors.empty() ? std::nullopt : op.tensors[op.mainTensor].maxMagnitude);
    };
    return static_cast<std::size_t>(std::ranges::max_element(result.operators, {}, weight) - result.operators.begin());
}

}  // namespace

OperatorsPage::OperatorsPage(const ShellActions& shell)
    : AnalysisPage(WorkStep::Operators, &Project::operators), writer_(addRunner()) {
    createActions();
    swap_ = makeButton(actions_.swap);
    headerButtons_ = addHeadline({swap_, makeButton(actions_.exportCsv)});
    addOutputButtons("primary");
    empty_ = new EmptyState({shell.openFolder, shell.loadSample},
                            say("To dump with TensorFlow 2, add this before the device is opened. The Configure page "
                                "writes the same settings for TensorFlow 1."),
                            dumpRecipe);
    inputs_ = new DumpInputs(session());
    views_ = new QStackedWidget;
    views_->addWidget(empty_);
    views_->addWidget(createResultView());
    body()->addWidget(inputs_);
    body()->addWidget(views_, 1);
    connectParts();
    refresh();
}

QWidget* OperatorsPage::createResultView() {
    chart_ = new ChartView;
    chart_->setObjectName("errorChart");
    chartTitle_ = new ElidedLabel;
    chartTitle_->setFont(scaledFont(1, QFont::DemiBold));
    QFrame* chartCard =
        titledCard({chartTitle_, nullptr, makeButton(actions_.goToCause, "flat"),
                    makeButton(actions_.showInGraph, "flat"), iconButtonFor(actions_.exportChart, "export")},
                   chart_);
    findings_ = new BlocksView;
    findings_->setObjectName("dumpFindings");
    QFrame* findingsCard = makeCard("card", 2);
    findingsCard->layout()->addWidget(findings_);
    list_ = new OperatorList;
    tensors_ = new TensorPanel(addRunner(), addRunner(), writer_);
    left_ = splitBetween(Qt::Vertical, chartCard, list_, 42);
    right_ = splitBetween(Qt::Vertical, findingsCard, tensors_, 42);
    columns_ = splitBetween(Qt::Horizontal, left_, right_, 58);
    return columns_;
}

void OperatorsPage::connectParts() {
    connect(&session(), &DumpSession::changed, this, &OperatorsPage::refresh);
    connect(&session(), &DumpSession::requestChanged, this, [this] {
        if (!session().result()) {
            refresh();
        }
    });
    connect(list_, &OperatorList::selectionChanged, this, [this] {
        userHasSelected_ = true;
        showSelected();
    });
    connect(chart_, &ChartView::xClicked, this, [this](double x) {
        if (const auto op = operatorAt(x)) {
            list_->select(*op);
        }
    });
    connect(tensors_, &TensorPanel::written, this, &Page::showWritten);
    chart_->setPointDescriber([this](double x) {
        const auto op = operatorAt(x);
        return op ? say("{}: {}", shown_->operators[*op].name, roleWord(shown_->operators[*op].role)) : QString();
    });
}

std::optional<std::size_t> OperatorsPage::operatorAt(double x) const {
    const bool isOperator = shown_ && x >= 1 && x <= static_cast<double>(shown_->operators.size());
    return isOperator ? std::optional(static_cast<std::size_t>(std::llround(x)) - 1) : std::nullopt;
}

StepState OperatorsPage::stateOf(const DumpResult& result) const {
    StepState state = operatorsState(result);
    state.summary = result.isPartial && shown_ ? verdictSoFar().title : state.summary;
    return state;
}

DumpRequest OperatorsPage::withDropped(const DumpRequest& request, const std::vector<std::string>& paths) const {
    return withDroppedDumps(isUnpackedSample(request.npu) ? DumpRequest() : request, paths);
}

void OperatorsPage::showTab(const QString& id) {
    tensors_->showTab(placeOfTab(info(), id, {"histogram", "heat-map", "worst", "details"}));
}

void OperatorsPage::restoreLayout(const QSettings& settings) {
    columns_->restoreState(settings.value("operators/columns").toByteArray());
    left_->restoreState(settings.value("operators/left").toByteArray());
    right_->restoreState(settings.value("operators/right").toByteArray());
}

void OperatorsPage::saveLayout(QSettings& settings) const {
    // A splitter that was never shown has no sizes worth keeping.
    if (shown_ && columns_->width() > columns_->minimumSizeHint().width()) {
        settings.setValue("operators/columns", columns_->saveState());
        settings.setValue("operators/left", left_->saveState());
        settings.setValue("operators/right", right_->saveState());
    }
}

void OperatorsPage::refresh() {
    const DumpResultPointer before = std::exchange(shown_, session().result());
    const bool isFinished = shown_ && !shown_->isPartial;
    actions_.clear->setEnabled(session().request() != DumpRequest());
    actions_.swap->setEnabled(shown_ && shown_->referenceKind == ReferenceKind::NpuDump);
    actions_.goToCause->setEnabled(shown_ && shown_->cause && shown_->cause->op);
    actions_.showInGraph->setEnabled(shown_ && !shown_->graphFile.empty() && !shown_->operators.empty());
    actions_.exportChart->setEnabled(shown_ != nullptr);
    actions_.exportCsv->setEnabled(isFinished && shown_->hasReference());
    for (QAction* command : list_->commands()) {
        command->setEnabled(shown_ != nullptr);
    }
    swap_->setVisible(actions_.swap->isEnabled());
    headerButtons_->setVisible(shown_ != nullptr);
    views_->setCurrentIndex(shown_ ? 1 : 0);
    setStamp(shown_ ? dumpStamp(*shown_) : Message());
    setReport(
        "operator-report", pathsOf(session().request()),
        isFinished ? MakeReport([shown = shown_](const Job& job) { return dumpDocument(*shown, job); }) : nullptr);
    if (!shown_) {
        showEmptyState();
    } else {
        showVerdict();
        if (shown_ != before) {
            showResult(before);
        }
    }
    Q_EMIT stateChanged();
}

void OperatorsPage::showEmptyState() {
    const DumpRequest& request = session().request();
    if (session().isBusy()) {
        empty_->setText(say("Reading {}", fileName(request.npu)), say("Operators appear here as they are read."));
    } else if (!request.isComplete() && request != DumpRequest()) {
        empty_->setText(say("Now add the NPU's dump"),
                        say("Drop the folder that was given as dump_path, or any folder under it."));
    } else {
        empty_->setText(say("Find the operator that goes wrong"),
                        say("Drop the NPU's dump folder and a reference. The reference is TensorFlow's tensors as .npy "
                            "or debugger files, or another dump. Both runs need the same checkpoint and batch, with "
                            "dropout and shuffling off. Without a reference, the dump is searched for overflow."));
    }
    setHeadline({});
    tensors_->clear();
}

/// A partial result must not show a pass, and its cause may still be replaced by one of higher precedence.
Callout OperatorsPage::verdictSoFar() const {
    const std::string done = formatCount(shown_->operators.size());
    const std::string all = formatCount(shown_->operatorCount);
    Callout verdict{Tone::Info,
                    session().isBusy() ? msg("Read {} of {} operators so far", done, all)
                                       : msg("Cancelled after {} of {} operators", done, all),
                    {shown_->cause ? msg("The likeliest cause so far is {}.", shown_->cause->name)
                                   : msg("No cause has been found so far.")}};
    if (!session().isBusy()) {
        verdict.lines.push_back(msg("There is no verdict until all operators are read. Press F5 to start again."));
    }
    return verdict;
}

void OperatorsPage::showVerdict() {
    const Callout verdict = shown_->isPartial ? verdictSoFar() : dumpHeadline(*shown_);
    Blocks blocks = {verdict};
    if (!shown_->isPartial) {
        const Blocks remedies = remedyBlocks(*shown_);
        append(blocks, remedies.empty() ? Blocks{Paragraph{dumpNextStep(*shown_)}} : remedies);
    }
    setHeadline(verdict);
    findings_->setBlocks(blocks);
}

void OperatorsPage::showResult(const DumpResultPointer& before) {
    const bool isSameRun = before && before->request == shown_->request;
    const std::optional<std::size_t> selected = list_->selected();
    userHasSelected_ = userHasSelected_ && isSameRun && selected && *selected < shown_->operators.size();
    if (!isSameRun) {
        chart_->setXRange(std::nullopt);
    }
    chartTitle_->setText(shown_->hasReference() ? say("Error by operator") : say("Magnitude by operator"));
    chart_->setCharts({errorChart(*shown_)});
    chart_->setStamp(toQt(dumpStamp(*shown_)));
    {
        const QSignalBlocker notTheUser(list_);
        list_->display(shown_);
        if (!userHasSelected_ && !shown_->operators.empty()) {
            list_->select(firstOperatorToShow(*shown_));
        }
    }
    showSelected();
}

void OperatorsPage::showSelected() {
    const std::optional<std::size_t> op = list_->selected();
    chart_->setMarkedX(op ? std::optional(static_cast<double>(*op + 1)) : std::nullopt);
    op ? tensors_->display(shown_, *op) : tensors_->clear();
}

QString OperatorsPage::recentTitleOf(const DumpResult& result) const {
    if (session().holdsSample()) {
        return {};
    }
    const DumpRequest& request = result.request;
    const std::string npu = fileName(parentFolder(request.npu)) + "/" + fileName(request.npu);
    return result.hasReference() ? say("Operators: {} vs {}", fileName(request.reference), npu)
                                 : say("Overflow in {}", npu);
}

void OperatorsPage::createActions() {
    const auto swap = [this] { session().submit(withSwappedDumps(session().request())); };
    const auto goToCause = [this] { list_->select(shown_->cause->op.value_or(0)); };
    const auto showInGraph = [this] {
        if (const auto op = list_->selected()) {
            Q_EMIT nodeWanted(shown_->graphFile, shown_->operators[*op].name);
        }
    };
    actions_ = {
        .clear = makeAction(this, "newDumpComparison", say("New comparison"), [this] { session().submit({}); }),
        .swap =
            decorated(makeAction(this, "swapDumps", say("Swap"), swap), "swap", say("Make the NPU dump the reference")),
        .goToCause = makeAction(this, "goToCause", say("Go to the cause"), goToCause),
        .showInGraph = makeAction(this, "showInGraph", say("Show in graph"), showInGraph),
        .exportChart = makeAction(this, "exportErrorChart", say("Export chart…"), [this] { chart_->askAndSave(); }),
        .exportCsv = decorated(makeAction(this, "exportDumpCsv", say("Export CSV…"), [this] { exportCsv(); }), "report",
                               say("Save a row for each tensor, with the columns of msaccucmp")),
    };
}

std::vector<QAction*> OperatorsPage::commands() const {
    std::vector<QAction*> all = {actions_.clear};
    std::ranges::copy(inputs_->commands(), std::back_inserter(all));
    all.insert(all.end(), {actions_.swap, nullptr, actions_.goToCause, actions_.showInGraph});
    std::ranges::copy(list_->commands(), std::back_inserter(all));
    all.push_back(nullptr);
    std::ranges::copy(tensors_->commands(), std::back_inserter(all));
    all.insert(all.end(), {nullptr, actions_.exportChart, actions_.exportCsv, copyCommandAction()});
    return all;
}

void OperatorsPage::exportCsv() {
    const DumpResultPointer result = shown_;
    const auto file =
        askForOutput(this, say("Export CSV"), "result", {"CSV (*.csv)", "Excel (*.xlsx)"}, {result->graphFile});
    if (!file) {
        return;
    }
    writer_->start([this, result, file = *file](const Job& job, const JobRunner::Deliver& deliver) {
        saveTable(vendorTable(*result, job), file);
        deliver([this, path = file.path()] { showWritten(path); });
    });
}

}  // namespace npuwb::ui
