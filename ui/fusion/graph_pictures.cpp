#include "ui/fusion/graph_pictures.h"

#include <QAction>
#include <QCheckBox>
#include <QGridLayout>
#include <QToolButton>

#include "core/graph/node_insight.h"
#include "ui/fusion/graph_canvas.h"
#include "ui/fusion/graph_painting.h"
#include "ui/page/layouts.h"
#include "ui/theme/text.h"
#include "ui/widgets/action_button.h"
#include "ui/widgets/error_host.h"
#include "ui/widgets/job_runner.h"
#include "ui/widgets/panels.h"

namespace npuwb::ui {

GraphPictures::GraphPictures(std::function<void(NodeId)> onChoose)
    : onChoose_(std::move(onChoose)),
      runner_(new JobRunner(this)),
      before_(new GraphCanvas([this](NodeId id) { chooseEarlier(id); })),
      after_(new GraphCanvas(onChoose_)),
      beforeCaption_(makeHeading(say("Before"))),
      afterCaption_(makeHeading(say("After"))),
      reach_(new ComboBox),
      constants_(new QCheckBox(say("Constants"))) {
    before_->setObjectName("graphBefore");
    before_->setAccessibleName(say("Before"));
    after_->setObjectName("graphAfter");
    after_->setAccessibleName(say("After"));
    auto* sides = new QWidget;
    auto* grid = new QGridLayout(sides);
    grid->setContentsMargins(0, 4, 0, 0);
    grid->setHorizontalSpacing(0);
    grid->addWidget(beforeCaption_, 0, 0, Qt::AlignHCenter);
    grid->addWidget(afterCaption_, 0, 1, Qt::AlignHCenter);
    grid->addWidget(before_, 1, 0);
    grid->addWidget(after_, 1, 1);
    grid->setRowStretch(1, 1);
    setLayout(columnOf({titledCard(createTools(), sides)}));
    showDrawings({});
    connect(runner_, &JobRunner::failed, this,
            [this](const Error& error) { showDrawings({.after = {.problem = error.message()}}); });
}

std::vector<QWidget*> GraphPictures::createTools() {
    reach_->setObjectName("graphReach");
    reach_->addItems({"1", "2", "3", "4", "6", "10"});
    reach_->setCurrentIndex(1);
    reach_->setAccessibleName(say("Reach"));
    reach_->setToolTip(say("How many edges away from the selected node the picture goes"));
    constants_->setObjectName("graphConstants");
    connect(reach_, &QComboBox::currentIndexChanged, this, &GraphPictures::layOut);
    connect(constants_, &QCheckBox::toggled, this, &GraphPictures::layOut);

    const auto zoom = [this](double factor) {
        before_->zoomBy(factor);
        after_->zoomBy(factor);
    };
    QAction* showAll = makeAction(this, "showWholePicture", say("Show all"), [this] {
        before_->showAll();
        after_->showAll();
    });
    commands_ = {makeAction(
                     this, "zoomPictureIn", say("Zoom in"), [zoom] { zoom(1.25); }, QKeySequence::ZoomIn),
                 makeAction(
                     this, "zoomPictureOut", say("Zoom out"), [zoom] { zoom(0.8); }, QKeySequence::ZoomOut),
                 showAll, makeAction(this, "exportGraphSvg", say("Export picture as SVG…"), [this] { exportSvg(); })};
    return {makeLabel(say("Reach"), "muted"),         reach_, constants_, nullptr, iconButtonFor(showAll, "unfold"),
            iconButtonFor(commands_.back(), "export")};
}

Neighbourhood GraphPictures::settings() const {
    return {.reach = reach_->currentText().toUInt(), .showsConstants = constants_->isChecked()};
}

void GraphPictures::display(const GraphPair& graphs, const DrawingPair& drawings) {
    runner_->abandon();
    graphs_ = graphs;
    centres_ = drawings.after.centres;
    for (QWidget* widget : std::initializer_list<QWidget*>{before_, beforeCaption_, afterCaption_}) {
        widget->setVisible(graphs.before != nullptr);
    }
    showDrawings(drawings);
}

void GraphPictures::centreOn(NodeId id) {
    if (centres_ != std::vector{id}) {
        centres_ = {id};
        layOut();
    }
}

void GraphPictures::chooseEarlier(NodeId id) {
    const GraphNode& node = graphs_.before->node(id);
    if (const std::optional<NodeId> holder = nodeStandingFor(*graphs_.after, node.name)) {
        onChoose_(*holder);
    } else if (const std::vector<NodeId> heirs = counterpartsIn(*graphs_.after, node); !heirs.empty()) {
        onChoose_(heirs.front());
    }
}

void GraphPictures::layOut() {
    Neighbourhood wanted = settings();
    wanted.centres = centres_;
    runner_->start([this, graphs = graphs_, wanted](const Job& job, const JobRunner::Deliver& deliver) {
        deliver([this, drawings = drawGraphPair(graphs, wanted, job)] { showDrawings(drawings); });
    });
}

void GraphPictures::showDrawings(const DrawingPair& drawings) {
    before_->setDrawing(drawings.before);
    after_->setDrawing(drawings.after);
    // The wider picture gets more room, within limits, so that the divide does not jump far.
    for (GraphCanvas* canvas : {before_, after_}) {
        QSizePolicy policy(QSizePolicy::Ignored, QSizePolicy::Ignored);
        policy.setHorizontalStretch(std::clamp(qRound(canvas->sceneRect().width() / 10), 24, 38));
        canvas->setSizePolicy(policy);
    }
    for (QAction* action : commands_) {
        action->setEnabled(!drawings.after.picture.nodes.empty());
    }
}

void GraphPictures::exportSvg() {
    if (const auto file = askForOutput(this, say("Export picture"), "graph", {"SVG (*.svg)"})) {
        saveOrReport(this, file->path(), [&] { file->write(svgOfDrawings({before_->drawing(), after_->drawing()})); });
    }
}

}  // namespace npuwb::ui
