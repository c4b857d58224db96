#pragma once

#include <QFrame>

#include "core/accuracy/report/verdict_matrix.h"
#include "ui/accuracy/comparison_session.h"

namespace npuwb::ui {

class TableView;

/// Where a comparison is selected: the figures of each, and beside them a matrix of verdicts if there are several
/// outputs and several candidates. The figures are then those of the selected output.
class VerdictsPanel : public QFrame {
    Q_OBJECT

public:
    VerdictsPanel();

    /// Keeps the selection while the files are the same. Otherwise it selects a new candidate, or the worst.
    /// Results in other modes than a chosen one are marked as only tried.
    void display(const ResultPointer& result, const std::string& chosenMode);
    void showRowsUpTo(int most);
    TableView& summary() const { return *summary_; }

    /// A place in the result's comparisons.
    std::size_t selected() const { return selected_; }
    void select(std::size_t comparison);
    /// The next one that does not pass, going forward for a direction above zero.
    void selectFailure(int direction);

Q_SIGNALS:
    void selectionChanged();
    /// By a double click or Return.
    void opened();

private:
    std::size_t placeToSelect(const CompareResult& next) const;
    bool isOnlyTried(const Comparison& comparison) const;
    void showSelection();
    void chooseCell(const QModelIndex& cell);

    ResultPointer result_;
    std::size_t selected_ = 0;
    std::vector<std::size_t> counted_;
    VerdictMatrix cells_;
    /// The comparison of each row of the summary.
    std::vector<std::size_t> listed_;
    TableView* matrix_;
    TableView* summary_;
    bool isFilling_ = false;
};

}  // namespace npuwb::ui
