#include "ui/configure/option_list.h"

#include <QCoreApplication>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <QScrollArea>
#include <QScrollBar>
#include <QToolButton>

#include "ui/configure/option_row.h"
#include "ui/configure/option_session.h"
#include "ui/page/layouts.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/widgets/panels.h"

namespace npuwb::ui {
namespace {

enum OptionView { CurrentOptions, SetOptions, AllOptions };

}  // namespace

OptionList::OptionList(OptionSession& session)
    : session_(session),
      filter_(new QLineEdit),
      view_(new SteadyComboBox),
      groups_(makeGroupsButton()),
      count_(makeLabel({}, "muted")),
      area_(new QScrollArea),
      nothing_(makeProse({}, "muted")),
      more_(new QPushButton) {
    filter_->setObjectName("optionFilter");
    filter_->setPlaceholderText(say("Filter by name or purpose"));
    QAction* clear = filter_->addAction(icon("close", Tone::Muted), QLineEdit::TrailingPosition);
    clear->setText(say("Clear"));
    clear->setVisible(false);
    connect(clear, &QAction::triggered, filter_, &QLineEdit::clear);
    connect(filter_, &QLineEdit::textChanged, clear,
            [clear](const QString& text) { clear->setVisible(!text.isEmpty()); });
    view_->setObjectName("optionView");
    view_->setAccessibleName(say("Options shown"));
    view_->addItems({say("Current options"), say("Only those set"), say("All options")});
    view_->setItemData(AllOptions, say("Also the deprecated and the undocumented ones"), Qt::ToolTipRole);
    count_->setObjectName("optionCount");
    nothing_->setAlignment(Qt::AlignCenter);
    nothing_->setContentsMargins(24, 48, 24, 8);
    more_->setObjectName("moreOptions");

    auto* content = new QWidget;
    setRole(content, "plain");
    auto* column = new QVBoxLayout(content);
    column->setContentsMargins(0, 0, 0, 12);
    column->setSpacing(0);
    for (const OptionGroup& group : optionGroups()) {
        addSection(group, column);
    }
    column->addWidget(nothing_);
    column->addSpacing(12);
    column->addWidget(more_, 0, Qt::AlignHCenter);
    column->addStretch();
    area_->setObjectName("optionRows");
    area_->setWidgetResizable(true);
    area_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    area_->setFocusPolicy(Qt::NoFocus);
    area_->setWidget(content);

    QFrame* card = titledCard({filter_, count_, view_, groups_}, area_);
    layoutOf(card)->setSpacing(3);
    setLayout(columnOf({card}));

    connect(filter_, &QLineEdit::textChanged, this, &OptionList::chooseAgain);
    connect(view_, &QComboBox::currentIndexChanged, this, &OptionList::chooseAgain);
    connect(more_, &QPushButton::clicked, this, [this] { view_->setCurrentIndex(AllOptions); });
    connect(&session_, &OptionSession::changed, this, &OptionList::refresh);
}

QWidget* OptionList::makeGroupsButton() {
    QToolButton* button = makeIconButton(icon("checklist"), say("Go to a group"), [] {});
    auto* menu = new QMenu(button);
    menu->setObjectName("optionGroups");
    button->setMenu(menu);
    button->setPopupMode(QToolButton::InstantPopup);
    connect(menu, &QMenu::aboutToShow, this, [this, menu] {
        menu->clear();
        for (const Section& section : sections_) {
            menu->addAction(buttonTextOf(toQt(section.group->title)), this,
                            [this, heading = section.heading] { scrollTo(heading, 0); })
                ->setEnabled(!section.heading->isHidden());
        }
    });
    return button;
}

void OptionList::addSection(const OptionGroup& group, QBoxLayout* column) {
    const Section section{&group, new QFrame, makeLabel({}, "accent"), new QVBoxLayout};
    setRole(section.heading, "band");
    section.heading->setLayout(rowOf({{makeHeading(toQt(group.title), 1.05), 1}, section.count}, -1, {12, 5, 12, 5}));
    column->addWidget(section.heading);
    column->addLayout(section.rows);
    sections_.push_back(section);
}

bool OptionList::matchesFilter(const AdapterOption& option, const OptionGroup& group) const {
    const QStringList words = filter_->text().simplified().split(' ', Qt::SkipEmptyParts);
    if (words.empty()) {
        return true;
    }
    QStringList texts = {toQt(option.key), toQt(option.runConfig), toQt(option.global), toQt(option.summary),
                         toQt(group.title)};
    for (const OptionValue& value : option.values) {
        texts.append(toQt(optionText(value)));
    }
    const QString text = texts.join(' ');
    return std::ranges::all_of(words, [&](const QString& word) { return text.contains(word, Qt::CaseInsensitive); });
}

bool OptionList::isInView(const AdapterOption& option) const {
    return view_->currentIndex() == AllOptions || touched_.contains(option.key) ||
           (view_->currentIndex() == CurrentOptions && option.status == OptionStatus::Current);
}

void OptionList::chooseAgain() {
    touched_.clear();
    refresh();
    if (!more_->hasFocus()) {
        area_->verticalScrollBar()->setValue(0);
    }
}

void OptionList::showEvent(QShowEvent* /*event*/) {
    refresh();
}

void OptionList::refresh() {
    if (!isVisible()) {
        return;
    }
    // A row that is not set stays listed only if it has the focus.
    std::erase_if(touched_, [this](const std::string& key) {
        return !rows_.contains(key) || !rows_.at(key)->isAncestorOf(focusWidget());
    });
    for (const OptionProblem& problem : session_.code().problems) {
        touched_.insert(problem.keys.begin(), problem.keys.end());
    }
    // Each row that is shown in a visible list would lay the whole list out again.
    area_->widget()->layout()->setEnabled(false);
    const std::size_t built = rows_.size();
    std::size_t shown = 0;
    std::size_t heldBack = 0;
    for (const Section& section : sections_) {
        const std::size_t shownBefore = shown;
        std::size_t set = 0;
        int place = 0;
        for (const AdapterOption& option : adapterOptions()) {
            if (option.group != section.group->id) {
                continue;
            }
            if (session_.isSet(option.key)) {
                touched_.insert(option.key);
                ++set;
            }
            const bool matches = matchesFilter(option, *section.group);
            const bool isShown = matches && isInView(option);
            shown += isShown ? 1 : 0;
            heldBack += matches && !isShown ? 1 : 0;
            OptionRow* row = rows_.contains(option.key) ? rows_.at(option.key)
                             : isShown                  ? addRow(option, section, place)
                                                        : nullptr;
            if (row != nullptr) {
                if (isShown) {
                    row->refresh();
                }
                row->setVisible(isShown);
                ++place;
            }
        }
        section.heading->setVisible(shown != shownBefore);
        section.count->setText(set == 0 ? QString() : say("{} set", set));
    }
    showFoot(shown, heldBack);
    area_->widget()->layout()->setEnabled(true);
    // The layout is updated at once. Otherwise the rows are squeezed into the list's old height.
    area_->widget()->layout()->invalidate();
    area_->widget()->layout()->activate();
    QEvent request(QEvent::LayoutRequest);
    QCoreApplication::sendEvent(area_, &request);
    if (rows_.size() != built) {
        chainTabOrder();
    }
}

OptionRow* OptionList::addRow(const AdapterOption& option, const Section& section, int place) {
    auto* row = new OptionRow(option, session_, [this, &option] { Q_EMIT referenceWanted(option.key); });
    section.rows->insertWidget(place, row);
    rows_[option.key] = row;
    return row;
}

void OptionList::chainTabOrder() {
    QWidget* previous = groups_;
    setTabOrder(view_, groups_);
    for (const Section& section : sections_) {
        for (int place = 0; place < section.rows->count(); ++place) {
            const auto* row = static_cast<OptionRow*>(section.rows->itemAt(place)->widget());
            setTabOrder(previous, row->control());
            setTabOrder(row->control(), row->resetButton());
            previous = row->resetButton();
        }
    }
    setTabOrder(previous, more_);
}

void OptionList::showFoot(std::size_t shown, std::size_t heldBack) {
    count_->setText(say("{} of {}", shown, adapterOptions().size()));
    const bool isOnlySet = view_->currentIndex() == SetOptions;
    nothing_->setText(isOnlySet && session_.countSet() == 0
                          ? say("No option is set, so the adapter uses its defaults. Start with a preset above.")
                          : say("No match for this filter"));
    nothing_->setVisible(shown == 0);
    more_->setText(isOnlySet ? say("Show {} more, not set", heldBack)
                             : say("Show {} more, deprecated or undocumented", heldBack));
    more_->setVisible(heldBack != 0);
}

void OptionList::scrollTo(QWidget* widget, int margin) {
    area_->verticalScrollBar()->setValue(widget->y() - margin);
}

void OptionList::reveal(const std::string& key) {
    if (const auto found = rows_.find(key); found != rows_.end() && !found->second->isHidden()) {
        scrollTo(found->second, sections_.front().heading->sizeHint().height());
    }
}

void OptionList::jumpTo(const std::string& key) {
    const auto isListed = [&] { return rows_.contains(key) && !rows_.at(key)->isHidden(); };
    if (!isListed()) {
        filter_->clear();
    }
    if (!isListed()) {
        view_->setCurrentIndex(AllOptions);
    }
    if (isListed()) {
        rows_.at(key)->control()->setFocus();
        reveal(key);
    }
}

void OptionList::focusFilter() {
    filter_->setFocus();
    filter_->selectAll();
}

void OptionList::toggleOnlySet() {
    view_->setCurrentIndex(view_->currentIndex() == SetOptions ? CurrentOptions : SetOptions);
}

}  // namespace npuwb::ui
