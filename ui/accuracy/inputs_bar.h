#pragma once

#include <QWidget>

class QLabel;
class QPushButton;
class QToolButton;

namespace npuwb::ui {

class ComboBox;
class ComparisonSession;
class ElidedLabel;

/// The reference, the key picker and the labels.
class InputsBar : public QWidget {
public:
    InputsBar(ComparisonSession& session, QAction* chooseReference, QAction* chooseLabels, QAction* editOptions);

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
