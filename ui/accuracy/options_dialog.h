#pragma once

#include <QDialog>

#include "core/accuracy/compare_request.h"

class QLabel;
class QLineEdit;
class QTableWidget;

namespace npuwb::ui {

class ComboBox;

/// The rarer options: which outputs to compare and at what tolerance, and the type and shape of raw files.
class OptionsDialog : public QDialog {
public:
    OptionsDialog(CompareRequest request, const std::vector<std::string>& keys,
                  const std::vector<std::string>& comparedKeys, QWidget* parent);

    const CompareRequest& request() const { return request_; }
    /// Stays open, and says why, while a field is invalid.
    void accept() override;

private:
    void fillOutputs(const std::vector<std::string>& keys, const std::vector<std::string>& comparedKeys);
    void readOutputs(CompareRequest& request) const;

    CompareRequest request_;
    QTableWidget* outputs_;
    ComboBox* dtype_;
    QLineEdit* shape_;
    QLabel* problem_;
};

}  // namespace npuwb::ui
