#include "ui/loss/loss_plot.h"

#include <QAction>
#include <QCheckBox>
#include <QPushButton>
#include <QSlider>
#include <QToolButton>

#include <set>

#include "ui/charts/view.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/widgets/job_runner.h"
#include "ui/widgets/panels.h"

namespace npuwb::ui {
namespace {

/// A braced list would copy the chart's points.
std::vector<ChartData> asOnlyChart(ChartData&& chart) {
    std::vector<ChartData> charts;
    charts.push_back(std::move(chart));
    return charts;
}

std::set<std::string> logPathsOf(const LossComparison& comparison) {
    std::set<std::string> paths;
    for (const LossSide* side : comparison.sides()) {
        paths.insert(side->log->path);
    }
    return paths;
}

}  // namespace

LossPlot::LossPlot(JobRunner* runner)
    : runner_(runner),
      curves_(new ChartView),
      difference_(new ChartView),
      smoothing_(new QSlider(Qt::Horizontal)),
      logarithmic_(makeAction(this, "logarithmicLoss", say("Log axis"), [this] { redraw(); })),
      showAll_(makeAction(this, "showAllSteps", say("Show all"), [this] { setRange(std::nullopt); })) {
    curves_->setObjectName("lossCurves");
    difference_->setObjectName("lossDifference");
    curves_->linkX(*difference_);
    smoothing_->setObjectName("smoothing");
    smoothing_->setRange(0, 100);
    smoothing_->setFixedWidth(fontMetrics().averageCharWidth() * 18);
    smoothing_->setToolTip(say("Changes only the charts. The raw curve is still drawn faintly."));
    logarithmic_->setCheckable(true);
    showAll_->setEnabled(false);
    auto* logarithmic = new QCheckBox(logarithmic_->text());
    QLabel* smoothingLabel = makeLabel(say("Smoothing"), "muted");
    smoothingLabel->setBuddy(smoothing_);

    QFrame* charts = makeCard("", 0);
    layoutOf(charts)->setSpacing(0);
    layoutOf(charts)->addWidget(curves_, 13);
    layoutOf(charts)->addWidget(difference_, 7);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 0);
    column->addWidget(
        titledCard({smoothingLabel, smoothing_, logarithmic, nullptr, makeButton(showAll_),
                    makeIconButton(icon("export"), say("Export chart…"), [this] { curves_->askAndSave(); })},
                   charts));

    connect(logarithmic, &QCheckBox::clicked, logarithmic_, &QAction::trigger);
    connect(logarithmic_, &QAction::toggled, logarithmic, &QCheckBox::setChecked);
    connect(smoothing_, &QSlider::valueChanged, this, &LossPlot::redraw);
    for (const ChartView* view : {curves_, difference_}) {
        connect(view, &ChartView::xRangeChanged, this,
                [this, view] { showAll_->setEnabled(view->xRange().has_value()); });
    }
}

void LossPlot::display(const std::shared_ptr<const LossComparison>& comparison) {
    const auto before = std::exchange(comparison_, comparison);
    logarithmic_->setEnabled(comparison != nullptr);
    const bool hasSameLogs = before && comparison && logPathsOf(*before) == logPathsOf(*comparison);
    if (!hasSameLogs || before->axis != comparison->axis) {
        setRange(std::nullopt);
    }
    if (!comparison) {
        runner_->abandon();
        curves_->setCharts({});
        difference_->setCharts({});
        return;
    }
    if (!hasSameLogs || before->reference().series->name != comparison->reference().series->name) {
        const LossLook suited = suitedLook(*comparison);
        const QSignalBlocker oneRedraw(smoothing_);
        smoothing_->setValue(suited.smoothing);
        logarithmic_->setChecked(suited.isLogarithmic);
    }
    curves_->setStamp(toQt(comparison->assessment.stamp));
    difference_->setStamp(toQt(comparison->assessment.stamp));
    redraw();
}

void LossPlot::zoomTo(double from, double to) {
    setRange(std::pair(from, to));
}

void LossPlot::setRange(const std::optional<std::pair<double, double>>& range) {
    curves_->setXRange(range);
    difference_->setXRange(range);
    showAll_->setEnabled(curves_->xRange().has_value());
}

LossLook LossPlot::look() const {
    return {smoothing_->value(), logarithmic_->isChecked()};
}

void LossPlot::redraw() {
    if (!comparison_) {
        return;
    }
    runner_->start(
        [this, comparison = comparison_, wanted = look()](const Job& job, const JobRunner::Deliver& deliver) {
            job.throwIfCancelled();
            deliver([this, charts = std::make_shared<LossCharts>(lossCharts(*comparison, wanted))] {
                curves_->setCharts(asOnlyChart(std::move(charts->curves)));
                difference_->setCharts(asOnlyChart(std::move(charts->difference)));
            });
        });
    Q_EMIT lookChanged();
}

}  // namespace npuwb::ui
