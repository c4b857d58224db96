#pragma once

#include <functional>
#include <memory>

#include "core/loss/request.h"
#include "ui/loss/loss_inputs.h"
#include "ui/page/analysis_page.h"

class QSplitter;
class QStackedWidget;

namespace npuwb::ui {

class BlocksView;
class ComboBox;
class EmptyState;
class LossPlot;
class TableView;

/// The training loss of a reference run against that of an NPU run.
class LossPage : public AnalysisPage<LossSession> {
public:
    explicit LossPage(const ShellActions& shell);

    void loadSample() override;
    void restoreLayout(const QSettings& settings) override;
    void saveLayout(QSettings& settings) const override;
    std::vector<QAction*> commands() const override;

protected:
    StepState stateOf(const LossResult& result) const override;
    LossRequest withDropped(const LossRequest& request, const std::vector<std::string>& paths) const override;
    QString recentTitleOf(const LossResult& result) const override;
    void resizeEvent(QResizeEvent* event) override;

private:
    QWidget* createResultView();
    void exportPoints();
    void refresh();
    void showRequest();
    void showComparison(std::size_t index);
    void fitWindows();

    JobRunner* saver_;
    QAction* exportPoints_;
    QAction* keepFailed_;
    LossInputs* inputs_;
    QStackedWidget* views_ = nullptr;
    EmptyState* empty_ = nullptr;
    LossPlot* plot_ = nullptr;
    /// Chooses which of several candidates is shown.
    ComboBox* candidates_ = nullptr;
    std::shared_ptr<const LossComparison> shown_;
    BlocksView* findings_ = nullptr;
    TableView* windows_ = nullptr;
    QSplitter* columns_ = nullptr;
};

}  // namespace npuwb::ui
