#include "ui/port/port_inputs.h"

#include <QAction>
#include <QBoxLayout>
#include <QCheckBox>
#include <QMenu>
#include <QPushButton>

#include "core/adapter/precision_modes.h"
#include "ui/page/layouts.h"
#include "ui/port/port_session.h"
#include "ui/theme/elision.h"
#include "ui/theme/text.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/wrapping_pair.h"

namespace npuwb::ui {

PortInputs::PortInputs(PortSession& session, const Actions& actions)
    : session_(session),
      project_(new QPushButton),
      target_(new ComboBox),
      reason_(new ElidedLabel),
      distribution_(new ComboBox),
      mode_(new ComboBox),
      tuned_(new QPushButton),
      addTuned_(actions.addTuned),
      clearTuned_(actions.clearTuned),
      lintOnly_(new QCheckBox(say("Lint only"))) {
    lintOnly_->setObjectName("lintOnly");
    lintOnly_->setToolTip(say("For code that is already ported: check its use of the adapter, and port nothing"));
    setRole(reason_, "muted");
    target_->setObjectName("target");
    target_->addItem(say("auto"), "auto");
    for (const Target target : {Target::Tf1, Target::Tf2, Target::CompatV1}) {
        target_->addItem(toQt(targetId(target)), toQt(targetId(target)));
    }
    distribution_->setObjectName("distribution");
    for (const Distributed mode : {Distributed::None, Distributed::Horovod, Distributed::TfStrategy}) {
        distribution_->addItem(mode == Distributed::None ? say("none") : toQt(distributedId(mode)),
                               toQt(distributedId(mode)));
    }
    mode_->setObjectName("precision");
    mode_->addItem(say("adapter's default"));
    for (const PrecisionMode& mode : precisionModes()) {
        mode_->addItem(toQt(mode.name), toQt(mode.name));
        mode_->setItemData(mode_->count() - 1, toolTipOf(toQt(mode.summary)), Qt::ToolTipRole);
    }
    tuned_->setObjectName("tuned");
    tuned_->setMenu(new QMenu(tuned_));
    tuned_->menu()->addActions({actions.chooseTuned, actions.addTuned, actions.clearTuned});

    const auto named = [](const QString& name, QWidget* field) {
        QLabel* label = makeLabel(name, "muted");
        label->setBuddy(field);
        return rowOf({label, field}, 6);
    };
    QBoxLayout* source =
        rowOf({named(say("Source folder"), project_), named(say("Target"), target_), {reason_, 1}}, 10);
    QBoxLayout* choices = rowOf({named(say("Distribution"), distribution_), named(say("Precision"), mode_), tuned_,
                                 lintOnly_, nullptr, makeButton(actions.editOptions)},
                                10);
    target_->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    setLayout(columnOf({new WrappingPair(source, choices)}));

    connect(project_, &QPushButton::clicked, actions.chooseProject, &QAction::trigger);
    for (const ComboBox* box : {target_, distribution_, mode_}) {
        connect(box, &QComboBox::activated, this, &PortInputs::submit);
    }
    connect(lintOnly_, &QCheckBox::clicked, this, &PortInputs::submit);
    connect(&session_, &PortSession::changed, this, &PortInputs::refresh);
}

void PortInputs::refresh() {
    const PortPointer& result = session_.result();
    if (!result) {
        return;
    }
    const PortRequest& request = result->request;
    project_->setText(buttonTextOf(elided(fontMetrics(), toQt(Message::verbatim(fileName(request.input))),
                                          Qt::ElideMiddle, fontMetrics().averageCharWidth() * 22)));
    project_->setToolTip(toolTipOf(toQt(Message::verbatim(request.input))));
    target_->setItemText(0, request.target ? say("auto") : say("auto: {}", targetId(result->target)));
    target_->setCurrentIndex(request.target ? target_->findData(toQt(targetId(*request.target))) : 0);
    reason_->setText(request.target ? QString() : toQt(result->targetReason));
    lintOnly_->setChecked(request.lintOnly);
    for (ComboBox* box : {target_, distribution_, mode_}) {
        box->setEnabled(!request.lintOnly);
    }
    mode_->setEnabled(!request.lintOnly && !request.isTuned);
    addTuned_->setEnabled(request.isTuned);
    clearTuned_->setEnabled(request.isTuned || !request.kept.empty());
    tuned_->setEnabled(!request.lintOnly);
    tuned_->setText(clearTuned_->isEnabled() ? say("{} kept", request.kept.size()) : say("Not tuned"));
    tuned_->setToolTip(toolTipOf(request.kept.empty()
                                     ? say("Write the mode and the kept operators of a tune run into the code")
                                     : say("To be kept in float32: {}.", listOf(request.kept, 12))));
    distribution_->setCurrentIndex(distribution_->findData(toQt(distributedId(request.distributed))));
    mode_->setCurrentIndex(request.mode ? mode_->findData(toQt(precisionMode(*request.mode).name)) : 0);
}

void PortInputs::submit() {
    PortRequest request = session_.request();
    request.target = parseTarget(target_->currentData().toString().toStdString());
    request.distributed = parseDistributed(distribution_->currentData().toString().toStdString());
    request.mode = mode_->currentIndex() == 0 ? std::nullopt : std::optional(mode_->currentText().toStdString());
    request.lintOnly = lintOnly_->isChecked();
    session_.submit(request);
}

}  // namespace npuwb::ui
