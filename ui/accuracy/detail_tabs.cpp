#include "ui/accuracy/detail_tabs.h"

#include <QAction>
#include <QBoxLayout>
#include <QKeyEvent>
#include <QLineEdit>
#include <QPushButton>
#include <QTabWidget>
#include <QToolButton>

#include "core/accuracy/report/charts.h"
#include "core/accuracy/report/tables.h"
#include "core/accuracy/report/text.h"
#include "core/base/strings.h"
#include "ui/charts/view.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/table_view.h"

namespace npuwb::ui {
namespace {

enum Tab { Elements, Changes, Checks, Rows, DensityChart, AllMetrics };
enum RowKind { WorstRows, WorstColumns, UnmatchedNames };

constexpr std::size_t mostListed = 10'000;

}  // namespace

DetailTabs::DetailTabs(JobRunner* runner)
    : runner_(runner),
      tabs_(new QTabWidget),
      elements_(new TableView),
      binBar_(new QWidget),
      binText_(new ElidedLabel),
      changes_(new TableView),
      checks_(new TableView),
      rows_(new TableView),
      rowKind_(new ComboBox),
      density_(new ChartView),
      metrics_(new TableView),
      filter_(new QLineEdit),
      shownCount_(makeLabel({}, "muted")),
      find_(makeAction(
          this, "find", say("Filter the table"), [this] { filter_->setFocus(); }, QKeySequence::Find)),
      export_(makeAction(this, "exportTab", say("Export this tab…"), [this] {
          currentTable() != nullptr ? currentTable()->exportTable() : density_->askAndSave();
      })) {
    setRole(this, "card");
    tabs_->setObjectName("detailTabs");
    elements_->setObjectName("elements");
    changes_->setObjectName("changes");
    checks_->setObjectName("checks");
    rows_->setObjectName("rows");
    metrics_->setObjectName("metrics");
    filter_->setObjectName("filter");
    tabs_->addTab(makeElementsTab(), say("Worst elements"));
    tabs_->addTab(changes_, say("Decisions"));
    tabs_->addTab(checks_, say("Checks"));
    tabs_->addTab(makeRowsTab(), say("Rows"));
    tabs_->addTab(density_, say("Scatter"));
    tabs_->addTab(metrics_, say("All metrics"));

    filter_->setPlaceholderText(say("Filter"));
    filter_->setClearButtonEnabled(true);
    filter_->setFixedSize(fontMetrics().averageCharWidth() * 15, fontMetrics().height() + 6);
    filter_->setStyleSheet("padding: 0 4px");
    auto* corner = new QWidget;
    auto* tools = new QHBoxLayout(corner);
    tools->setContentsMargins(0, 0, 2, 4);
    tools->addWidget(shownCount_);
    tools->addWidget(filter_);
    tools->addWidget(makeIconButton(icon("export"), say("Export this tab…"), [this] { export_->trigger(); }));
    tabs_->setCornerWidget(corner);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(4, 3, 4, 4);
    column->addWidget(tabs_);

    connect(filter_, &QLineEdit::textChanged, this, &DetailTabs::applyFilter);
    connect(tabs_, &QTabWidget::currentChanged, this, [this](int tab) {
        applyFilter();
        Q_EMIT detailsWanted(tab > Checks);
    });
    for (TableView* table : {elements_, changes_, rows_}) {
        connect(table, &TableView::clicked, this, [this, table] { openRow(table); });
        // Do not react to every change of the current row: a table selects its first row as soon as it gets the focus.
        table->installEventFilter(this);
    }
    for (TableView* table : {elements_, changes_, rows_, checks_, metrics_}) {
        connect(table, &TableView::activated, this, [this, table] { openRow(table); });
    }
}

bool DetailTabs::eventFilter(QObject* watched, QEvent* event) {
    constexpr std::array rowKeys = {Qt::Key_Up, Qt::Key_Down, Qt::Key_PageUp, Qt::Key_PageDown};
    if (event->type() == QEvent::KeyPress && isAmong(static_cast<QKeyEvent*>(event)->key(), rowKeys)) {
        QMetaObject::invokeMethod(
            this, [this, watched] { openRow(static_cast<TableView*>(watched)); }, Qt::QueuedConnection);
    }
    return false;
}

void DetailTabs::openRow(const TableView* table) {
    const std::optional<std::size_t> row = table->currentRow();
    if (!row || !result_) {
        return;
    }
    std::optional<std::size_t> element;
    if (table == elements_ || table == changes_) {
        element = static_cast<std::size_t>(*table->tableModel().table().rows.at(*row).front().value);
    } else if (const Details* details = comparison().details.get();
               table == rows_ && details != nullptr && rowKind_->currentIndex() != UnmatchedNames) {
        element =
            (rowKind_->currentIndex() == WorstRows ? details->worstRows : details->worstColumns).at(*row).worstElement;
    }
    Q_EMIT sampleWanted(element);
}

QWidget* DetailTabs::makeElementsTab() {
    auto* back = new QPushButton(icon("close"), say("Show the worst again"));
    setRole(back, "flat");
    connect(back, &QPushButton::clicked, this, &DetailTabs::showWorstElements);
    binText_->setObjectName("binText");
    auto* bar = new QHBoxLayout(binBar_);
    bar->setContentsMargins(8, 3, 2, 0);
    bar->addWidget(binText_, 1);
    bar->addWidget(back);
    QFrame* tab = makeCard("", 0);
    tab->layout()->setSpacing(0);
    tab->layout()->addWidget(binBar_);
    tab->layout()->addWidget(elements_);
    return tab;
}

QWidget* DetailTabs::makeRowsTab() {
    rowKind_->addItems({say("Worst rows"), say("Worst columns"), say("Missing or extra")});
    connect(rowKind_, &QComboBox::activated, this, &DetailTabs::showRows);
    auto* tab = new QWidget;
    auto* row = new QHBoxLayout(tab);
    row->setContentsMargins(6, 4, 0, 0);
    row->addWidget(rowKind_, 0, Qt::AlignTop);
    row->addWidget(rows_, 1);
    return tab;
}

void DetailTabs::display(const ResultPointer& result, std::size_t selected) {
    const bool isOfNewFiles = !result_ || result_->request.paths() != result->request.paths();
    result_ = result;
    selected_ = selected;
    const std::optional<DecisionCounts>& decisions = comparison().judgement.decisions;
    const std::size_t changed = decisions ? decisions->changed : 0;
    tabs_->setTabText(Changes, changed > 0 ? say("Decisions ({})", formatCount(changed)) : say("Decisions"));
    if ((isOfNewFiles || !decisions) && tabs_->currentIndex() <= Changes) {
        tabs_->setCurrentIndex(changed > 0 ? Changes : Elements);
    }
    const bool hasDensity = comparison().details && comparison().details->density;
    density_->setCharts(hasDensity ? std::vector{densityChart(comparison())} : std::vector<ChartData>());
    density_->setStamp(toQt(emulationStamp(*result_)));
    metrics_->setTable(allMetricsTable(*result_, comparisonsAt(*result_, result_->placesOfOutput(comparison()))));
    changes_->setEmptyText(
        comparison().judgement.decisions
            ? say("No decision changed.")
            : say("This output contains no class scores. If it contains logits, set its kind to classes."));
    changes_->setTable(changesTable(comparison(), mostListed));
    checks_->setTable(checksTable(comparison()));
    showRows();
    showWorstElements();
}

void DetailTabs::showWorstElements() {
    runner_->abandon();
    binBar_->hide();
    tabs_->setTabText(Elements, say("Worst elements"));
    elements_->setEmptyText(say("No element differs."));
    elements_->setTable(elementsTable(comparison(), worstElements(comparison(), mostListed)));
    applyFilter();
    Q_EMIT binClosed();
}

void DetailTabs::listBin(const ElementFilter& filter, const Message& range, std::size_t total) {
    const Message caption =
        total > mostListed ? msg("{}: the first {} of {} elements", range, formatCount(mostListed), formatCount(total))
                           : plural(total, "{}: {} element", "{}: {} elements", range, formatCount(total));
    runner_->start([this, caption, total, chosen = comparison(), filter](const Job& job,
                                                                         const JobRunner::Deliver& deliver) {
        deliver(
            [this, caption,
             table = elementsTable(chosen, findElements(chosen.tensors(), filter, std::min(total, mostListed), job))] {
                binText_->setText(toQt(caption));
                binBar_->show();
                tabs_->setTabText(Elements, say("Elements"));
                tabs_->setCurrentIndex(Elements);
                elements_->setEmptyText(say("This bin is empty."));
                elements_->setTable(table);
                applyFilter();
            });
    });
}

void DetailTabs::showRows() {
    const int kind = rowKind_->currentIndex();
    if (kind == UnmatchedNames) {
        rows_->setEmptyText(say("Both sides have the same row and column names."));
        rows_->setTable(unmatchedTable(comparison(), mostListed));
    } else if (!comparison().details) {
        rows_->setEmptyText(say("Not computed yet"));
        rows_->setTable({});
    } else {
        rows_->setEmptyText(say("This output has no columns."));
        rows_->setTable(kind == WorstRows ? worstRowsTable(comparison()) : worstColumnsTable(comparison()));
    }
    applyFilter();
}

TableView* DetailTabs::currentTable() const {
    return std::array<TableView*, 6>{elements_, changes_, checks_, rows_, nullptr, metrics_}.at(
        static_cast<std::size_t>(tabs_->currentIndex()));
}

void DetailTabs::applyFilter() {
    TableView* table = currentTable();
    filter_->setEnabled(table != nullptr);
    shownCount_->clear();
    if (table == nullptr) {
        return;
    }
    table->setFilter(filter_->text());
    if (const TableModel& model = table->tableModel(); model.isFiltered()) {
        shownCount_->setText(say("{} of {}", model.rowCount(), model.table().rows.size()));
    }
}

}  // namespace npuwb::ui
