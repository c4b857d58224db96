#pragma once

#include <QFrame>

#include "ui/code/diff_panes.h"

class QBoxLayout;
class QLabel;
class QLineEdit;

namespace npuwb::ui {

/// A card with the panes of one file's diff, and the controls for search, context and the unified view.
class DiffView : public QFrame {
public:
    DiffView();

    DiffPanes* panes() const { return panes_; }
    void setContent(DiffContent content, bool isSameFile = false);
    /// For the page's menu.
    const std::vector<QAction*>& commands() const { return commands_; }
    QAction* wrapAction() const { return wrap_; }
    /// Adds a button at the end of its tool bar.
    void addTool(QAction* action);

private:
    QLayout* createToolBar();
    void find(int direction);

    DiffPanes* panes_;
    ElidedLabel* title_;
    QLabel* added_;
    QLabel* removed_;
    QLabel* note_;
    QLineEdit* search_;
    QLabel* hits_;
    QBoxLayout* tools_ = nullptr;
    QAction* wrap_ = nullptr;
    std::vector<QAction*> commands_;
};

/// A flat button with the action's text, which shows whether it is checked.
QWidget* toolButtonFor(QAction* action);

}  // namespace npuwb::ui
