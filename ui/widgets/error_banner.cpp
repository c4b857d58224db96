#include "ui/widgets/error_banner.h"

#include <QClipboard>
#include <QGridLayout>
#include <QGuiApplication>
#include <QPushButton>
#include <QToolButton>

#include "ui/theme/elision.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/widgets/controls.h"

namespace npuwb::ui {

ErrorBanner::ErrorBanner() : text_(makeProse()), choices_(new QWidget) {
    setRole(this, "bad");
    auto* choiceRow = new QHBoxLayout(choices_);
    choiceRow->setContentsMargins(0, 2, 0, 0);
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins(12, 8, 8, 8);
    grid->addWidget(new IconLabel(icon("bad", Tone::Bad)), 0, 0, Qt::AlignTop);
    grid->addWidget(text_, 0, 1);
    grid->addWidget(
        makeIconButton(icon("copy"), say("Copy"), [this] { QGuiApplication::clipboard()->setText(text()); }), 0, 2,
        Qt::AlignTop);
    grid->addWidget(makeIconButton(icon("close"), say("Close"), [this] { hide(); }), 0, 3, Qt::AlignTop);
    grid->addWidget(choices_, 1, 1);
    grid->setColumnStretch(1, 1);
    hide();
}

void ErrorBanner::showError(const Error& error, bool offerChoice) {
    text_->setText(toQt(error.message()));
    clearLayout(choices_->layout());
    const bool hasChoice = offerChoice && error.choice() && !error.choice()->values.empty();
    if (hasChoice) {
        addChoices(*error.choice());
    }
    choices_->setVisible(hasChoice);
    show();
}

QString ErrorBanner::text() const {
    return text_->text();
}

void ErrorBanner::addChoices(const Choice& choice) {
    constexpr std::size_t mostButtons = 5;
    QBoxLayout* row = layoutOf(choices_);
    const auto addButton = [&](const QString& text, const std::string& option, const std::string& value) {
        auto* button = new QPushButton(buttonTextOf(elided(fontMetrics(), text, Qt::ElideMiddle, 200)));
        connect(button, &QPushButton::clicked, this, [=, this] { Q_EMIT chosen(option, value); });
        row->addWidget(button);
    };
    row->addWidget(makeLabel(choice.option == "--dtype" ? say("Read it as") : say("Use")));
    if (choice.values.size() <= mostButtons) {
        for (const std::string& value : choice.values) {
            addButton(toQt(value), choice.option, value);
        }
    } else {
        auto* list = new ComboBox;
        list->setPlaceholderText(say("Choose…"));
        for (const std::string& value : choice.values) {
            list->addItem(toQt(value));
        }
        connect(list, &QComboBox::activated, this, [this, choice](int index) {
            Q_EMIT chosen(choice.option, choice.values.at(static_cast<std::size_t>(index)));
        });
        row->addWidget(list);
    }
    row->addStretch();
}

}  // namespace npuwb::ui
