#include "ui/widgets/controls.h"

#include <QAction>
#include <QBoxLayout>
#include <QEvent>
#include <QListView>
#include <QPainter>
#include <QPushButton>
#include <QStylePainter>
#include <QToolButton>

#include "ui/theme/elision.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/fitting_row.h"

namespace npuwb::ui {
namespace {

/// A sentence is cut at its end. A name or a path is cut in the middle, because both its ends matter.
QString fitted(const QString& text, const QFontMetrics& metrics, int width) {
    const bool isSentence =
        text.count(' ') >= 4 || text.contains(u'，') || (text.contains(u'：') && !text.contains("：/"));
    return elided(metrics, text, isSentence ? Qt::ElideRight : Qt::ElideMiddle, width);
}

}  // namespace

void setRole(QWidget* widget, const char* role) {
    widget->setProperty("role", role);
    if (widget->testAttribute(Qt::WA_WState_Polished)) {
        widget->style()->unpolish(widget);
        widget->style()->polish(widget);
    }
}

QLabel* makeLabel(const QString& text, const char* role) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    setRole(label, role);
    return label;
}

QLabel* makeProse(const QString& text, const char* role) {
    QLabel* label = makeLabel(text, role);
    label->setWordWrap(true);
    label->setMinimumWidth(1);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    return label;
}

QLabel* makeHeading(const QString& text, double scale) {
    QLabel* label = makeLabel(text);
    label->setFont(scaledFont(scale, QFont::DemiBold));
    return label;
}

QFrame* makeCard(const char* role, int margin) {
    auto* card = new QFrame;
    setRole(card, role);
    auto* layout = new QVBoxLayout(card);
    layout->setContentsMargins(margin, margin, margin, margin);
    return card;
}

QBoxLayout* layoutOf(QWidget* widget) {
    return qobject_cast<QBoxLayout*>(widget->layout());
}

void clearLayout(QLayout* layout) {
    while (QLayoutItem* item = layout->takeAt(0)) {
        if (QWidget* widget = item->widget()) {
            // It may be the button whose click led here.
            widget->hide();
            widget->deleteLater();
        } else if (item->layout() != nullptr) {
            clearLayout(item->layout());
        }
        delete item;
    }
}

QPushButton* makeButton(QAction* action, const char* role) {
    auto* button = new FoldingButton;
    setRole(button, role);
    button->setObjectName(action->objectName());
    const auto follow = [=, isPrimary = std::string_view(role) == "primary"] {
        const QString iconName = action->property("iconName").toString();
        // A style sheet cannot set the gap between icon and text.
        button->setText((iconName.isEmpty() ? "" : " ") + action->iconText());
        button->setIcon(iconName.isEmpty() ? QIcon()
                        : isPrimary        ? icon(iconName.toStdString(), Qt::white)
                                           : icon(iconName.toStdString()));
        button->setEnabled(action->isEnabled());
        button->setToolTip(
            QString(action->statusTip() + "  " + action->shortcut().toString(QKeySequence::NativeText)).trimmed());
    };
    follow();
    QObject::connect(action, &QAction::changed, button, follow);
    QObject::connect(button, &QPushButton::clicked, action, &QAction::trigger);
    return button;
}

QToolButton* makeIconButton(const QIcon& icon, const QString& toolTip, const std::function<void()>& onClick) {
    auto* button = new QToolButton;
    setRole(button, "flat");
    button->setIcon(icon);
    button->setToolTip(toolTip);
    button->setAccessibleName(toolTip);
    QObject::connect(button, &QToolButton::clicked, button, onClick);
    return button;
}

QAction* makeAction(QWidget* owner, const char* name, const QString& text, const std::function<void()>& onTrigger,
                    const QKeySequence& shortcut) {
    auto* action = new QAction(text, owner);
    action->setObjectName(name);
    action->setIconText(QString(text).remove("…"));
    action->setShortcut(shortcut);
    QObject::connect(action, &QAction::triggered, owner, onTrigger);
    return action;
}

QAction* decorated(QAction* action, const char* iconName, const QString& toolTip) {
    action->setProperty("iconName", iconName);
    action->setStatusTip(toolTip);
    return action;
}

IconLabel::IconLabel(QIcon icon, double scale) : icon_(std::move(icon)) {
    const int side = qRound(fontMetrics().height() * scale);
    setFixedSize(side, side);
}

void IconLabel::setIcon(QIcon icon) {
    icon_ = std::move(icon);
    update();
}

void IconLabel::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    icon_.paint(&painter, rect());
}

ElidedLabel::ElidedLabel() {
    setTextFormat(Qt::PlainText);
}

QSize ElidedLabel::minimumSizeHint() const {
    return {fontMetrics().horizontalAdvance("…"), QLabel::minimumSizeHint().height()};
}

void ElidedLabel::paintEvent(QPaintEvent* /*event*/) {
    QPainter(this).drawText(contentsRect(), static_cast<int>(alignment()),
                            fitted(text(), fontMetrics(), contentsRect().width() + 1));
}

bool ElidedLabel::event(QEvent* event) {
    if (event->type() == QEvent::ToolTip) {
        setToolTip(sizeHint().width() > width() ? toolTipOf(text()) : QString());
    }
    return QLabel::event(event);
}

ComboBox::ComboBox() {
    setView(new QListView);
    setSizeAdjustPolicy(AdjustToContents);
    setMaxVisibleItems(16);
}

QSize ComboBox::minimumSizeHint() const {
    const QSize whole = QComboBox::minimumSizeHint();
    return {std::min(whole.width(), fontMetrics().height() * 7), whole.height()};
}

void ComboBox::showPopup() {
    view()->setMinimumWidth(std::min(view()->sizeHintForColumn(0) + 24, window()->width()));
    QComboBox::showPopup();
}

void ComboBox::paintEvent(QPaintEvent* /*event*/) {
    QStylePainter painter(this);
    painter.setPen(palette().color(QPalette::Text));
    QStyleOptionComboBox option;
    initStyleOption(&option);
    painter.drawComplexControl(QStyle::CC_ComboBox, option);
    if (currentIndex() < 0 && !placeholderText().isEmpty()) {
        option.palette.setBrush(QPalette::ButtonText, option.palette.placeholderText());
        option.currentText = placeholderText();
    }
    const int room = style()->subControlRect(QStyle::CC_ComboBox, &option, QStyle::SC_ComboBoxEditField, this).width();
    option.currentText = fitted(option.currentText, fontMetrics(),
                                room - (option.currentIcon.isNull() ? 0 : option.iconSize.width() + 4));
    painter.drawControl(QStyle::CE_ComboBoxLabel, option);
    paintIcon(painter, QRectF(width() - 21, (height() - 16) / 2.0, 16, 16), "chevron",
              isEnabled() ? currentTheme().muted : currentTheme().disabled);
}

}  // namespace npuwb::ui
