#include "ui/accuracy/options_dialog.h"

#include <QDialogButtonBox>
#include <QFormLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QPushButton>
#include <QTableWidget>

#include "core/base/error.h"
#include "core/base/number_format.h"
#include "core/base/strings.h"
#include "core/tensor/dtype.h"
#include "ui/theme/text.h"
#include "ui/widgets/controls.h"

namespace npuwb::ui {

OptionsDialog::OptionsDialog(CompareRequest request, const std::vector<std::string>& keys,
                             const std::vector<std::string>& comparedKeys, QWidget* parent)
    : QDialog(parent),
      request_(std::move(request)),
      outputs_(new QTableWidget(0, 2, this)),
      dtype_(new ComboBox),
      shape_(new QLineEdit),
      problem_(makeProse({}, "stamp")) {
    setWindowTitle(say("Comparison options"));
    setMinimumWidth(fontMetrics().averageCharWidth() * 66);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(16, 14, 16, 14);
    column->setSpacing(8);
    outputs_->setVisible(keys.size() > 1);
    if (keys.size() > 1) {
        fillOutputs(keys, comparedKeys);
        column->addWidget(makeHeading(say("Outputs")));
        column->addWidget(
            makeProse(say("Tick the ones to compare. A tolerance typed here applies to that output alone."), "muted"));
        column->addWidget(outputs_, 1);
    }

    dtype_->addItem(say("Detect"));
    for (const std::string& name : dtypeNames()) {
        dtype_->addItem(toQt(name));
    }
    dtype_->setCurrentIndex(request_.dtype ? dtype_->findText(toQt(dtypeName(parseDType(*request_.dtype)))) : 0);
    shape_->setText(request_.shape ? toQt(formatShape(*request_.shape)) : QString());
    shape_->setPlaceholderText(say("That of the other side"));
    auto* form = new QFormLayout;
    form->addRow(say("Type"), dtype_);
    form->addRow(say("Shape"), shape_);
    column->addWidget(makeHeading(say("Raw files")));
    column->addWidget(makeProse(say("These apply only to a file that does not state them, such as a .bin."), "muted"));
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

void OptionsDialog::fillOutputs(const std::vector<std::string>& keys, const std::vector<std::string>& comparedKeys) {
    outputs_->setHorizontalHeaderLabels({say("Output"), say("Tolerance")});
    outputs_->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    outputs_->horizontalHeader()->setSectionResizeMode(0, QHeaderView::Stretch);
    outputs_->verticalHeader()->hide();
    outputs_->setEditTriggers(QAbstractItemView::AllEditTriggers);
    outputs_->setRowCount(static_cast<int>(keys.size()));
    for (int row = 0; const std::string& key : keys) {
        const OutputRule rule = request_.outputs.contains(key) ? request_.outputs[key] : OutputRule();
        auto* name = new QTableWidgetItem(toQt(key));
        name->setFlags(Qt::ItemIsEnabled | Qt::ItemIsUserCheckable | Qt::ItemIsSelectable);
        name->setCheckState((request_.allKeys ? !rule.excluded : isAmong(key, comparedKeys)) ? Qt::Checked
                                                                                             : Qt::Unchecked);
        outputs_->setItem(row, 0, name);
        outputs_->setItem(row++, 1,
                          new QTableWidgetItem(
                              rule.tolerance ? toQt(formatNumber(*rule.tolerance, NumberStyle::Setting)) : QString()));
    }
}

void OptionsDialog::readOutputs(CompareRequest& request) const {
    std::vector<std::string> ticked;
    request.outputs.clear();
    for (int row = 0; row < outputs_->rowCount(); ++row) {
        const std::string key = outputs_->item(row, 0)->text().toStdString();
        if (outputs_->item(row, 0)->checkState() == Qt::Checked) {
            ticked.push_back(key);
        } else {
            request.outputs[key].excluded = true;
        }
        if (const QString tolerance = outputs_->item(row, 1)->text().trimmed(); !tolerance.isEmpty()) {
            request.outputs[key].tolerance = parseTolerance(tolerance.toStdString());
        }
    }
    if (ticked.empty()) {
        throw Error(msg("Tick at least one output."));
    }
    request.allKeys = ticked.size() > 1;
    request.key = request.allKeys ? std::nullopt : std::optional(ticked.front());
    if (!request.allKeys) {
        std::erase_if(request.outputs, [&](const auto& entry) { return entry.first != ticked.front(); });
    }
}

void OptionsDialog::accept() {
    CompareRequest request = request_;
    shape_->setFocus();  // Commits a cell that is still being edited.
    try {
        if (outputs_->rowCount() > 0) {
            readOutputs(request);
        }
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
