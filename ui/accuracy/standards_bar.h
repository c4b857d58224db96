#pragma once

#include <QFrame>

#include "core/accuracy/output_standards.h"
#include "ui/accuracy/comparison_session.h"

class QLineEdit;

namespace npuwb::ui {

class ComboBox;
class ElidedLabel;

/// The kind, threshold, tolerance and criteria of the selected output. The verdict follows as they are typed.
class StandardsBar : public QFrame {
    Q_OBJECT

public:
    explicit StandardsBar(ComparisonSession& session);

    void display(const ResultPointer& result, std::size_t selected);

Q_SIGNALS:
    /// The user left a field with text that cannot be used. The field shows the current setting again.
    void refused(const npuwb::Error& error);

private:
    /// Puts a field's text into the standards. Throws `Error`.
    using Parse = std::function<void(const std::string& text, OutputStandards& standards)>;

    QLineEdit* makeField(const char* name, const QString& toolTip, const Parse& parse);
    void edit(const std::function<void(OutputStandards&)>& change);
    void fill();

    ComparisonSession& session_;
    ResultPointer result_;
    std::size_t selected_ = 0;
    /// What the settings are kept under; empty where the files have one output.
    std::string key_;
    std::optional<OutputStandards> beforeTyping_;
    ElidedLabel* output_;
    ComboBox* kind_;
    QLineEdit* threshold_;
    QLineEdit* tolerance_;
    QLineEdit* criteria_;
};

}  // namespace npuwb::ui
