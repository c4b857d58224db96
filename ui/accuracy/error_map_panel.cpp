#include "ui/accuracy/error_map_panel.h"

#include <QBoxLayout>

#include "core/accuracy/report/text.h"
#include "core/accuracy/samples/error_map.h"
#include "ui/charts/view.h"
#include "ui/theme/text.h"
#include "ui/widgets/controls.h"

namespace npuwb::ui {

ErrorMapPanel::ErrorMapPanel(JobRunner* runner) : ComparisonView(runner), view_(new ChartView) {
    view_->setObjectName("errorMap");
    auto* row = new QHBoxLayout(tools());
    row->setContentsMargins(0, 0, 4, 0);
    row->addWidget(makeLabel(say("Click to open the sample"), "muted"));
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(8, 4, 4, 0);
    column->addWidget(view_);
    connect(view_, &ChartView::binClicked, this, [this](const BinAddress& cell) {
        Q_EMIT elementChosen(worstElements_.at(static_cast<std::size_t>(cell.bin)));
    });
}

void ErrorMapPanel::askAndSave() {
    view_->askAndSave();
}

void ErrorMapPanel::draw() {
    view_->setCharts({});
    view_->setStamp(toQt(emulationStamp(*result())));
    runner().start([this, chosen = comparison()](const Job& job, const JobRunner::Deliver& deliver) {
        deliver([this, map = mapErrors(chosen, job)] {
            worstElements_ = map.worstElements;
            view_->setCharts({map.chart});
        });
    });
}

}  // namespace npuwb::ui
