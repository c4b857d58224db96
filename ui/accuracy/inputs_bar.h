#pragma once

#include <QWidget>

class QLabel;
class QPushButton;
class QToolButton;

namespace npuwb::ui {

class ComboBox;
class ComparisonActions;
class ComparisonSession;
class ElidedLabel;

/// The files: the reference, the key picker, more candidates and the labels.
class InputsBar : public QWidget {
public:
    InputsBar(ComparisonSession& session, const ComparisonActions& edits);

private:
    void refresh();
    void refreshKeys();
    void chooseKey(int index);

    ComparisonSession& session_;
    QPushButton* reference_;
    QLabel* keyLabel_;
    ComboBox* keys_;
    ElidedLabel* shape_;
    QPushButton* labels_;
    QToolButton* clearLabels_;
};

}  // namespace npuwb::ui
