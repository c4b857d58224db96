#include "ui/accuracy/options_dialog.h"

#include <QDialogButtonBox>
#include <QFormLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QPushButton>
#include <QTableWidget>

#include <utility>

#include "core/accuracy/output_standards.h"
#include "core/accuracy/pairing/input_pairs.h"
#include "core/base/error.h"
#include "core/base/number_format.h"
#include "core/base/strings.h"
#include "core/tensor/dtype.h"
#include "ui/theme/text.h"
#include "ui/widgets/controls.h"

namespace npuwb::ui {

namespace {

enum OptionColumn { NameColumn, KindColumn, ThresholdColumn, ToleranceColumn, CriteriaColumn };

/// The outputs, and any other key that has a setting, such as a pattern.
std::vector<std::string> keysToOffer(const CompareRequest& request, const CompareResult& result) {
    constexpr std::ptrdiff_t mostOutputs = 300;
    const std::vector<std::string>& all = result.availableKeys;
    std::vector<std::string> keys(all.begin(),
                                  all.begin() + (all.size() > 1 ? std::min(std::ssize(all), mostOutputs) : 0));
    for (const auto& [key, option] : keysWithSettings(request)) {
        keys.insert(keys.end(), isAmong(key, keys) ? 0 : 1, key);
    }
    return keys;
}

}  // namespace

OptionsDialog::OptionsDialog(CompareRequest request, const CompareResult& result, QWidget* parent)
    : QDialog(parent),
      request_(std::move(request)),
      outputs_(new QTableWidget(0, CriteriaColumn + 1, this)),
      dtype_(new ComboBox),
      shape_(new QLineEdit),
      problem_(makeProse({}, "stamp")) {
    setWindowTitle(say("Comparison options"));
    setMinimumWidth(fontMetrics().averageCharWidth() * 116);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(16, 14, 16, 14);
    column->setSpacing(8);
    outputs_->setHorizontalHeaderLabels(
        {say("Output"), say("Kind"), say("Threshold"), say("Tolerance"), say("Criteria")});
    outputs_->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    outputs_->horizontalHeader()->setStretchLastSection(true);
    outputs_->setColumnWidth(NameColumn, fontMetrics().averageCharWidth() * 22);
    outputs_->setColumnWidth(KindColumn, fontMetrics().averageCharWidth() * 26);
    outputs_->verticalHeader()->hide();
    outputs_->setEditTriggers(QAbstractItemView::AllEditTriggers);
    addRow("", true, result.availableKeys.size() > 1 ? nullptr : &result.comparisons.front());
    for (const std::string& key : keysToOffer(request_, result)) {
        const auto compared = std::ranges::find(result.comparisons, key, &Comparison::output);
        const bool isExcluded = request_.outputs.contains(key) && request_.outputs.at(key).excluded;
        const bool isFound = compared != result.comparisons.end();
        addRow(key, request_.key ? isFound : !isExcluded, isFound ? &*compared : nullptr);
    }
    column->addWidget(makeHeading(say("Outputs")));
    column->addWidget(makeProse(toQt(criteriaHelp()), "muted"));
    column->addWidget(outputs_, 1);

    dtype_->addItem(say("Detect"));
    for (const std::string& name : dtypeNames()) {
        dtype_->addItem(toQt(name));
    }
    dtype_->setCurrentIndex(request_.dtype ? dtype_->findText(toQt(dtypeName(parseDType(*request_.dtype)))) : 0);
    shape_->setText(request_.shape ? toQt(formatShape(*request_.shape)) : QString());
    shape_->setPlaceholderText(say("Same as the other side"));
    auto* form = new QFormLayout;
    form->addRow(say("Type"), dtype_);
    form->addRow(say("Shape"), shape_);
    column->addWidget(makeHeading(say("Raw files")));
    column->addWidget(
        makeProse(say("The type and shape apply only to files that do not store them, such as .bin files."), "muted"));
    column->addLayout(form);
    column->addWidget(problem_);
    problem_->hide();

    auto* buttons = new QDialogButtonBox;
    setRole(buttons->addButton(say("Apply"), QDialogButtonBox::AcceptRole), "primary");
    buttons->addButton(say("Cancel"), QDialogButtonBox::RejectRole);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    column->addWidget(buttons);
}

void OptionsDialog::addRow(const std::string& key, bool isCompared, const Comparison* comparison) {
    const int row = outputs_->rowCount();
    outputs_->insertRow(row);
    auto* name = new QTableWidgetItem(key.empty() ? say("All outputs") : toQt(key));
    name->setData(Qt::UserRole, toQt(key));
    name->setFlags(Qt::ItemIsEnabled | Qt::ItemIsSelectable |
                   (key.empty() ? Qt::NoItemFlags : Qt::ItemIsUserCheckable));
    if (!key.empty()) {
        name->setCheckState(isCompared ? Qt::Checked : Qt::Unchecked);
    }
    outputs_->setItem(row, NameColumn, name);

    const OutputStandards own = standardsUnder(request_, key);
    auto* kinds = new ComboBox;
    kinds->addItem(comparison == nullptr || own.kind ? say("Detect")
                                                     : say("Detect ({})", outputKindId(comparison->nature().kind)));
    for (const std::string_view id : outputKindIds) {
        kinds->addItem(toQt(id));
    }
    kinds->setCurrentIndex(own.kind ? static_cast<int>(*own.kind) + 1 : 0);
    outputs_->setCellWidget(row, KindColumn, kinds);

    const auto cellOf = [](std::optional<double> value) {
        return new QTableWidgetItem(value ? toQt(formatNumber(*value, NumberStyle::Exact)) : QString());
    };
    outputs_->setItem(row, ThresholdColumn, cellOf(own.threshold));
    outputs_->setItem(row, ToleranceColumn, cellOf(own.tolerance));
    outputs_->setItem(row, CriteriaColumn, new QTableWidgetItem(toQt(textOf(own.criteria))));
}

void OptionsDialog::readRow(int row, CompareRequest& request) const {
    const std::string key = outputs_->item(row, NameColumn)->data(Qt::UserRole).toString().toStdString();
    const auto typed = [&](OptionColumn column) { return outputs_->item(row, column)->text().trimmed().toStdString(); };
    // Another row may have named this output in one of its criteria.
    OutputStandards own = standardsUnder(request, key);
    if (const int kind = static_cast<QComboBox*>(outputs_->cellWidget(row, KindColumn))->currentIndex(); kind > 0) {
        own.kind = static_cast<OutputKind>(kind - 1);
    }
    if (!typed(ThresholdColumn).empty()) {
        own.threshold = parseThreshold(typed(ThresholdColumn)).value;
    }
    if (!typed(ToleranceColumn).empty()) {
        own.tolerance = parseTolerance(typed(ToleranceColumn));
    }
    std::ranges::move(parseCriteria(typed(CriteriaColumn)), std::back_inserter(own.criteria));
    setStandards(request, key, own);
}

void OptionsDialog::readOutputs(CompareRequest& request) const {
    request.outputs.clear();
    request.standards = {};
    request.tolerance.reset();
    std::vector<std::string> unticked;
    for (int row = 0; row < outputs_->rowCount(); ++row) {
        readRow(row, request);
        if (row > 0 && outputs_->item(row, NameColumn)->checkState() == Qt::Unchecked) {
            unticked.push_back(outputs_->item(row, NameColumn)->data(Qt::UserRole).toString().toStdString());
        }
    }
    // If one output was chosen by its key, keep that choice until another output is ticked.
    if (request.key && !isAmong(*request.key, unticked) && std::ssize(unticked) + 2 >= outputs_->rowCount()) {
        return;
    }
    request.key.reset();
    for (const std::string& key : unticked) {
        request.outputs[key].excluded = true;
    }
}

void OptionsDialog::accept() {
    CompareRequest request = request_;
    shape_->setFocus();  // Commits a cell that is still being edited.
    try {
        readOutputs(request);
        request.dtype = dtype_->currentIndex() > 0 ? std::optional(dtype_->currentText().toStdString()) : std::nullopt;
        request.shape =
            shape_->text().trimmed().isEmpty() ? std::nullopt : std::optional(parseShape(shape_->text().toStdString()));
    } catch (const Error& error) {
        problem_->setText(toQt(error.message()));
        return problem_->show();
    }
    request_ = request;
    QDialog::accept();
}

}  // namespace npuwb::ui
