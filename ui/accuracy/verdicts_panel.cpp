#include "ui/accuracy/verdicts_panel.h"

#include <QScopedValueRollback>

#include <numeric>

#include "core/accuracy/report/tables.h"
#include "core/base/strings.h"
#include "core/project/chosen_mode.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/table_view.h"

namespace npuwb::ui {
namespace {

using Field = SummaryField;

const std::vector<Field> fieldsAlone = {
    Field::Candidate,         Field::Output,      Field::Mode,           Field::Verdict,  Field::RunTime,
    Field::ReferenceAccuracy, Field::Accuracy,    Field::AccuracyChange, Field::Changed,  Field::Ranking,
    Field::Tolerance,         Field::ScaledError, Field::MaxDiff,        Field::MeanDiff, Field::Cosine,
    Field::OverLimit,         Field::NonFinite};

const std::vector<Field> fieldsBesideMatrix = {Field::Candidate,      Field::Mode,     Field::RunTime,
                                               Field::AccuracyChange, Field::Changed,  Field::WorstError,
                                               Field::OverLimit,      Field::NonFinite};

std::vector<std::string> sortedFiles(CompareRequest request) {
    request.labels.reset();
    std::vector<std::string> paths = request.paths();
    std::ranges::sort(paths);
    return paths;
}

void markAsTried(Cell& verdict) {
    verdict.text = msg("{} (tried)", verdict.text);
    verdict.hint = joinMessages({msg("This mode is not the chosen one, so it does not count."), verdict.hint});
}

}  // namespace

VerdictsPanel::VerdictsPanel() : matrix_(new TableView), summary_(new TableView) {
    setRole(this, "card");
    matrix_->setObjectName("matrix");
    matrix_->setSelectionBehavior(QAbstractItemView::SelectItems);
    matrix_->setSelectionMode(QAbstractItemView::SingleSelection);
    summary_->setObjectName("summary");
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(4, 4, 4, 4);
    row->setSpacing(18);
    row->addWidget(matrix_, 9, Qt::AlignTop);
    row->addWidget(summary_, 11, Qt::AlignTop);

    connect(matrix_->selectionModel(), &QItemSelectionModel::currentChanged, this, &VerdictsPanel::chooseCell);
    connect(summary_, &TableView::currentRowChanged, this, [this](std::size_t place) {
        if (!isFilling_) {
            select(listed_.at(place));
        }
    });
    for (TableView* table : {matrix_, summary_}) {
        connect(table, &TableView::activated, this, &VerdictsPanel::opened);
    }
}

std::size_t VerdictsPanel::placeToSelect(const CompareResult& next) const {
    const bool hasSameFiles = result_ && sortedFiles(result_->request) == sortedFiles(next.request);
    const bool hasNewCandidate = result_ && result_->request.reference == next.request.reference &&
                                 next.candidates.size() == result_->candidates.size() + 1;
    const auto fitness = [&](const Comparison& one) {
        const bool isKept = hasSameFiles && one.candidate == result_->comparisons[selected_].candidate;
        return std::tuple(isKept || (hasNewCandidate && one.candidate + 1 == next.candidates.size()),
                          isKept && one.output == result_->comparisons[selected_].output, !isOnlyTried(one),
                          one.verdict());
    };
    return static_cast<std::size_t>(std::ranges::max_element(next.comparisons, {}, fitness) - next.comparisons.begin());
}

void VerdictsPanel::display(const ResultPointer& result, const std::string& chosenMode) {
    const QScopedValueRollback filling(isFilling_, true);
    counted_ = result ? countedCandidates(result->request, chosenMode) : std::vector<std::size_t>();
    selected_ = result ? placeToSelect(*result) : 0;
    result_ = result;
    listed_.clear();
    if (!result) {
        return;
    }
    cells_ = result->candidates.size() > 1 && result->hasSeveralOutputs() ? verdictMatrix(*result) : VerdictMatrix();
    if (cells_.comparisons.size() == 1) {
        cells_ = {};
    }
    if (!chosenMode.empty() && !cells_.comparisons.empty()) {
        auto column = cells_.table.columns.begin();
        for (const Comparison* first : result->firstOfEachCandidate()) {
            ++column;
            const bool isChosen = !isOnlyTried(*first) && first->modeSource != ModeSource::Default;
            column->title = isChosen ? msg("{} (chosen)", column->title) : column->title;
        }
    }
    matrix_->setVisible(!cells_.comparisons.empty());
    matrix_->setTable(cells_.table);
    showSelection();
}

bool VerdictsPanel::isOnlyTried(const Comparison& comparison) const {
    return !isAmong(comparison.candidate, counted_);
}

void VerdictsPanel::showRowsUpTo(int most) {
    matrix_->showRowsUpTo(most);
    summary_->showRowsUpTo(most);
}

void VerdictsPanel::showSelection() {
    const QScopedValueRollback filling(isFilling_, true);
    const bool hasMatrix = !cells_.comparisons.empty();
    if (std::ranges::count(listed_, selected_) == 0) {
        listed_.resize(result_->comparisons.size());
        std::iota(listed_.begin(), listed_.end(), 0);
        listed_ = hasMatrix ? result_->placesOfOutput(result_->comparisons[selected_]) : listed_;
        const std::vector<Field> fields = applicableFields(*result_, hasMatrix ? fieldsBesideMatrix : fieldsAlone);
        Table table = summaryRows(comparisonsAt(*result_, listed_), fields);
        if (hasMatrix) {
            table.columns.front().title = Message::verbatim(result_->comparisons[selected_].output);
        }
        const auto verdicts = static_cast<std::size_t>(std::ranges::find(fields, Field::Verdict) - fields.begin());
        for (std::size_t row = 0; verdicts < fields.size() && row < listed_.size(); ++row) {
            if (isOnlyTried(result_->comparisons[listed_[row]])) {
                markAsTried(table.rows[row][verdicts]);
            }
        }
        summary_->setMenuColumn(static_cast<int>(std::ranges::find(fields, Field::Mode) - fields.begin()));
        summary_->setTable(std::move(table));
    }
    if (const auto row = static_cast<std::size_t>(std::ranges::find(listed_, selected_) - listed_.begin());
        summary_->currentRow() != row || !summary_->currentIndex().isValid()) {
        summary_->setCurrentRow(row);
    }
    for (std::size_t row = 0; row < cells_.comparisons.size(); ++row) {
        const auto& cells = cells_.comparisons[row];
        if (const auto cell = std::ranges::find(cells, std::optional(selected_)); cell != cells.end()) {
            const TableModel& model = matrix_->tableModel();
            matrix_->setCurrentIndex(model.index(model.shownRow(row), static_cast<int>(cell - cells.begin())));
        }
    }
}

void VerdictsPanel::select(std::size_t comparison) {
    if (std::exchange(selected_, comparison) != comparison) {
        showSelection();
        Q_EMIT selectionChanged();
    }
}

void VerdictsPanel::chooseCell(const QModelIndex& cell) {
    if (isFilling_ || !result_ || !cell.isValid()) {
        return;
    }
    const auto& row = cells_.comparisons.at(matrix_->tableModel().sourceRow(cell.row()));
    std::optional<std::size_t> chosen = row.at(static_cast<std::size_t>(cell.column()));
    // Clicking an output's name selects that output for the candidate that is already selected.
    for (const std::optional<std::size_t> place : row) {
        if (cell.column() == 0 && place &&
            (!chosen || result_->comparisons[*place].candidate == result_->comparisons[selected_].candidate)) {
            chosen = place;
        }
    }
    if (chosen) {
        select(*chosen);
    }
}

void VerdictsPanel::selectFailure(int direction) {
    const std::size_t count = result_->comparisons.size();
    for (std::size_t step = 0, place = selected_; step < count; ++step) {
        place = (place + (direction > 0 ? 1 : count - 1)) % count;
        if (result_->comparisons[place].verdict() != Verdict::Pass) {
            return select(place);
        }
    }
}

}  // namespace npuwb::ui
