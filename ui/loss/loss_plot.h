#pragma once

#include <QFrame>

#include "core/loss/charts.h"

class QCheckBox;
class QSlider;

namespace npuwb::ui {

class ChartView;
class JobRunner;

/// Both runs above their difference, on one x axis, with the controls for how they are drawn.
class LossPlot : public QFrame {
    Q_OBJECT

public:
    explicit LossPlot(JobRunner* runner);

    /// Other logs or another series reset the look; other logs reset the zoom too.
    void display(const std::shared_ptr<const LossComparison>& comparison);
    void zoomTo(double from, double to);
    LossLook look() const;
    std::vector<QAction*> commands() const { return {logarithmic_, showAll_}; }

Q_SIGNALS:
    void lookChanged();

private:
    void redraw();
    void setRange(const std::optional<std::pair<double, double>>& range);

    std::shared_ptr<const LossComparison> comparison_;
    JobRunner* runner_;
    ChartView* curves_;
    ChartView* difference_;
    QSlider* smoothing_;
    QAction* logarithmic_;
    QAction* showAll_;
};

}  // namespace npuwb::ui
