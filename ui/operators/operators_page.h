#pragma once

#include "ui/operators/dump_session.h"
#include "ui/page/analysis_page.h"

class QPushButton;
class QSplitter;
class QStackedWidget;

namespace npuwb::ui {

class BlocksView;
class ChartView;
class DumpInputs;
class EmptyState;
class OperatorList;
class TensorPanel;

/// Operator dumps against a reference: which operator goes wrong, how, and what to try.
class OperatorsPage : public AnalysisPage<DumpSession> {
    Q_OBJECT

public:
    explicit OperatorsPage(const ShellActions& shell);

    void loadSample() override { submit(sampleDumpRequest); }
    void showTab(const QString& id) override;
    void restoreLayout(const QSettings& settings) override;
    void saveLayout(QSettings& settings) const override;
    std::vector<QAction*> commands() const override;

Q_SIGNALS:
    void nodeWanted(const std::string& graphFile, const std::string& node);

protected:
    StepState stateOf(const DumpResult& result) const override;
    DumpRequest withDropped(const DumpRequest& request, const std::vector<std::string>& paths) const override;
    QString recentTitleOf(const DumpResult& result) const override;

private:
    void createActions();
    QWidget* createResultView();
    void connectParts();
    void refresh();
    void showEmptyState();
    Callout verdictSoFar() const;
    void showVerdict();
    void showResult(const DumpResultPointer& before);
    void showSelected();
    std::optional<std::size_t> operatorAt(double x) const;
    void exportCsv();

    DumpResultPointer shown_;
    /// Until the user selects an operator, the selection follows the cause as results arrive.
    bool userHasSelected_ = false;
    JobRunner* writer_;
    struct {
        QAction* clear;
        QAction* swap;
        QAction* goToCause;
        QAction* showInGraph;
        QAction* exportChart;
        QAction* exportCsv;
    } actions_{};
    QWidget* headerButtons_ = nullptr;
    QPushButton* swap_ = nullptr;
    DumpInputs* inputs_ = nullptr;
    QStackedWidget* views_ = nullptr;
    EmptyState* empty_ = nullptr;
    ElidedLabel* chartTitle_ = nullptr;
    ChartView* chart_ = nullptr;
    BlocksView* findings_ = nullptr;
    OperatorList* list_ = nullptr;
    TensorPanel* tensors_ = nullptr;
    QSplitter* left_ = nullptr;
    QSplitter* right_ = nullptr;
    QSplitter* columns_ = nullptr;
};

}  // namespace npuwb::ui
