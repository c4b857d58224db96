#pragma once

#include <QFrame>

#include "core/accuracy/metrics/element_search.h"
#include "ui/accuracy/comparison_session.h"

class QLabel;
class QLineEdit;
class QTabWidget;

namespace npuwb::ui {

class ChartView;
class ComboBox;
class ElidedLabel;
class TableView;

/// The tables and the density chart of the selected candidate.
class DetailTabs : public QFrame {
    Q_OBJECT

public:
    /// `runner` lists the elements of a bin.
    explicit DetailTabs(JobRunner* runner);

    void display(const ResultPointer& result, std::size_t selected);
    void listBin(const ElementFilter& filter, const Message& range, std::size_t total);
    std::vector<QAction*> commands() const { return {find_, export_}; }

Q_SIGNALS:
    void detailsWanted(bool wanted);
    void binClosed();
    /// A row was chosen. Without an element, it is about the whole output.
    void sampleWanted(std::optional<std::size_t> element);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QWidget* makeElementsTab();
    QWidget* makeRowsTab();
    const Comparison& comparison() const { return result_->comparisons[selected_]; }
    TableView* currentTable() const;
    void showWorstElements();
    void showRows();
    void openRow(const TableView* table);
    void applyFilter();

    JobRunner* runner_;
    ResultPointer result_;
    std::size_t selected_ = 0;
    QTabWidget* tabs_;
    TableView* elements_;
    QWidget* binBar_;
    ElidedLabel* binText_;
    TableView* changes_;
    TableView* checks_;
    TableView* rows_;
    ComboBox* rowKind_;
    ChartView* density_;
    TableView* metrics_;
    QLineEdit* filter_;
    QLabel* shownCount_;
    QAction* find_;
    QAction* export_;
};

}  // namespace npuwb::ui
