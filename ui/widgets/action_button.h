#pragma once

#include <QAction>
#include <QToolButton>

#include "ui/theme/icons.h"
#include "ui/widgets/controls.h"

namespace npuwb::ui {

/// An icon that follows the action's state, and names it and its shortcut in a tooltip.
inline QToolButton* iconButtonFor(QAction* action, const char* iconName) {
    QToolButton* button =
        makeIconButton(icon(iconName), action->text() + "  " + action->shortcut().toString(QKeySequence::NativeText),
                       [action] { action->trigger(); });
    button->setEnabled(action->isEnabled());
    QObject::connect(action, &QAction::enabledChanged, button, &QWidget::setEnabled);
    return button;
}

}  // namespace npuwb::ui
