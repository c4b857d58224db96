#include "ui/runs/python_picker.h"

#include <QAction>
#include <QBoxLayout>
#include <QPushButton>

#include "core/environment/installs.h"
#include "core/environment/probing.h"
#include "core/runs/report.h"
#include "ui/page/host_errors.h"
#include "ui/page/host_list.h"
#include "ui/theme/text.h"
#include "ui/widgets/controls.h"

namespace npuwb::ui {

PythonPicker::PythonPicker(HostList& hosts)
    : hosts_(hosts), machine_(hosts.chosen()), box_(new ComboBox), remark_(makeProse({}, "doubtful")) {
    box_->setObjectName("runPython");
    box_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    QLabel* label = makeLabel(say("Python"));
    label->setBuddy(box_);
    QAction* find = makeAction(this, "findPythons", say("Find"), [this] { search(); });
    find->setStatusTip(say("List the host's interpreters that have TensorFlow"));
    auto* row = new QHBoxLayout;
    row->addWidget(label);
    row->addWidget(box_, 1);
    row->addWidget(makeButton(find));
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(10, 0, 8, 0);
    column->addWidget(remark_);
    column->addLayout(row);
    showRemark({});
    refresh();

    connect(box_, &QComboBox::activated, this, &PythonPicker::choose);
    connect(&searcher_, &JobRunner::busyChanged, find, [this, find] { find->setEnabled(!searcher_.isBusy()); });
    connect(&searcher_, &JobRunner::failed, this, [this](const Error& error) { showRemark(toQt(error.message())); });
    connect(&hosts_, &HostList::hostChanged, this, [this] {
        if (!isSameMachine(machine_, hosts_.chosen())) {
            searcher_.abandon();
            found_.clear();
        }
        machine_ = hosts_.chosen();
        showRemark({});
        refresh();
    });
}

void PythonPicker::learnFrom(const RunRecord& run) {
    if (isSameMachine(run.host, machine_) && run.host.python == machine_.python && lackedTensorFlow(run)) {
        found_ = run.otherPythons;
        showRemark(found_.empty()
                       ? say("That Python does not have TensorFlow, and no other interpreter with TensorFlow was "
                             "found. Install TensorFlow, or enter an interpreter in the host's settings.")
                       : say("That Python does not have TensorFlow. Choose an interpreter that has it here, and start "
                             "again."));
        refresh();
    }
}

void PythonPicker::search() {
    if (hosts_.chosen().isSnapshot()) {
        return showRemark(say("Nothing can run on a snapshot. Choose a host in the side bar."));
    }
    startOnHost(&searcher_, [this, host = hosts_.host()](const Job& job, const JobRunner::Deliver& deliver) {
        deliver([this, found = pythonsWithTensorFlow(searchHost(*host, {}, job))] {
            found_ = found;
            showRemark(found_.empty() ? say("No interpreter with TensorFlow was found on this host.")
                                      : toQt(plural(found_.size(), "The list has {} interpreter with TensorFlow.",
                                                    "The list has {} interpreters with TensorFlow.", found_.size())));
            refresh();
        });
    });
}

void PythonPicker::choose(int index) {
    HostSpec spec = hosts_.chosen();
    spec.python = box_->itemData(index).toString().toStdString();
    try {
        hosts_.choose(spec);
    } catch (const Error& error) {
        showRemark(toQt(error.message()));
    }
}

void PythonPicker::refresh() {
    const std::string& chosen = hosts_.chosen().python;
    box_->clear();
    box_->addItem(say("Automatic"), QString());
    if (!chosen.empty() && !found_.contains(chosen)) {
        box_->addItem(toQt(chosen), toQt(chosen));
    }
    for (const auto& [path, version] : found_) {
        box_->addItem(say("TensorFlow {}: {}", version, path), toQt(path));
    }
    box_->setCurrentIndex(chosen.empty() ? 0 : box_->findData(toQt(chosen)));
    box_->setToolTip(toolTipOf(box_->currentText()));
}

void PythonPicker::showRemark(const QString& text) {
    remark_->setText(text);
    remark_->setHidden(text.isEmpty());
}

}  // namespace npuwb::ui
