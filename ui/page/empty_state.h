#pragma once

#include <QFrame>

#include <vector>

class QLabel;

namespace npuwb::ui {

class IconLabel;

/// What a page shows without input: what it needs, how to produce that, and the actions that supply it.
class EmptyState : public QFrame {
public:
    /// The first action is the main one.
    explicit EmptyState(const std::vector<QAction*>& actions, const QString& hint = {}, const QString& code = {});

    void setText(const QString& title, const QString& explanation);
    void setIcon(const QIcon& icon);

private:
    IconLabel* icon_;
    QLabel* title_;
    QLabel* explanation_;
};

}  // namespace npuwb::ui
