#pragma once

#include <QComboBox>
#include <QIcon>
#include <QLabel>

#include <functional>

class QAction;
class QBoxLayout;
class QFrame;
class QPushButton;
class QToolButton;

// Small widgets, styled by their role in resources/styles/app.qss.
namespace npuwb::ui {

void setRole(QWidget* widget, const char* role);

/// Always plain text, whatever the text looks like.
QLabel* makeLabel(const QString& text = {}, const char* role = "");
/// Wraps, can be selected, and never widens its layout.
QLabel* makeProse(const QString& text = {}, const char* role = "");
QLabel* makeHeading(const QString& text, double scale = 1);

/// A frame with a vertical layout.
QFrame* makeCard(const char* role = "card", int margin = 12);
QBoxLayout* layoutOf(QWidget* widget);
void clearLayout(QLayout* layout);

/// Follows the action's text, icon and state.
QPushButton* makeButton(QAction* action, const char* role = "");
QToolButton* makeIconButton(const QIcon& icon, const QString& toolTip, const std::function<void()>& onClick);

/// An action of `owner` that calls `onTrigger`; `name` is its object name.
QAction* makeAction(QWidget* owner, const char* name, const QString& text, const std::function<void()>& onTrigger,
                    const QKeySequence& shortcut = {});

/// Gives an action the icon and the tooltip of its buttons.
QAction* decorated(QAction* action, const char* iconName, const QString& toolTip = {});

class IconLabel : public QWidget {
public:
    /// `scale` is relative to the height of a line of text.
    explicit IconLabel(QIcon icon = {}, double scale = 1);
    void setIcon(QIcon icon);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QIcon icon_;
};

/// One line that loses its middle when it does not fit, and shows all of itself in a tooltip.
class ElidedLabel : public QLabel {
public:
    ElidedLabel();
    QSize minimumSizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;
    bool event(QEvent* event) override;
};

/// A style sheet cannot draw an arrow in the theme's colour, so this does. It elides its text where room is short.
class ComboBox : public QComboBox {
public:
    ComboBox();
    QSize minimumSizeHint() const override;
    void showPopup() override;

protected:
    void paintEvent(QPaintEvent* event) override;
};

}  // namespace npuwb::ui
