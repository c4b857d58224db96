#pragma once

#include <QObject>
#include <QTimer>

#include <vector>

#include "core/project/project.h"

class QAction;

namespace npuwb::ui {

class Page;

/// Undo and Redo for a page's part of the project, whatever changed it: a command, a drop or another page.
class StepHistory : public QObject {
    Q_OBJECT

public:
    /// The page owns it.
    explicit StepHistory(Page& page);

    QAction* undoAction() const { return undo_; }
    QAction* redoAction() const { return redo_; }
    /// Starts again from what the page holds.
    void clear();

private:
    Project held() const;
    void settle();
    void record();
    void move(std::vector<Project>& from, std::vector<Project>& to);
    void enableActions();

    Page& page_;
    QAction* undo_;
    QAction* redo_;
    Project present_;
    std::vector<Project> past_;
    std::vector<Project> future_;
    QTimer delay_;
};

}  // namespace npuwb::ui
