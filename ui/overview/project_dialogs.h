#pragma once

#include <QDialog>

#include <optional>

#include "core/project/acceptance.h"
#include "core/project/step.h"

class QLabel;
class QLineEdit;
class QPlainTextEdit;

namespace npuwb {
struct ReportDetails;
}

namespace npuwb::ui {

/// Nothing if the user cancels.
std::optional<ReportDetails> askForDetails(QWidget* parent, const ReportDetails& details);

/// Asks why a step's problems may stay, and who says so.
class AcceptanceDialog : public QDialog {
public:
    /// `earlier` may be null. `name` is suggested if `earlier` has no name.
    AcceptanceDialog(const QString& step, StepState state, const Acceptance* earlier, const std::string& name,
                     QWidget* parent);

    /// Nothing if it was withdrawn.
    const std::optional<Acceptance>& acceptance() const { return acceptance_; }

private:
    void confirm();

    StepState state_;
    QPlainTextEdit* reason_;
    QLineEdit* name_;
    QLabel* problem_;
    std::optional<Acceptance> acceptance_;
};

}  // namespace npuwb::ui
