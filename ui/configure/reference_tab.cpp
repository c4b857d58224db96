#include "ui/configure/reference_tab.h"

#include <QAction>
#include <QCoreApplication>
#include <QKeyEvent>
#include <QLineEdit>
#include <QListWidget>
#include <QStackedWidget>

#include "core/adapter/api_report.h"
#include "core/adapter/commands.h"
#include "core/base/strings.h"
#include "ui/configure/entry_view.h"
#include "ui/page/empty_state.h"
#include "ui/page/layouts.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/widgets/panels.h"

namespace npuwb::ui {

ReferenceTab::ReferenceTab()
    : query_(new QLineEdit),
      scope_(new ComboBox),
      counter_(makeLabel({}, "muted")),
      list_(new QListWidget),
      entry_(new EntryView),
      stack_(new QStackedWidget) {
    const auto startSearch = [this] {
        query_->setFocus();
        query_->selectAll();
    };
    find_ = makeAction(this, "findEntry", say("Find"), startSearch, QKeySequence::Find);
    suggest_ = makeAction(this, "takeSuggestion", {}, [this] { showEntry(suggestion_); });
    noMatch_ = new EmptyState({suggest_});
    setRole(noMatch_, "card");
    noMatch_->setIcon(icon("info", Tone::Info));

    list_->setObjectName("referenceList");
    list_->setAccessibleName(say("Entries"));
    list_->setItemDelegate(new EntryDelegate(list_));
    list_->setUniformItemSizes(true);
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    list_->viewport()->setAttribute(Qt::WA_Hover);
    connect(list_, &QListWidget::currentRowChanged, this, &ReferenceTab::showRow);
    QFrame* listCard = makeCard("card", 4);
    layoutOf(listCard)->addWidget(list_);
    QFrame* entryCard = makeCard("card", 4);
    layoutOf(entryCard)->addWidget(entry_);
    stack_->addWidget(splitBetween(Qt::Horizontal, listCard, entryCard, 38));
    stack_->addWidget(noMatch_);

    setLayout(columnOf({createSearchBar(), {stack_, 1}}, 8, {0, 10, 0, 0}));
    setFocusProxy(query_);
}

QLayout* ReferenceTab::createSearchBar() {
    query_->setObjectName("referenceSearch");
    query_->setAccessibleName(say("Search"));
    query_->setPlaceholderText(say("Search by name, purpose, or TensorFlow or Horovod name, such as hvd.allreduce"));
    query_->setClearButtonEnabled(true);
    query_->installEventFilter(this);
    connect(query_, &QLineEdit::textChanged, this, &ReferenceTab::search);

    scope_->setObjectName("referenceScope");
    scope_->setAccessibleName(say("Package"));
    // In the order of `ApiScope`.
    scope_->addItems({say("All packages"), say("npu_bridge (TensorFlow 1.15)"), say("npu_device (TensorFlow 2.6.5)"),
                      say("Options only")});
    connect(scope_, &QComboBox::currentIndexChanged, this, &ReferenceTab::search);

    counter_->setObjectName("referenceCount");
    counter_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    counter_->setMinimumWidth(fontMetrics().horizontalAdvance(say("{} of {}", 888, 888)));
    return rowOf({{query_, 1}, scope_, counter_}, 8);
}

void ReferenceTab::showEntry(const std::string& name) {
    {
        const QSignalBlocker quietScope(scope_);
        const QSignalBlocker quietQuery(query_);
        scope_->setCurrentIndex(0);
        query_->setText(toQt(name));
    }
    search();
}

std::string ReferenceTab::command() const {
    const int row = list_->currentRow();
    return commandLine(row < 0 ? ApiCommand() : ApiCommand{{matches_.entries.at(static_cast<std::size_t>(row))->name}});
}

void ReferenceTab::showEvent(QShowEvent* /*event*/) {
    // The catalogues are read only when the tab is first shown.
    if (counter_->text().isEmpty()) {
        search();
    }
}

bool ReferenceTab::eventFilter(QObject* watched, QEvent* event) {
    if (const auto* key = dynamic_cast<QKeyEvent*>(event); key != nullptr && event->type() == QEvent::KeyPress) {
        switch (key->key()) {
        case Qt::Key_Up:
        case Qt::Key_Down:
        case Qt::Key_PageUp:
        case Qt::Key_PageDown: QCoreApplication::sendEvent(list_, event); return true;
        case Qt::Key_Escape: query_->clear(); return true;
        default: break;
        }
    }
    return PageTab::eventFilter(watched, event);
}

void ReferenceTab::search() {
    list_->clear();
    matches_ = searchApi(query_->text().toStdString(), static_cast<ApiScope>(scope_->currentIndex()));
    for (const ApiEntry* entry : matches_.entries) {
        auto* item = new QListWidgetItem(toQt(entry->name));
        item->setData(EntryDelegate::originRole, toQt(originOf(*entry)));
        item->setData(EntryDelegate::summaryRole, toQt(entry->summary()));
        list_->addItem(item);
    }
    counter_->setText(say("{} of {}", matches_.entries.size(), apiEntries().size()));
    stack_->setCurrentIndex(matches_.entries.empty() ? 1 : 0);
    matches_.entries.empty() ? showNoMatch() : list_->setCurrentRow(0);
}

void ReferenceTab::showRow(int row) {
    if (row >= 0) {
        entry_->display(*matches_.entries.at(static_cast<std::size_t>(row)), retiredNote(matches_));
    }
}

void ReferenceTab::showNoMatch() {
    const std::string query = query_->text().toStdString();
    const QString title = say("Nothing in the adapter matches {}.", inQuotes(query));
    suggestion_.clear();
    suggest_->setText(say("Show everything"));
    if (matches_.retired != nullptr) {
        noMatch_->setText(toQt(retiredTitle(*matches_.retired)), toQt(matches_.retired->advice));
    } else if (!searchApi(query).entries.empty()) {
        suggestion_ = query;
        suggest_->setText(say("Search all packages"));
        noMatch_->setText(say("No match under this filter"), say("There are matches elsewhere in the adapter."));
    } else if (!matches_.suggestions.empty()) {
        suggestion_ = matches_.suggestions.front();
        suggest_->setText(buttonTextOf(say("Show {}", suggestion_)));
        noMatch_->setText(title, say("Did you mean {}?", join(matches_.suggestions, ", ")));
    } else {
        noMatch_->setText(title, say("Try fewer words, or the name in TensorFlow or Horovod."));
    }
}

}  // namespace npuwb::ui
