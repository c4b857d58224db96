#include "ui/accuracy/view_tabs.h"

#include <QAction>
#include <QBoxLayout>
#include <QTabBar>
#include <QTabWidget>
#include <QToolButton>

#include "ui/accuracy/error_map_panel.h"
#include "ui/accuracy/histogram_panel.h"
#include "ui/accuracy/sample_panel.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/widgets/controls.h"

namespace npuwb::ui {

ViewTabs::ViewTabs(const std::function<JobRunner*()>& makeRunner)
    : tabs_(new QTabWidget),
      histograms_(new HistogramPanel(makeRunner())),
      sample_(new SamplePanel(makeRunner(), makeRunner())),
      map_(new ErrorMapPanel(makeRunner())),
      next_(makeAction(
          this, "nextSample", say("Next sample"), [this] { step(1); }, QKeySequence("F8"))),
      previous_(makeAction(
          this, "previousSample", say("Previous sample"), [this] { step(-1); }, QKeySequence("Shift+F8"))),
      export_(makeAction(this, "exportHistogram", say("Export chart…"),
                         [this] { views().at(static_cast<std::size_t>(tabs_->currentIndex()))->askAndSave(); })) {
    setRole(this, "card");
    tabs_->setObjectName("viewTabs");
    tabs_->addTab(histograms_, say("Errors"));
    tabs_->addTab(sample_, say("Samples"));
    tabs_->addTab(map_, say("Map"));

    auto* corner = new QWidget;
    auto* row = new QHBoxLayout(corner);
    row->setContentsMargins(0, 0, 2, 2);
    row->setSpacing(2);
    for (ComparisonView* view : views()) {
        row->addWidget(view->tools());
        view->tools()->setVisible(view == histograms_);
    }
    row->addWidget(makeIconButton(icon("export"), say("Export chart…"), [this] { export_->trigger(); }));
    tabs_->setCornerWidget(corner);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(4, 3, 4, 4);
    column->addWidget(tabs_);

    connect(tabs_, &QTabWidget::currentChanged, this, [this] {
        for (ComparisonView* view : views()) {
            view->tools()->setVisible(view == tabs_->currentWidget());
        }
    });
    // After a click the arrow keys step through the samples, not through the tabs.
    connect(tabs_, &QTabWidget::tabBarClicked, this, [this](int tab) {
        if (tabs_->widget(tab) == sample_) {
            QMetaObject::invokeMethod(sample_, qOverload<>(&QWidget::setFocus), Qt::QueuedConnection);
        }
    });
    connect(map_, &ErrorMapPanel::elementChosen, this, [this](std::size_t element) {
        showSample(element);
        sample_->setFocus();
    });
}

std::array<ComparisonView*, 3> ViewTabs::views() const {
    return {histograms_, sample_, map_};
}

void ViewTabs::display(const ResultPointer& result, std::size_t selected) {
    for (ComparisonView* view : views()) {
        view->display(result, selected);
    }
}

void ViewTabs::showSample(std::optional<std::size_t> element) {
    tabs_->setCurrentWidget(sample_);
    element ? sample_->showElement(*element) : sample_->showWorst();
}

void ViewTabs::step(int direction) {
    tabs_->currentWidget() == sample_ ? sample_->step(direction) : tabs_->setCurrentWidget(sample_);
}

void ViewTabs::showTab(int index) {
    tabs_->setCurrentIndex(index);
}

std::vector<QAction*> ViewTabs::commands() const {
    std::vector<QAction*> all = {next_, previous_, nullptr};
    std::ranges::copy(histograms_->commands(), std::back_inserter(all));
    all.push_back(export_);
    return all;
}

}  // namespace npuwb::ui
