#include "ui/operators/tensor_panel.h"

#include <QMenu>
#include <QPushButton>
#include <QStackedWidget>
#include <QTimer>

#include "core/dumps/report/report.h"
#include "core/io/files.h"
#include "core/tensor/npy_writer.h"
#include "ui/charts/view.h"
#include "ui/images/image_view.h"
#include "ui/operators/table_columns.h"
#include "ui/page/layouts.h"
#include "ui/report/blocks_view.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/action_button.h"
#include "ui/widgets/error_host.h"
#include "ui/widgets/table_view.h"

namespace npuwb::ui {
namespace {

enum TensorTab { HistogramTab, ImagesTab, WorstTab, FactsTab };

/// What it leaves out is under Details.
Table narrowTensorTable(const DumpResult& result, std::size_t op) {
    Table table = tensorTable(result, op);
    const bool hasSigns = std::ranges::any_of(
        result.operators[op].tensors, [](const ComparedTensor& tensor) { return tensor.signs && tensor.signs->any(); });
    for (const Message& title :
         {hasSigns ? msg("On the device") : msg("Overflow"), msg("Compared with"), msg("Note")}) {
        dropColumn(table, title);
    }
    return table;
}

}  // namespace

TensorPanel::TensorPanel(JobRunner* reader, JobRunner* imageReader, JobRunner* writer)
    : reader_(reader),
      writer_(writer),
      exportNpu_(makeAction(this, "exportNpuValues", say("Export the NPU's values as .npy…"),
                            [this] { exportValues(Values::Npu); })),
      exportReference_(makeAction(this, "exportReferenceValues", say("Export the reference's values as .npy…"),
                                  [this] { exportValues(Values::Reference); })),
      exportDifference_(makeAction(this, "exportDifference", say("Export the difference as .npy…"),
                                   [this] { exportValues(Values::Difference); })),
      exportView_(makeAction(this, "exportTensorView", say("Export this tab…"), [this] { exportView(); })) {
    setRole(this, "card");
    tensors_ = new TableView;
    tensors_->setObjectName("tensorTable");
    tensors_->addActions({exportNpu_, exportReference_, exportDifference_});
    notice_ = makeProse({}, "muted");
    notice_->setAlignment(Qt::AlignCenter);
    notice_->setContentsMargins(16, 0, 16, 0);
    views_ = new QStackedWidget;
    views_->addWidget(createTabs(imageReader));
    views_->addWidget(notice_);
    setLayout(columnOf({createTitle(), tensors_, {views_, 1}}, 0, {4, 3, 4, 4}));

    connect(tensors_, &TableView::currentRowChanged, this, &TensorPanel::readTensor);
    connect(reader_, &JobRunner::cancelled, this, [this] {
        source_ = nullptr;
        showNotice(say("Reading was cancelled. Click the tensor to read it."));
    });
    connect(tensors_, &TableView::clicked, this, &TensorPanel::readTensor);
    forgetDetails();
}

QLayout* TensorPanel::createTitle() {
    icon_ = new IconLabel;
    title_ = new ElidedLabel;
    title_->setObjectName("operatorName");
    title_->setFont(scaledFont(1, QFont::DemiBold));
    auto* save = new QPushButton(icon("export"), say("Export"));
    setRole(save, "flat");
    auto* menu = new QMenu(save);
    menu->addActions({exportNpu_, exportReference_, exportDifference_, exportView_});
    save->setMenu(menu);
    QBoxLayout* row = rowOf({icon_, {title_, 1}, save}, 6, {8, 2, 0, 0});
    return row;
}

QWidget* TensorPanel::createTabs(JobRunner* imageReader) {
    histogram_ = new ChartView;
    histogram_->setObjectName("tensorHistogram");
    images_ = new ImageView(imageReader);
    worst_ = new TableView;
    worst_->setObjectName("worstElements");
    facts_ = new BlocksView;

    tabs_ = new QTabWidget;
    tabs_->setObjectName("tensorTabs");
    tabs_->addTab(histogram_, say("Histogram"));
    tabs_->addTab(images_, say("Images"));
    tabs_->addTab(worst_, say("Worst elements"));
    tabs_->addTab(facts_, say("Details"));
    connect(tabs_, &QTabWidget::currentChanged, this,
            [this] { exportView_->setEnabled(details_ && tabs_->currentIndex() != FactsTab); });
    connect(worst_, &TableView::activated, this, [this] {
        if (const std::optional<std::size_t> row = worst_->currentRow(); row && details_) {
            images_->showElement(static_cast<std::size_t>(*worstElementsTable(*details_).rows.at(*row).front().value));
            tabs_->setCurrentIndex(ImagesTab);
            images_->setFocus();
        }
    });
    return tabs_;
}

void TensorPanel::display(const DumpResultPointer& result, std::size_t op) {
    const ComparedOperator& shown = result->operators[op];
    const bool isSame =
        result_ && result_->request == result->request && op_ == op && result_->operators[op_].file == shown.file;
    const std::size_t row = isSame ? tensors_->currentRow().value_or(shown.mainTensor) : shown.mainTensor;
    result_ = result;
    op_ = op;
    const Tone tone = toneOf(shown.role);
    icon_->setIcon(icon(iconNameOf(tone), tone));
    title_->setText(toQt(Message::verbatim(shown.name)));
    {
        const QSignalBlocker oneRead(tensors_);
        tensors_->setTable(narrowTensorTable(*result, op));
        tensors_->showRowsUpTo(std::max(3, window()->height() / (fontMetrics().height() * 12)));
        tensors_->setCurrentRow(row);
    }
    readTensor();
}

void TensorPanel::clear() {
    forgetDetails();
    result_ = nullptr;
    icon_->setIcon({});
    title_->clear();
    tensors_->setTable({});
    showNotice({});
}

const ComparedTensor& TensorPanel::tensor() const {
    return result_->operators[op_].tensors.at(tensors_->currentRow().value_or(0));
}

void TensorPanel::forgetDetails() {
    reader_->abandon();
    details_ = nullptr;
    source_ = nullptr;
    for (QAction* command : commands()) {
        command->setEnabled(false);
    }
}

void TensorPanel::readTensor() {
    const ComparedOperator& op = result_->operators[op_];
    if (op.tensors.empty() || !tensor().source) {
        forgetDetails();
        const std::optional<Skip>& skip = op.tensors.empty() ? op.skip : tensor().skip;
        return showNotice(skip ? toQt(skip->detail) : say("The dump contains no values for this tensor."));
    }
    if (tensor().source == source_) {
        return;
    }
    forgetDetails();
    source_ = tensor().source;
    reader_->start([this, result = result_, op = op_, row = tensors_->currentRow().value_or(0)](
                       const Job& job, const JobRunner::Deliver& deliver) {
        try {
            deliver([this, details = std::make_shared<const TensorDetails>(measureTensor(*result, op, row, job))] {
                showDetails(details);
            });
        } catch (const Error& error) {
            deliver([this, text = toQt(error.message())] { showNotice(text); });
        }
    });
    // The last tensor's charts stay for a moment, so that stepping through small ones does not flicker.
    QTimer::singleShot(120, this, [this] {
        if (reader_->isBusy() && !details_) {
            showNotice(say("Reading the tensor…"));
        }
    });
}

void TensorPanel::showNotice(const QString& text) {
    notice_->setText(text);
    images_->clear();
    views_->setCurrentWidget(notice_);
}

void TensorPanel::showDetails(std::shared_ptr<const TensorDetails> details) {
    details_ = std::move(details);
    exportNpu_->setEnabled(true);
    exportReference_->setEnabled(details_->isCompared);
    exportDifference_->setEnabled(details_->isCompared);
    exportView_->setEnabled(tabs_->currentIndex() != FactsTab);
    histogram_->setCharts({tensorHistogram(*details_)});
    histogram_->setStamp(toQt(dumpStamp(*result_)));
    images_->setStamp(toQt(dumpStamp(*result_)));
    tabs_->setTabText(WorstTab, details_->isCompared ? say("Worst elements") : say("Largest elements"));
    worst_->setEmptyText(details_->isCompared ? say("No element differs.") : say("Every element is zero."));
    worst_->setTable(worstElementsTable(*details_));
    FactList figures = tensorFacts(*details_);
    figures.facts.push_back({msg("On the device"), Message::verbatim(tensor().dtype + " " + tensor().layout)});
    if (details_->isCompared) {
        figures.facts.insert(figures.facts.begin(), {msg("Compared with"), Message::verbatim(tensor().referenceName)});
    }
    Blocks facts = {figures, Heading{msg("Operator"), 2}, operatorFacts(*result_, op_)};
    if (const std::optional<Skip>& skip = tensor().skip) {
        facts.insert(facts.begin(), Paragraph{skip->detail, Tone::Muted});
    }
    facts_->setBlocks(facts);
    views_->setCurrentWidget(tabs_);
    images_->display(tensorImages(*details_));
}

void TensorPanel::exportValues(Values values) {
    // Keep a copy: results can arrive while the dialog is open, and may select another tensor.
    const std::shared_ptr<const TensorDetails> details = details_;
    const std::vector<std::string> inputs = {result_->operators[op_].file, tensor().referenceFile};
    const std::string name = flattenedName(result_->operators[op_].name).substr(0, 160) +
                             (tensor().isOutput ? "_output" : "_input") + std::to_string(tensor().index) +
                             (values == Values::Npu         ? "_npu"
                              : values == Values::Reference ? "_reference"
                                                            : "_difference");
    const auto file = askForOutput(this, say("Export tensor"), toQt(name), {"NumPy (*.npy)"}, inputs);
    if (!file) {
        return;
    }
    writer_->start([this, details, values, file = *file](const Job& job, const JobRunner::Deliver& deliver) {
        writeNpy(file,
                 values == Values::Npu         ? details->pair.candidate
                 : values == Values::Reference ? details->pair.reference
                                               : differenceOf(*details),
                 job);
        deliver([this, path = file.path()] { Q_EMIT written(path); });
    });
}

void TensorPanel::exportView() {
    if (tabs_->currentIndex() == WorstTab) {
        return worst_->exportTable();
    }
    tabs_->currentIndex() == ImagesTab ? images_->askAndSave() : histogram_->askAndSave();
}

}  // namespace npuwb::ui
