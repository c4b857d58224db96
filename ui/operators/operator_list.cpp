#include "ui/operators/operator_list.h"

#include <QLineEdit>
#include <QTabWidget>
#include <QTimer>

#include "core/dumps/report/report.h"
#include "ui/operators/table_columns.h"
#include "ui/page/layouts.h"
#include "ui/report/blocks_view.h"
#include "ui/theme/text.h"
#include "ui/widgets/action_button.h"
#include "ui/widgets/table_view.h"

namespace npuwb::ui {
namespace {

enum OperatorListTab { OperatorsTab, SkippedTab, RecordsTab };

}  // namespace

OperatorList::OperatorList()
    : tabs_(new QTabWidget),
      table_(new TableView),
      skipped_(new BlocksView),
      records_(new BlocksView),
      inputs_(new BlocksView),
      filter_(new QLineEdit),
      shownCount_(makeLabel({}, "muted")),
      next_(makeAction(
          this, "nextProblem", say("Next problem"), [this] { selectProblem(1); }, QKeySequence("F7"))),
      previous_(makeAction(
          this, "previousProblem", say("Previous problem"), [this] { selectProblem(-1); }, QKeySequence("Shift+F7"))),
      find_(makeAction(
          this, "findOperator", say("Filter the table"), [this] { filter_->setFocus(); }, QKeySequence::Find)) {
    setRole(this, "card");
    tabs_->setObjectName("operatorTabs");
    table_->setObjectName("operatorTable");
    filter_->setObjectName("operatorFilter");
    tabs_->addTab(table_, say("Operators"));
    tabs_->addTab(skipped_, {});
    tabs_->addTab(records_, say("Overflow records"));
    tabs_->addTab(inputs_, say("Inputs"));

    filter_->setPlaceholderText(say("Filter"));
    filter_->setClearButtonEnabled(true);
    filter_->setFixedSize(fontMetrics().averageCharWidth() * 16, fontMetrics().height() + 6);
    filter_->setStyleSheet("padding: 0 4px");
    QWidget* corner = paneOf(rowOf(
        {shownCount_, filter_, iconButtonFor(previous_, "up"), iconButtonFor(next_, "chevron")}, 3, {0, 0, 2, 4}));
    tabs_->setCornerWidget(corner);
    setLayout(columnOf({tabs_}, -1, {4, 3, 4, 4}));

    connect(table_, &TableView::currentRowChanged, this, &OperatorList::selectionChanged);
    connect(filter_, &QLineEdit::textChanged, this, [this] {
        tabs_->setCurrentIndex(OperatorsTab);
        applyFilter();
    });
}

void OperatorList::display(const DumpResultPointer& result) {
    result_ = result;
    Table table = operatorTable(*result);
    if (result->hasReference()) {
        const bool hasOverflow = std::ranges::any_of(result->operators, &ComparedOperator::overflows);
        for (const Message& title :
             hasOverflow ? std::vector{msg("Input error"), msg("Growth")} : std::vector{msg("Overflow")}) {
            dropColumn(table, title);
        }
    }
    table_->setTable(std::move(table));
    applyFilter();
    const Blocks skipped = notComparedBlocks(*result);
    skipped_->setBlocks(skipped.empty() ? Blocks{Paragraph{msg("No tensor was left out."), Tone::Muted}} : skipped);
    tabs_->setTabText(SkippedTab, result->hasReference() ? say("Not compared ({})", formatCount(result->notCompared))
                                                         : say("Not searched ({})", formatCount(result->notCompared)));
    const Blocks records = overflowRecordBlocks(*result);
    records_->setBlocks(records);
    tabs_->setTabVisible(RecordsTab, !records.empty());
    inputs_->setBlocks(dumpInputBlocks(*result));
}

void OperatorList::select(std::size_t op) {
    if (table_->tableModel().shownRow(op) < 0) {
        filter_->clear();
    }
    tabs_->setCurrentIndex(OperatorsTab);
    table_->setCurrentRow(op);
    // Later, since a table that has just appeared has no size yet.
    QTimer::singleShot(0, table_,
                       [this] { table_->scrollTo(table_->currentIndex(), QAbstractItemView::PositionAtCenter); });
}

std::optional<std::size_t> OperatorList::selected() const {
    return table_->currentRow();
}

/// Moves in the order shown. Operators that only inherit an error are skipped, unless there is no other problem to go
/// to.
void OperatorList::selectProblem(int direction) {
    const auto isOwnProblem = [](const ComparedOperator& op) {
        return op.role == OperatorRole::Cause || op.role == OperatorRole::FurtherCause ||
               op.role == OperatorRole::Drifts;
    };
    const bool takesHeirs = std::ranges::count_if(result_->operators, isOwnProblem) < 2;
    const TableModel& model = table_->tableModel();
    const int count = model.rowCount();
    const int current = selected() ? model.shownRow(*selected()) : -1;
    for (int step = 0, row = current < 0 && direction < 0 ? 0 : current; step < count; ++step) {
        row = (row + direction + count) % count;
        const ComparedOperator& op = result_->operators[model.sourceRow(row)];
        if (isOwnProblem(op) || (takesHeirs && op.role == OperatorRole::Inherits)) {
            return select(model.sourceRow(row));
        }
    }
}

void OperatorList::applyFilter() {
    table_->setFilter(filter_->text());
    const TableModel& model = table_->tableModel();
    shownCount_->setText(model.isFiltered() ? say("{} of {}", model.rowCount(), model.table().rows.size()) : QString());
}

}  // namespace npuwb::ui
