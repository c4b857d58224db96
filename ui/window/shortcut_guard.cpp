#include "ui/window/shortcut_guard.h"

#include <QApplication>
#include <QKeyEvent>
#include <QWidget>

#include <algorithm>
#include <array>

namespace npuwb::ui {
namespace {

bool isWindowKey(const QKeyEvent& event) {
    constexpr std::array editing = {QKeySequence::Undo, QKeySequence::Redo,  QKeySequence::Cut,
                                    QKeySequence::Copy, QKeySequence::Paste, QKeySequence::SelectAll};
    if (std::ranges::any_of(editing, [&](QKeySequence::StandardKey keys) { return event.matches(keys); })) {
        return false;
    }
    const int key = event.key();
    const bool movesNoCursor = key < Qt::Key_Escape || key == Qt::Key_Return || key == Qt::Key_Enter;
    return (key >= Qt::Key_F1 && key <= Qt::Key_F12) ||
           (movesNoCursor && event.modifiers().testAnyFlags(Qt::ControlModifier | Qt::AltModifier));
}

}  // namespace

ShortcutGuard::ShortcutGuard(QWidget* window) : QObject(window) {
    connect(qApp, &QApplication::focusChanged, this, [this, window](QWidget* /*old*/, QWidget* focused) {
        if (focused != nullptr && focused->window() == window) {
            focused->installEventFilter(this);
        }
    });
}

bool ShortcutGuard::eventFilter(QObject* /*watched*/, QEvent* event) {
    // The field does not get to override the shortcut. If no shortcut has the key, the field still gets it as a key
    // press.
    if (event->type() != QEvent::ShortcutOverride || !isWindowKey(*static_cast<QKeyEvent*>(event))) {
        return false;
    }
    event->ignore();
    return true;
}

}  // namespace npuwb::ui
