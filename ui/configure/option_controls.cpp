#include "ui/configure/option_controls.h"

#include <QAbstractButton>
#include <QAbstractItemView>
#include <QKeyEvent>
#include <QLineEdit>
#include <QPainter>

#include <limits>

#include "ui/configure/option_session.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

namespace npuwb::ui {
namespace {

class OptionSwitch : public QAbstractButton {
public:
    OptionSwitch() {
        setCheckable(true);
        setCursor(Qt::PointingHandCursor);
        setFixedSize(fontMetrics().height() * 2 + 6, fontMetrics().height() + 6);
    }

    /// A control that only shows its default is grey.
    void setExplicit(bool isExplicit) {
        isExplicit_ = isExplicit;
        update();
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        const Theme& theme = currentTheme();
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        const QRectF track = QRectF(rect()).adjusted(2, 2, -2, -2);
        const qreal radius = track.height() / 2;
        if (hasFocus()) {
            painter.setPen(theme.accent);
            painter.drawRoundedRect(track.adjusted(-1.5, -1.5, 1.5, 1.5), radius + 1.5, radius + 1.5);
        }
        painter.setPen(Qt::NoPen);
        painter.setBrush(!isChecked() ? theme.outline : isExplicit_ ? theme.button : theme.muted);
        painter.drawRoundedRect(track, radius, radius);
        painter.setBrush(Qt::white);
        painter.drawEllipse(QPointF(isChecked() ? track.right() - radius : track.left() + radius, track.center().y()),
                            radius - 2.5, radius - 2.5);
    }

private:
    bool isExplicit_ = false;
};

/// The option editor handles undo and redo. The arrow keys step a number within its range.
class OptionField : public QLineEdit {
public:
    OptionField(const AdapterOption& option, OptionSession& session) : option_(option), session_(session) {
        setMaxLength(std::numeric_limits<int>::max());
        connect(this, &QLineEdit::textEdited, this, [this] { session_.type(option_.key, text().toStdString()); });
        connect(this, &QLineEdit::editingFinished, &session_, &OptionSession::endTyping);
    }

    void refresh() {
        const QString wanted = toQt(session_.textOf(option_.key));
        if (text().trimmed() != wanted && !(hasFocus() && readsAs(wanted))) {
            setText(wanted);
            setCursorPosition(hasFocus() ? static_cast<int>(wanted.size()) : 0);
        }
    }

protected:
    bool event(QEvent* event) override {
        if (event->type() == QEvent::ShortcutOverride) {
            const auto* key = static_cast<QKeyEvent*>(event);
            if (key->matches(QKeySequence::Undo) || key->matches(QKeySequence::Redo)) {
                return false;
            }
        }
        return QLineEdit::event(event);
    }

    void keyPressEvent(QKeyEvent* event) override {
        if (option_.type == OptionType::Integer && (event->key() == Qt::Key_Up || event->key() == Qt::Key_Down)) {
            step(event->key() == Qt::Key_Up);
        } else if (!event->matches(QKeySequence::Undo) && !event->matches(QKeySequence::Redo)) {
            QLineEdit::keyPressEvent(event);
        }
    }

private:
    /// Text such as "007" is not rewritten to "7" while the user is typing.
    bool readsAs(const QString& wanted) const {
        bool isNumber = false;
        const qlonglong number = text().toLongLong(&isNumber);
        return option_.type == OptionType::Integer && isNumber && QString::number(number) == wanted;
    }

    void step(bool isUp) {
        const OptionValue* value = session_.valueOf(option_.key);
        const OptionValue start = value != nullptr ? *value : option_.defaultValue.value_or(OptionValue());
        const std::int64_t least = option_.least.value_or(std::numeric_limits<std::int64_t>::min());
        const std::int64_t most = option_.most.value_or(std::numeric_limits<std::int64_t>::max());
        std::int64_t number = 0;
        if (const auto* known = std::get_if<std::int64_t>(&start)) {
            number = *known + (isUp && *known < most ? 1 : 0) - (!isUp && *known > least ? 1 : 0);
        }
        session_.type(option_.key, std::to_string(std::clamp(number, least, most)));
    }

    const AdapterOption& option_;
    OptionSession& session_;
};

void markInvalid(QWidget* control, bool isWrong) {
    if ((control->property("role") == "invalid") != isWrong) {
        setRole(control, isWrong ? "invalid" : "");
    }
}

OptionControl makeOptionSwitch(const AdapterOption& option, OptionSession& session) {
    auto* control = new OptionSwitch;
    QObject::connect(control, &QAbstractButton::clicked, &session,
                     [&option, &session](bool isOn) { session.setValue(option.key, isOn); });
    return {control, [control, &option, &session](bool /*isWrong*/) {
                const OptionValue* value = session.valueOf(option.key);
                control->setChecked((value != nullptr ? *value : option.defaultValue) == OptionValue(true));
                control->setExplicit(value != nullptr);
            }};
}

OptionControl makeOptionChoice(const AdapterOption& option, OptionSession& session) {
    auto* control = new SteadyComboBox;
    control->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    control->addItem(say("not set"));
    for (const OptionValue& value : option.values) {
        control->addItem(toQt(optionText(value)));
    }
    control->view()->setMinimumWidth(control->view()->sizeHintForColumn(0) + 16);
    QObject::connect(control, &QComboBox::activated, &session, [control, &option, &session](int index) {
        index == 0 ? session.reset(option.key)
                   : session.setValue(option.key, parseOptionValue(option, control->itemText(index).toStdString()));
    });
    return {control, [control, &option, &session](bool isWrong) {
                const bool isSet = session.isSet(option.key);
                const QString text = toQt(session.textOf(option.key));
                // A stored value may be none of the choices.
                if (isSet && control->findText(text) < 0) {
                    control->addItem(text);
                }
                control->setCurrentIndex(isSet ? control->findText(text) : 0);
                const char* role = isWrong ? "invalid" : isSet ? "" : "unset";
                if (control->property("role") != role) {
                    setRole(control, role);
                }
            }};
}

OptionControl makeOptionField(const AdapterOption& option, OptionSession& session) {
    auto* control = new OptionField(option, session);
    control->setPlaceholderText(!option.example.empty() ? say("e.g. {}", option.example)
                                : option.defaultValue   ? toQt(optionText(*option.defaultValue))
                                                        : say("not set"));
    control->setToolTip(toolTipOf(option.example.empty() ? QString() : say("For example: {}", option.example)));
    return {control, [control](bool isWrong) {
                control->refresh();
                markInvalid(control, isWrong);
            }};
}

}  // namespace

SteadyComboBox::SteadyComboBox() {
    setFocusPolicy(Qt::StrongFocus);
}

void SteadyComboBox::wheelEvent(QWheelEvent* event) {
    event->ignore();
}

OptionControl makeOptionControl(const AdapterOption& option, OptionSession& session) {
    OptionControl control = option.type == OptionType::Switch ? makeOptionSwitch(option, session)
                            : !option.values.empty()          ? makeOptionChoice(option, session)
                                                              : makeOptionField(option, session);
    control.widget->setObjectName(toQt(option.key));
    control.widget->setAccessibleName(toQt(option.key));
    control.widget->setAccessibleDescription(toQt(option.summary));
    return control;
}

}  // namespace npuwb::ui
