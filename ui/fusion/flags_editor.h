#pragma once

#include <QFrame>

#include "core/fusion/flags.h"

class QCheckBox;
class QComboBox;
class QLineEdit;
class QPushButton;
class QToolButton;

namespace npuwb::ui {

class BlocksView;

/// AUTOFUSE_FLAGS as text and as controls. The text is what counts: the controls show it, and rewrite it.
class FlagsEditor : public QFrame {
    Q_OBJECT

public:
    FlagsEditor();

    std::string text() const;
    /// Empty for any.
    std::string chip() const;

    /// The user can undo it.
    void setText(const std::string& text);
    /// For the environment.
    void setDevice(std::optional<int> device);

Q_SIGNALS:
    void edited();

private:
    QLayout* createHeader();
    QLayout* createPasses();
    void setPass(const std::string& name, bool isOn);
    void follow();
    void showEnvironment();

    FlagCheck check_;
    std::optional<int> device_;
    QCheckBox* switch_;
    QComboBox* chip_;
    std::vector<QToolButton*> passes_;
    QLineEdit* text_;
    QPushButton* correct_;
    QCheckBox* records_;
    BlocksView* findings_;
    BlocksView* environment_;
};

}  // namespace npuwb::ui
