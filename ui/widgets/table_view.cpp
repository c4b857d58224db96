#include "ui/widgets/table_view.h"

#include <QAction>
#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>
#include <QStyledItemDelegate>

#include <cmath>
#include <numeric>
#include <utility>

#include "core/io/delimited_text.h"
#include "core/report/table_export.h"
#include "ui/theme/elision.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/error_host.h"

namespace npuwb::ui {
namespace {

constexpr int padding = 8;

int markWidth(const Cell& cell, const QFontMetrics& metrics) {
    return cell.isStatus || cell.series ? metrics.height() + 2 : 0;
}

/// Some rows from all over the table, and those whose numbers are likely to be the widest.
std::vector<std::size_t> rowsToMeasure(const Table& table, std::size_t column) {
    constexpr std::size_t spread = 200;
    std::vector<std::size_t> rows;
    std::vector<std::pair<double, std::size_t>> numbers;
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
        if (row % (table.rows.size() / spread + 1) == 0) {
            rows.push_back(row);
        }
        if (const std::optional<double>& value = table.rows[row][column].value; value && std::isnormal(*value)) {
            numbers.emplace_back(*value, row);
        }
    }
    if (!numbers.empty()) {
        const auto [lowest, highest] = std::ranges::minmax(numbers);
        const auto tiniest = std::ranges::min(numbers, {}, [](const auto& number) { return std::abs(number.first); });
        rows.insert(rows.end(), {lowest.second, highest.second, tiniest.second});
    }
    return rows;
}

class CellPainter : public QStyledItemDelegate {
public:
    explicit CellPainter(TableView* view) : QStyledItemDelegate(view), view_(view) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const Theme& theme = currentTheme();
        const Cell& cell = view_->tableModel().cellAt(index);
        painter->save();
        if (option.state.testFlag(QStyle::State_Selected)) {
            painter->fillRect(option.rect, theme.selection);
        }
        if (index.row() + 1 < index.model()->rowCount()) {
            painter->fillRect(option.rect.adjusted(0, option.rect.height() - 1, 0, 0),
                              mixed(theme.surface, theme.border, 0.6F));
        }
        if (index.column() == 0 && index.row() == view_->currentIndex().row() && view_->hasFocus()) {
            painter->fillRect(option.rect.adjusted(0, 0, 2 - option.rect.width(), 0), theme.accent);
        }

        QRect area = option.rect.adjusted(padding, 0, -padding, -1);
        const qreal side = option.fontMetrics.height() - 2;
        const QRectF mark(area.left(), area.top() + (area.height() - side) / 2, side, side);
        painter->setRenderHint(QPainter::Antialiasing);
        if (cell.isStatus) {
            paintIcon(*painter, mark, iconNameOf(cell.tone), theme.colour(cell.tone));
        } else if (cell.series) {
            painter->setPen(Qt::NoPen);
            painter->setBrush(theme.seriesColour(*cell.series));
            painter->drawRoundedRect(mark.adjusted(2, 3, -4, -3), 3, 3);
        }
        area.setLeft(area.left() + markWidth(cell, option.fontMetrics));
        if (index.column() == view_->menuColumn()) {
            area.setRight(area.right() - qRound(side));
        }

        painter->setFont(cell.isCode ? codeFont() : cell.isStatus ? scaledFont(1, QFont::DemiBold) : option.font);
        painter->setPen(theme.colour(cell.tone));
        const QString whole = shownTextOf(cell);
        if (std::ranges::any_of(whole, [](QChar letter) { return letter.isDigit(); })) {
            // The edge of the view would cut through a number too.
            area &= QRect(0, area.top(), view_->viewport()->width(), area.height());
        }
        const QString text = elided(painter->fontMetrics(), whole, Qt::ElideMiddle, area.width());
        painter->drawText(area, index.data(Qt::TextAlignmentRole).toInt() | Qt::TextSingleLine, text);
        if (index.column() == view_->menuColumn()) {
            paintIcon(*painter, mark.translated(painter->fontMetrics().horizontalAdvance(text) + 2, 1), "chevron",
                      theme.muted);
        }
        painter->restore();
    }

private:
    TableView* view_;
};

}  // namespace

TableView::TableView() : model_(new TableModel(this)) {
    setModel(model_);
    setItemDelegate(new CellPainter(this));
    setShowGrid(false);
    setTabKeyNavigation(false);
    setSelectionBehavior(SelectRows);
    setHorizontalScrollMode(ScrollPerPixel);
    verticalHeader()->hide();
    verticalHeader()->setMinimumSectionSize(1);
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 7);
    horizontalHeader()->setHighlightSections(false);
    horizontalHeader()->setTextElideMode(Qt::ElideMiddle);
    connect(horizontalHeader(), &QHeaderView::sectionClicked, this, &TableView::cycleSort);
    disconnect(horizontalHeader(), &QHeaderView::sectionPressed, this, nullptr);
    connect(model_, &TableModel::modelReset, this, [this] {
        if (currentRow_) {
            setCurrentRow(*currentRow_);
        }
    });

    setContextMenuPolicy(Qt::ActionsContextMenu);
    addAction(makeAction(this, "copyRows", say("Copy"), [this] { copySelection(); }));
    addAction(makeAction(this, "exportTable", say("Export table…"), [this] { exportTable(); }));
}

void TableView::setTable(Table table) {
    if (currentRow_ >= table.rows.size()) {
        currentRow_.reset();
    }
    model_->setTable(std::move(table));
    measureColumns();
    fitColumns();
}

void TableView::setFilter(const QString& text) {
    model_->setFilter(text);
}

void TableView::setCurrentRow(std::size_t row) {
    const int scroll = horizontalScrollBar()->value();
    setCurrentIndex(model_->index(model_->shownRow(row), 0));
    horizontalScrollBar()->setValue(scroll);
}

void TableView::showRowsUpTo(int most) {
    mostRowsShown_ = most;
    fitHeight();
}

void TableView::fitHeight() {
    if (mostRowsShown_ == 0) {
        return;
    }
    const int scrollBar =
        horizontalHeader()->length() > viewport()->width() ? horizontalScrollBar()->sizeHint().height() : 0;
    setFixedHeight(horizontalHeader()->sizeHint().height() +
                   std::min(model_->rowCount(), mostRowsShown_) * verticalHeader()->defaultSectionSize() + scrollBar);
}

void TableView::copySelection() const {
    QModelIndexList rows = selectionModel()->selectedRows();
    std::ranges::sort(rows, {}, &QModelIndex::row);
    QString text;
    for (const QModelIndex& row : rows) {
        QStringList cells;
        for (const Cell& cell : model_->table().rows[model_->sourceRow(row.row())]) {
            cells << toQt(inertText(cell.exact())).replace('\t', ' ').replace('\n', ' ');
        }
        text += cells.join('\t') + '\n';
    }
    QGuiApplication::clipboard()->setText(text);
}

void TableView::exportTable() {
    if (const auto file = askForOutput(this, say("Export table"), "table", {"CSV (*.csv)", "Excel (*.xlsx)"})) {
        saveOrReport(this, file->path(), [&] { saveTable(model_->shownTable(), *file); });
    }
}

void TableView::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
    QTableView::currentChanged(current, previous);
    if (current.isValid() &&
        std::exchange(currentRow_, model_->sourceRow(current.row())) != model_->sourceRow(current.row())) {
        Q_EMIT currentRowChanged(*currentRow_);
    }
}

void TableView::keyPressEvent(QKeyEvent* event) {
    if (event->matches(QKeySequence::Copy)) {
        return copySelection();
    }
    QTableView::keyPressEvent(event);
}

void TableView::paintEvent(QPaintEvent* event) {
    QTableView::paintEvent(event);
    if (model_->rowCount() > 0) {
        return;
    }
    QPainter painter(viewport());
    painter.setPen(currentTheme().muted);
    painter.drawText(viewport()->rect(), Qt::AlignCenter | Qt::TextWordWrap,
                     model_->table().rows.empty() ? emptyText_ : say("No row matches this filter."));
}

void TableView::scrollContentsBy(int dx, int dy) {
    QTableView::scrollContentsBy(dx, dy);
    if (dx != 0) {
        // The cells at the edges are elided to what is in view.
        viewport()->update();
    }
}

void TableView::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    if (event->size().width() != event->oldSize().width()) {
        fitColumns();
    }
}

void TableView::measureColumns() {
    const Table& table = model_->table();
    const QFontMetrics plain = fontMetrics();
    const QFontMetrics strong(scaledFont(1, QFont::DemiBold));
    const QFontMetrics code(codeFont());
    naturalWidths_.clear();
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        int width = plain.horizontalAdvance(toQt(table.columns[column].title));
        for (const std::size_t row : rowsToMeasure(table, column)) {
            const Cell& cell = table.rows[row][column];
            const int chevron = static_cast<int>(column) == menuColumn_ ? plain.height() : 0;
            width = std::max(width, (cell.isCode     ? code
                                     : cell.isStatus ? strong
                                                     : plain)
                                            .horizontalAdvance(shownTextOf(cell)) +
                                        markWidth(cell, plain) + chevron);
        }
        naturalWidths_.push_back(width + 2 * padding + 3);
    }
}

/// Spare width is shared among the columns. If width is short, the widest columns shrink, since they are names and can
/// be elided.
void TableView::fitColumns() {
    if (naturalWidths_.empty()) {
        return;
    }
    std::vector<int> widths = naturalWidths_;
    int spare = viewport()->width() - std::accumulate(widths.begin(), widths.end(), 0);
    for (const int narrowest = fontMetrics().averageCharWidth() * 22; spare < 0 && std::ranges::max(widths) > narrowest;
         ++spare) {
        --*std::ranges::max_element(widths);
    }
    for (int column = 0, left = static_cast<int>(widths.size()); const int width : widths) {
        const int share = std::max(spare, 0) / left--;
        setColumnWidth(column++, width + share);
        spare -= share;
    }
    fitHeight();
}

/// Largest first, then smallest first, then the table's own order.
void TableView::cycleSort(int column) {
    sortClicks_ = std::exchange(sortColumn_, column) == column ? (sortClicks_ + 1) % 3 : 1;
    const bool isNumeric = model_->table().columns[static_cast<std::size_t>(column)].align == Align::Right;
    const Qt::SortOrder order = (sortClicks_ == 1) == isNumeric ? Qt::DescendingOrder : Qt::AscendingOrder;
    model_->sort(sortClicks_ == 0 ? -1 : column, order);
}

}  // namespace npuwb::ui
