#pragma once

#include "ui/accuracy/comparisons_page.h"

class QSplitter;
class QStackedWidget;

namespace npuwb::ui {

class ComparisonActions;
class DetailTabs;
class EmptyState;
class FindingsPanel;
class StandardsBar;
class VerdictsPanel;
class ViewTabs;

/// Predictions: a reference against one candidate for each precision mode.
class AccuracyPage : public ComparisonsPage {
public:
    explicit AccuracyPage(const ShellActions& shell);

    void loadSample() override;
    void showTab(const QString& id) override;
    void restoreLayout(const QSettings& settings) override;
    void saveLayout(QSettings& settings) const override;
    std::vector<QAction*> commands() const override;

protected:
    CompareRequest withDropped(const CompareRequest& request, const std::vector<std::string>& paths) const override;
    QString recentTitleOf(const CompareResult& result) const override;
    void chosenModeChanged() override { refresh(); }
    void resizeEvent(QResizeEvent* event) override;

private:
    QWidget* createResultView();
    void connectParts();

    void refresh();
    void showEmptyState();
    void showResult(const CompareResult& result);
    void showHeadline();
    void showSelected();
    void fitSummary();

    void exportMetrics();

    ResultPointer shown_;
    VerdictsPanel* verdicts_;
    ComparisonActions* edits_;
    QAction* next_;
    QAction* previous_;
    QAction* exportMetrics_;

    QLabel* notCompared_ = nullptr;
    QStackedWidget* views_ = nullptr;
    EmptyState* empty_ = nullptr;
    ViewTabs* pictures_ = nullptr;
    StandardsBar* standards_ = nullptr;
    FindingsPanel* findings_ = nullptr;
    DetailTabs* details_ = nullptr;
    QSplitter* columns_ = nullptr;
    QSplitter* rows_ = nullptr;
};

}  // namespace npuwb::ui
