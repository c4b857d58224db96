#pragma once

#include <QWidget>

class QLabel;
class QLineEdit;
class QPushButton;
class QToolButton;

namespace npuwb::ui {

class ComboBox;
class ComparisonSession;
class ElidedLabel;

/// The reference, the key picker, the tolerance and the labels.
class InputsBar : public QWidget {
public:
    InputsBar(ComparisonSession& session, QAction* chooseReference, QAction* chooseLabels, QAction* editOptions);

private:
    void refresh();
    void refreshKeys();
    void chooseKey(int index);
    void applyTolerance(const QString& text);

    ComparisonSession& session_;
    QPushButton* reference_;
    QLabel* keyLabel_;
    ComboBox* keys_;
    ElidedLabel* shape_;
    QLineEdit* tolerance_;
    QPushButton* labels_;
    QToolButton* clearLabels_;
};

}  // namespace npuwb::ui
