#pragma once

#include <QFrame>

#include "ui/code/diff_panes.h"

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
    std::vector<QAction*> commands_;
};

}  // namespace npuwb::ui
