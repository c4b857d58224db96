#pragma once

#include <QDialog>

#include "core/accuracy/compare_result.h"

class QLabel;
class QLineEdit;
class QTableWidget;

namespace npuwb::ui {

class ComboBox;

/// How each output is judged, and the type and shape of raw files.
class OptionsDialog : public QDialog {
public:
    OptionsDialog(CompareRequest request, const CompareResult& result, QWidget* parent);

    const CompareRequest& request() const { return request_; }
    /// Stays open, and says why, while a field is invalid.
    void accept() override;

private:
    /// An empty key is the row for all outputs.
    void addRow(const std::string& key, bool isCompared, const Comparison* comparison);
    void readRow(int row, CompareRequest& request) const;
    void readOutputs(CompareRequest& request) const;

    CompareRequest request_;
    QTableWidget* outputs_;
    ComboBox* dtype_;
    QLineEdit* shape_;
    QLabel* problem_;
};

}  // namespace npuwb::ui
