#include "ui/overview/project_dialogs.h"

#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>

#include "core/base/error.h"
#include "core/base/number_format.h"
#include "core/project/acceptance.h"
#include "core/project/project.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/controls.h"

namespace npuwb::ui {
namespace {

QLineEdit* makeField(const char* name, const std::string& text, const QString& placeholder = {}) {
    auto* field = new QLineEdit(toQt(text));
    field->setObjectName(name);
    field->setPlaceholderText(placeholder);
    return field;
}

QPlainTextEdit* makeTextArea(const char* name, const std::string& text) {
    auto* area = new QPlainTextEdit(toQt(text));
    area->setObjectName(name);
    setRole(area, "field");
    area->setTabChangesFocus(true);
    area->setFixedHeight(area->fontMetrics().height() * 6);
    return area;
}

std::string textOf(const QLineEdit* field) {
    return field->text().trimmed().toStdString();
}

/// Its last row is left for the buttons.
QFormLayout* startForm(QDialog& dialog, const QString& title) {
    dialog.setWindowTitle(title);
    dialog.setMinimumWidth(dialog.fontMetrics().averageCharWidth() * 76);
    auto* form = new QFormLayout(&dialog);
    form->setContentsMargins(16, 14, 16, 14);
    form->setSpacing(8);
    return form;
}

QDialogButtonBox* addButtons(QDialog& dialog, QFormLayout* form, const QString& confirmation) {
    auto* buttons = new QDialogButtonBox;
    QPushButton* confirm = buttons->addButton(confirmation, QDialogButtonBox::AcceptRole);
    confirm->setObjectName("confirm");
    setRole(confirm, "primary");
    buttons->addButton(say("Cancel"), QDialogButtonBox::RejectRole);
    QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
    form->addRow(buttons);
    confirm->setDefault(true);
    // In a text of several lines, Return starts a new one.
    confirm->setShortcut(QKeySequence("Ctrl+Return"));
    return buttons;
}

}  // namespace

std::optional<ReportDetails> askForDetails(QWidget* parent, const ReportDetails& details) {
    QDialog dialog(parent);
    QFormLayout* form = startForm(dialog, say("Report details"));
    QLineEdit* title = makeField("title", details.title);
    QLineEdit* author = makeField("author", details.author);
    QPlainTextEdit* notes = makeTextArea("notes", details.notes);
    QLineEdit* chip = makeField("chip", details.chip, say("From the checks or the runs"));
    QLineEdit* cann = makeField("cannVersion", details.cannVersion, say("From the checks or the runs"));
    form->addRow(
        makeProse(say("These details appear at the top of the report, and are saved with the project."), "muted"));
    form->addRow(say("Title"), title);
    form->addRow(say("Author"), author);
    form->addRow(say("Notes"), notes);
    form->addRow(say("Chip"), chip);
    form->addRow(say("CANN version"), cann);
    QObject::connect(addButtons(dialog, form, say("Apply")), &QDialogButtonBox::accepted, &dialog, &QDialog::accept);
    if (dialog.exec() != QDialog::Accepted) {
        return std::nullopt;
    }
    return ReportDetails{textOf(title), textOf(author), notes->toPlainText().trimmed().toStdString(), textOf(chip),
                         textOf(cann)};
}

AcceptanceDialog::AcceptanceDialog(const QString& step, StepState state, const Acceptance* earlier,
                                   const std::string& name, QWidget* parent)
    : QDialog(parent),
      state_(std::move(state)),
      reason_(makeTextArea("reason", earlier != nullptr ? earlier->reason : std::string())),
      name_(makeField("acceptedBy", earlier != nullptr && !earlier->by.empty() ? earlier->by : name)),
      problem_(makeProse({}, "wrong")) {
    QFormLayout* form = startForm(*this, say("Accept the problems of {}", step.toStdString()));
    QLabel* summary = makeProse(toQt(state_.summary));
    summary->setFont(scaledFont(1.1, QFont::DemiBold));
    form->addRow(summary);
    form->addRow(
        makeProse(say("The verdict does not change, and the report prints your reason beside it. The acceptance "
                      "expires if a new problem appears, or if an error becomes more than {} times as large.",
                      formatNumber(acceptedGrowth, NumberStyle::Exact)),
                  "muted"));
    if (const Message figures = describeFigures(figuresOf(state_.assessment)); !figures.empty()) {
        form->addRow(say("Figures"), makeProse(toQt(figures)));
    }
    form->addRow(say("Reason"), reason_);
    form->addRow(say("Your name"), name_);
    form->addRow(problem_);
    problem_->setObjectName("problem");
    problem_->hide();
    QDialogButtonBox* buttons = addButtons(*this, form, say("Accept"));
    connect(buttons, &QDialogButtonBox::accepted, this, &AcceptanceDialog::confirm);
    if (earlier != nullptr) {
        QPushButton* withdraw = buttons->addButton(say("Withdraw"), QDialogButtonBox::ResetRole);
        withdraw->setObjectName("withdraw");
        connect(withdraw, &QPushButton::clicked, this, &QDialog::accept);
    }
}

void AcceptanceDialog::confirm() {
    try {
        acceptance_ = acceptProblems(state_, reason_->toPlainText().trimmed().toStdString(), textOf(name_));
        accept();
    } catch (const Error& error) {
        problem_->setText(toQt(error.message()));
        problem_->show();
        reason_->setFocus();
    }
}

}  // namespace npuwb::ui
