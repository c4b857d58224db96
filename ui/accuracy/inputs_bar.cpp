#include "ui/accuracy/inputs_bar.h"

#include <QAction>
#include <QPushButton>
#include <QToolButton>

#include "ui/accuracy/comparison_actions.h"
#include "ui/theme/elision.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/fitting_row.h"

namespace npuwb::ui {
namespace {

void showFile(QPushButton* button, const std::string& name, const std::string& path) {
    const QFontMetrics metrics = button->fontMetrics();
    button->setText(
        buttonTextOf(elided(metrics, toQt(Message::verbatim(name)), Qt::ElideMiddle, metrics.averageCharWidth() * 26)));
    button->setToolTip(toolTipOf(toQt(Message::verbatim(path))));
}

}  // namespace

InputsBar::InputsBar(ComparisonSession& session, const ComparisonActions& edits)
    : session_(session),
      reference_(new QPushButton),
      keyLabel_(makeLabel(say("Output"), "muted")),
      keys_(new ComboBox),
      shape_(new ElidedLabel),
      labels_(new QPushButton),
      clearLabels_(makeIconButton(icon("close"), say("Remove the labels"), [this] {
          CompareRequest request = session_.request();
          request.labels = request.labelsKey = std::nullopt;
          session_.submit(request);
      })) {
    setRole(shape_, "muted");
    keys_->setObjectName("keyPicker");
    keys_->setMaximumWidth(fontMetrics().averageCharWidth() * 28);

    auto* row = new FittingRow;
    setLayout(row);
    row->setContentsMargins(0, 0, 0, 0);
    const auto addField = [row](QLabel* label, QWidget* field, int spaceBefore) {
        label->setContentsMargins(spaceBefore, 0, 0, 0);
        label->setBuddy(field);
        row->addWidget(label);
        row->addWidget(field);
    };
    addField(makeLabel(say("Reference"), "muted"), reference_, 0);
    addField(keyLabel_, keys_, 8);
    row->addWidget(shape_);
    row->addStretch();
    row->addWidget(makeButton(edits.add));
    row->addWidget(makeButton(edits.swap));
    addField(makeLabel(say("Labels"), "muted"), labels_, 8);
    row->addWidget(clearLabels_);
    row->addWidget(makeButton(edits.options));

    connect(reference_, &QPushButton::clicked, edits.reference, &QAction::trigger);
    connect(labels_, &QPushButton::clicked, edits.labels, &QAction::trigger);
    connect(keys_, &QComboBox::activated, this, &InputsBar::chooseKey);
    connect(&session_, &ComparisonSession::changed, this, &InputsBar::refresh);
}

void InputsBar::refresh() {
    const ResultPointer& result = session_.result();
    if (!result) {
        return;
    }
    const CompareRequest& request = result->request;
    showFile(reference_, result->referenceName, request.reference);
    showFile(labels_, request.labels ? fileName(*request.labels) : msg("Add…").text(),
             request.labels.value_or(msg("True classes, to report each side's accuracy").text()));
    clearLabels_->setVisible(request.labels.has_value());
    const Tensor& reference = result->comparisons.front().tensors().reference;
    shape_->setText(result->hasSeveralOutputs() ? QString()
                                                : toQt(formatShape(reference.shape()) + " " +
                                                       (result->comparisons.front().aligned().words
                                                            ? msg("text").text()
                                                            : std::string(dtypeName(reference.dtype())))));
    refreshKeys();
}

void InputsBar::refreshKeys() {
    const CompareResult& result = *session_.result();
    keys_->clear();
    for (const std::string& key : result.availableKeys) {
        keys_->addItem(toQt(key), toQt(key));
    }
    if (keys_->count() > 1) {
        keys_->addItem(say("All outputs"));
    }
    keys_->setCurrentIndex(!result.request.key ? keys_->count() - 1
                                               : keys_->findData(toQt(result.comparisons.front().output)));
    keys_->setVisible(keys_->count() > 0);
    keyLabel_->setVisible(keys_->count() > 0);
}

void InputsBar::chooseKey(int index) {
    CompareRequest request = session_.request();
    const QVariant key = keys_->itemData(index);
    request.key = key.isValid() ? std::optional(key.toString().toStdString()) : std::nullopt;
    request.allKeys &= !request.key;
    if (request.key && request.outputs.contains(*request.key)) {
        request.outputs[*request.key].excluded = false;
    }
    session_.submit(request);
}

}  // namespace npuwb::ui
