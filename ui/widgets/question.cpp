#include "ui/widgets/question.h"

#include <QMessageBox>
#include <QPushButton>

#include "ui/theme/text.h"
#include "ui/widgets/controls.h"

namespace npuwb::ui {

std::string_view askQuestion(QWidget* parent, const QString& title, const QString& text,
                             const std::vector<Answer>& answers, std::string_view usual) {
    QMessageBox question(QMessageBox::Question, title, text, QMessageBox::NoButton, parent);
    question.setTextFormat(Qt::PlainText);
    std::vector<QAbstractButton*> buttons;
    for (const Answer& answer : answers) {
        const bool isLast = &answer == &answers.back();
        QPushButton* button =
            question.addButton(answer.text, isLast ? QMessageBox::RejectRole : QMessageBox::AcceptRole);
        button->setObjectName(toQt(answer.name));
        buttons.push_back(button);
        if (answer.name == usual) {
            setRole(button, "primary");
            question.setDefaultButton(button);
        }
    }
    question.setEscapeButton(buttons.back());
    question.exec();
    const auto clicked = std::find(buttons.begin(), buttons.end() - 1, question.clickedButton());
    return answers[static_cast<std::size_t>(clicked - buttons.begin())].name;
}

}  // namespace npuwb::ui
