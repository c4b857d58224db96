#include "ui/fusion/graph_node_list.h"

#include <QLineEdit>
#include <QScopedValueRollback>
#include <QTimer>

#include "ui/page/layouts.h"
#include "ui/theme/text.h"
#include "ui/widgets/job_runner.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/table_view.h"

namespace npuwb::ui {

GraphNodeList::GraphNodeList(std::function<void(NodeId)> onChoose)
    : onChoose_(std::move(onChoose)),
      runner_(new JobRunner(this)),
      query_(new QLineEdit),
      scope_(new ComboBox),
      count_(makeLabel({}, "muted")),
      table_(new TableView) {
    query_->setObjectName("graphSearch");
    query_->setPlaceholderText(say("Name, type or original operator"));
    query_->setAccessibleName(say("Find a node"));
    query_->setClearButtonEnabled(true);
    scope_->setObjectName("graphScope");
    scope_->setAccessibleName(say("Nodes to list"));
    scope_->addItems({say("All nodes"), say("Fused"), say("On a CPU")});
    count_->setObjectName("graphCount");
    table_->setObjectName("graphNodes");
    table_->setEmptyText(say("No node matches."));
    setLayout(columnOf({titledCard({query_, count_, scope_}, table_)}));

    connect(query_, &QLineEdit::textChanged, this, &GraphNodeList::search);
    connect(query_, &QLineEdit::returnPressed, this, [this] { table_->setFocus(); });
    connect(scope_, &QComboBox::currentIndexChanged, this, &GraphNodeList::search);
    // Not `currentRowChanged`: after a search, a row of the same number is another node.
    connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this, [this](const QModelIndex& index) {
        if (index.isValid() && !isMarking_) {
            onChoose_(shown_.at(table_->tableModel().sourceRow(index.row())));
        }
    });
}

void GraphNodeList::display(const GraphPointer& graph, NodeRows rows, std::optional<NodeId> selected) {
    runner_->abandon();
    graph_ = graph;
    selected_ = selected;
    showRows(std::move(rows));
    if (!query_->text().isEmpty() || scope_->currentIndex() != 0) {
        search();
    }
}

void GraphNodeList::select(NodeId id) {
    selected_ = id;
    if (!markSelected()) {
        searchFor({});
    }
}

void GraphNodeList::searchFor(const QString& text) {
    scope_->setCurrentIndex(0);
    query_->setText(text);
}

void GraphNodeList::focusSearch() {
    query_->setFocus();
    query_->selectAll();
}

void GraphNodeList::search() {
    if (!graph_) {
        return;
    }
    runner_->start(
        [this, graph = graph_, query = query_->text().toStdString(),
         scope = static_cast<NodeScope>(scope_->currentIndex())](const Job& job, const JobRunner::Deliver& deliver) {
            deliver([this, rows = std::make_shared<NodeRows>(findNodeRows(*graph, query, scope, job))] {
                showRows(std::move(*rows));
            });
        });
}

void GraphNodeList::showRows(NodeRows rows) {
    shown_ = std::move(rows.nodes);
    {
        const QScopedValueRollback whileFilling(isMarking_, true);
        table_->setTable(std::move(rows.table));
    }
    count_->setText(say("{} of {}", formatCount(shown_.size()), formatCount(graph_->nodes().size())));
    if (!markSelected() && !shown_.empty()) {
        onChoose_(shown_[table_->tableModel().sourceRow(0)]);
    }
    // Later, since a table that has just appeared has no size yet.
    QTimer::singleShot(0, table_,
                       [this] { table_->scrollTo(table_->currentIndex(), QAbstractItemView::PositionAtCenter); });
}

/// False if the rows do not have it.
bool GraphNodeList::markSelected() {
    const auto found = std::ranges::find_if(shown_, [this](NodeId id) { return id == selected_; });
    if (found == shown_.end()) {
        return false;
    }
    if (const auto row = static_cast<std::size_t>(found - shown_.begin());
        table_->currentIndex().row() != table_->tableModel().shownRow(row)) {
        const QScopedValueRollback whileMarking(isMarking_, true);
        table_->setCurrentRow(row);
    }
    return true;
}

}  // namespace npuwb::ui
