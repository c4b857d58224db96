#pragma once

#include <QObject>

namespace npuwb::ui {

/// Keeps the window's shortcuts working in its fields. On X11 these would take Ctrl+E, Ctrl+U and others for their
/// own. The keys that everybody knows for editing, such as Ctrl+Z and Ctrl+V, stay with the field.
class ShortcutGuard : public QObject {
public:
    explicit ShortcutGuard(QWidget* window);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
};

}  // namespace npuwb::ui
