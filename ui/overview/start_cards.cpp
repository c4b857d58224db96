#include "ui/overview/start_cards.h"

#include <QPushButton>

#include "core/io/files.h"
#include "ui/page/layouts.h"
#include "ui/theme/elision.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/widgets/controls.h"

namespace npuwb::ui {

QWidget* makeDropCard(const ShellActions& shell) {
    QBoxLayout* title =
        rowOf({new IconLabel(icon("drop", Tone::Info), 1.4), {makeHeading(say("Drop files anywhere"), 1.1), 1}});
    QFrame* card = makeCard("drop", 10);
    layoutOf(card)->addLayout(title);
    layoutOf(card)->addWidget(makeProse(say("Each file opens on the page that can read it. The analysis runs on this "
                                            "machine and needs no NPU, CANN or Python."),
                                        "muted"));
    for (QAction* action : {shell.open, shell.openFolder, shell.loadSample}) {
        layoutOf(card)->addWidget(makeButton(action));
    }
    return card;
}

RecentCard::RecentCard(RecentList& recent) : recent_(recent), rows_(new QVBoxLayout(this)) {
    setRole(this, "card");
    rows_->setContentsMargins(12, 10, 12, 10);
    rows_->setSpacing(1);
    connect(&recent_, &RecentList::changed, this, &RecentCard::rebuild);
}

void RecentCard::showEvent(QShowEvent* /*event*/) {
    rebuild();
}

void RecentCard::resizeEvent(QResizeEvent* /*event*/) {
    fitTitles();
}

void RecentCard::rebuild() {
    if (!isVisible()) {
        return;
    }
    clearLayout(rows_);
    addEntries(say("Recent projects"), true, say("Save your work as a project, and it is listed here."));
    rows_->addSpacing(12);
    addEntries(say("Recent files"), false, say("What you open is listed here, with its options."));
    rows_->addStretch();
    if (!recent_.entries().empty()) {
        auto* clear = new QPushButton(say("Clear"));
        setRole(clear, "link");
        connect(clear, &QPushButton::clicked, &recent_, &RecentList::clear);
        rows_->addWidget(clear, 0, Qt::AlignRight);
    }
    for (int index = 0; index < rows_->count(); ++index) {
        if (QWidget* widget = rows_->itemAt(index)->widget()) {
            widget->show();
        }
    }
    fitTitles();
    Q_EMIT rebuilt();
}

void RecentCard::addEntries(const QString& title, bool areProjects, const QString& whenEmpty) {
    rows_->addWidget(makeHeading(title, 1.1));
    rows_->addSpacing(3);
    const int countBefore = rows_->count();
    for (const RecentEntry& entry : recent_.entries()) {
        if (entry.isProject() != areProjects) {
            continue;
        }
        auto* button = new QPushButton(icon(areProjects ? "overview" : "report", Tone::Muted), {});
        setRole(button, "entry");
        button->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        button->setObjectName(areProjects ? "recentProject" : "recentEntry");
        button->setAccessibleName(entry.title);
        button->setEnabled(entry.isAvailable());
        button->setToolTip(
            toolTipOf(entry.title + "\n" +
                      (button->isEnabled() ? toQt(parentFolder(entry.paths.front())) : say("A file is missing"))));
        connect(button, &QPushButton::clicked, this, [this, entry] { Q_EMIT chosen(entry); });
        rows_->addWidget(button);
    }
    if (rows_->count() == countBefore) {
        rows_->addWidget(makeProse(whenEmpty, "muted"));
    }
}

void RecentCard::fitTitles() {
    const int room = width() - fontMetrics().height() * 4;
    for (QPushButton* button : findChildren<QPushButton*>()) {
        if (const QString title = button->accessibleName(); !title.isEmpty()) {
            button->setText(" " + buttonTextOf(elided(fontMetrics(), title, Qt::ElideMiddle, room)));
        }
    }
}

}  // namespace npuwb::ui
