#include "ui/accuracy/comparison_choices.h"

#include <QAction>
#include <QPushButton>

#include "core/accuracy/compare_result.h"
#include "ui/page/layouts.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/action_button.h"

namespace npuwb::ui {
namespace {

QComboBox* makeChoiceBox(const char* name, const QString& title, int characters) {
    auto* box = new ComboBox;
    box->setObjectName(name);
    box->setAccessibleName(title);
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->setMinimumContentsLength(characters);
    return box;
}

QToolButton* makeChoiceButton(QAction* action, const char* iconName) {
    QToolButton* button = iconButtonFor(action, iconName);
    button->setObjectName(action->objectName());
    return button;
}

}  // namespace

ComparisonPicker::ComparisonPicker(QWidget* page)
    : QWidget(page),
      add(makeAction(page, "addComparison", say("New comparison…"), [] {})),
      rename(makeAction(page, "renameComparison", say("Rename comparison…"), [] {})),
      remove(makeAction(page, "removeComparison", say("Remove comparison"), [] {})),
      box_(makeChoiceBox("comparisonPicker", say("Comparison"), 12)) {
    setLayout(rowOf({makeLabel(say("Comparison"), "muted"), Gap{4}, box_, makeChoiceButton(add, "add"),
                     makeChoiceButton(rename, "rename"), makeChoiceButton(remove, "close")},
                    2));
    connect(box_, &QComboBox::activated, this, [this](int place) { Q_EMIT picked(static_cast<std::size_t>(place)); });
}

void ComparisonPicker::display(const std::vector<Item>& items, std::size_t current) {
    // Refill only on a change, since refilling moves the selection in an open list.
    if (std::exchange(items_, items) != items) {
        box_->clear();
        for (const Item& item : items) {
            const Tone tone = item.verdict ? toneOf(*item.verdict) : Tone::Plain;
            box_->addItem(item.verdict ? icon(iconNameOf(tone), tone) : QIcon(), toQt(item.name));
            const Message name = Message::verbatim(item.name);
            box_->setItemData(box_->count() - 1,
                              toolTipOf(toQt(item.verdict ? msg("{}: {}", name, verdictWord(*item.verdict)) : name)),
                              Qt::ToolTipRole);
        }
    }
    box_->setCurrentIndex(static_cast<int>(current));
    box_->setToolTip(box_->currentData(Qt::ToolTipRole).toString());
}

ModeChooser::ModeChooser(QWidget* page)
    : QWidget(page),
      confirm(makeAction(page, "confirmModes", say("Confirm the guessed modes"), [] {})),
      box_(makeChoiceBox("chosenMode", say("Chosen mode"), 15)),
      confirmButton_(makeButton(confirm, "link")) {
    box_->setToolTip(
        say("The mode that the migration will use. Results in other modes are marked as tried and do not count."));
    box_->addItem(say("None: all count"), QString());
    for (const PrecisionMode& mode : precisionModes()) {
        box_->addItem(toQt(mode.name), toQt(mode.name));
        box_->setItemData(box_->count() - 1, toolTipOf(toQt(mode.summary)), Qt::ToolTipRole);
    }
    confirmButton_->setToolTip(say("The result cannot pass while its mode is only guessed from the file name."));
    setLayout(rowOf({confirmButton_, makeLabel(say("Chosen mode"), "muted"), box_}, 6));
    connect(box_, &QComboBox::activated, this, [this] { Q_EMIT chosen(box_->currentData().toString().toStdString()); });
}

void ModeChooser::display(const std::string& mode, const CompareResult* result) {
    box_->setCurrentIndex(box_->findData(toQt(mode)));
    confirmButton_->setVisible(!mode.empty() && result != nullptr &&
                               std::ranges::count(result->comparisons, ModeSource::FileName, &Comparison::modeSource) >
                                   0);
}

}  // namespace npuwb::ui
