#pragma once

#include <QWidget>

#include "core/source/tree_diff.h"

namespace npuwb::ui {

class DiffView;
class FileTree;

/// Any two files or folders side by side.
class ComparePane : public QWidget {
public:
    ComparePane();

    /// Stays on the same file if it still differs.
    void display(std::shared_ptr<const TreeDiff> diff);
    std::vector<QAction*> commands() const;

private:
    void showFile(std::size_t index);
    void step(int direction);

    std::shared_ptr<const TreeDiff> diff_;
    std::size_t current_ = 0;
    FileTree* files_;
    QWidget* filesCard_;
    DiffView* view_;
    QAction* next_;
    QAction* previous_;
};

}  // namespace npuwb::ui
