#pragma once

#include <QFrame>

#include "core/accuracy/compare_result.h"

class QPushButton;

namespace npuwb::ui {

class BlocksView;
class ComboBox;
class ElidedLabel;
class IconLabel;

/// Why the selected candidate passes or fails, what to try, and the settings of its mode.
class FindingsPanel : public QFrame {
    Q_OBJECT

public:
    /// `standards` goes below the findings.
    explicit FindingsPanel(QWidget* standards);

    void display(const CompareResult& result, const Comparison& comparison);

Q_SIGNALS:
    void modeChosen(const std::string& mode);

private:
    IconLabel* icon_;
    ElidedLabel* title_;
    ComboBox* modes_;
    BlocksView* view_;
    QPushButton* unfold_;
    BlocksView* settings_;
};

}  // namespace npuwb::ui
