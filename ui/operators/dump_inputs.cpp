#include "ui/operators/dump_inputs.h"

#include <QAction>
#include <QBoxLayout>
#include <QDateTime>
#include <QPushButton>
#include <QToolButton>

#include <array>

#include "core/io/files.h"
#include "ui/theme/elision.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/file_dialogs.h"

namespace npuwb::ui {
namespace {

constexpr std::array stepLevels = {&DumpStep::time, &DumpStep::device, &DumpStep::graph, &DumpStep::step};
constexpr std::array choiceLevels = {&StepChoice::time, &StepChoice::device, &StepChoice::graph, &StepChoice::step};

QString stepLevelText(std::string DumpStep::*level, const std::string& value) {
    if (value.empty()) {
        return say("Unnamed");
    }
    if (const QDateTime time = QDateTime::fromString(toQt(value), "yyyyMMddHHmmss");
        level == &DumpStep::time && time.isValid()) {
        return time.toString("yyyy-MM-dd HH:mm:ss");
    }
    return level == &DumpStep::device ? say("Device {}", value)
           : level == &DumpStep::step ? say("Step {}", value)
                                      : toQt(Message::verbatim(value));
}

void showDumpInput(QPushButton* button, const std::string& name, const QString& toolTip) {
    const QFontMetrics metrics = button->fontMetrics();
    button->setText(name.empty() ? say("Add…")
                                 : buttonTextOf(elided(metrics, toQt(Message::verbatim(name)), Qt::ElideMiddle,
                                                       metrics.averageCharWidth() * 26)));
    button->setToolTip(toolTipOf(toolTip));
}

}  // namespace

/// Run, device, graph and step, each shown only where the levels above it leave a choice.
class StepPicker : public QWidget {
public:
    StepPicker(DumpSession& session, StepChoice DumpRequest::*choice, const QString& name) {
        auto* row = new QHBoxLayout(this);
        row->setContentsMargins(0, 0, 0, 0);
        const std::array<QString, 4> names = {"Run", "Device", "Graph", "Step"};
        const std::array<QString, 4> titles = {say("Run"), say("Device"), say("Graph"), say("Training step")};
        for (std::size_t level = 0; level < boxes_.size(); ++level) {
            ComboBox* box = boxes_[level] = new ComboBox;
            box->setObjectName(name + names[level]);
            box->setAccessibleName(titles[level]);
            box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
            box->setMinimumWidth(fontMetrics().averageCharWidth() * 12);
            box->setMaximumWidth(fontMetrics().averageCharWidth() * 26);
            row->addWidget(box);
            connect(box, &QComboBox::activated, this, [this, &session, choice, level] {
                session.edit([&](DumpRequest& request) { request.*choice = choiceDownTo(level); });
            });
        }
    }

    void display(const DumpSteps& steps) {
        bool offersAny = false;
        for (std::size_t level = 0; level < boxes_.size(); ++level) {
            boxes_[level]->clear();
            if (!steps.offered.empty()) {
                fill(level, steps);
            }
            boxes_[level]->setVisible(boxes_[level]->count() > 1);
            offersAny = offersAny || boxes_[level]->count() > 1;
        }
        setVisible(offersAny);
    }

private:
    void fill(std::size_t level, const DumpSteps& steps) {
        const DumpStep& chosen = steps.offered[steps.chosen];
        ComboBox* box = boxes_[level];
        for (const DumpStep& step : steps.offered) {
            const std::string& value = step.*stepLevels[level];
            const auto agrees = [&](std::string DumpStep::*above) { return step.*above == chosen.*above; };
            if (std::ranges::all_of(std::span(stepLevels).first(level), agrees) && box->findData(toQt(value)) < 0) {
                // The graphs of a run differ only at the end of their names.
                const QString text = stepLevelText(stepLevels[level], value);
                box->addItem(elided(fontMetrics(), text, Qt::ElideMiddle, fontMetrics().averageCharWidth() * 20),
                             toQt(value));
                box->setItemData(box->count() - 1, toolTipOf(text), Qt::ToolTipRole);
            }
        }
        box->setCurrentIndex(box->findData(toQt(chosen.*stepLevels[level])));
        box->setToolTip(toolTipOf(toQt(Message::verbatim(chosen.folder))));
    }

    /// The levels below are left open, as they may not exist there.
    StepChoice choiceDownTo(std::size_t last) const {
        StepChoice choice;
        for (std::size_t level = 0; level <= last; ++level) {
            if (level == last || boxes_[level]->count() > 1) {
                choice.*choiceLevels[level] = boxes_[level]->currentData().toString().toStdString();
            }
        }
        return choice;
    }

    std::array<ComboBox*, 4> boxes_{};
};

DumpInputs::DumpInputs(DumpSession& session)
    : session_(session),
      referenceSteps_(new StepPicker(session, &DumpRequest::referenceStep, "reference")),
      npuSteps_(new StepPicker(session, &DumpRequest::npuStep, "npu")) {
    auto* sides = new QHBoxLayout(this);
    sides->setContentsMargins(0, 0, 0, 0);
    sides->setSizeConstraint(QLayout::SetNoConstraint);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    auto* first = new QHBoxLayout;
    reference_ =
        addField(first, "dumpReference", say("Reference"), say("Choose the reference…"), &DumpRequest::reference);
    first->addWidget(referenceSteps_);
    first->addSpacing(8);
    first->addStretch();
    auto* second = new QHBoxLayout;
    npu_ = addField(second, "dumpFolder", say("NPU dump"), say("Choose the NPU dump…"), &DumpRequest::npu);
    second->addWidget(npuSteps_);
    graph_ = addField(second, "dumpGraph", say("Graph"), say("Choose the graph…"), &DumpRequest::graph);
    second->addStretch();
    sides->addLayout(first);
    sides->addLayout(second, 1);
    reference_.remove->setToolTip(say("Leave the reference out, and only search for overflow"));
    graph_.remove->setToolTip(say("Leave the graph out, and pair tensors by the dump's headers"));
    npu_.remove->hide();
    connect(&session_, &DumpSession::changed, this, &DumpInputs::refresh);
    connect(&session_, &DumpSession::requestChanged, this, &DumpInputs::refresh);
    refresh();
}

DumpInputs::Field DumpInputs::addField(QBoxLayout* row, const char* name, const QString& label, const QString& command,
                                       std::string DumpRequest::*path) {
    const Field field{makeAction(this, name, command, [this, command, path] { choose(command, path); }),
                      new QPushButton, makeIconButton(icon("close"), {}, [this, path] { setPath(path, {}); })};
    field.button->setObjectName(name);
    field.remove->setObjectName(QString(name) + "Remove");
    connect(field.button, &QPushButton::clicked, field.choose, &QAction::trigger);
    QLabel* title = makeLabel(label, "muted");
    title->setContentsMargins(row->isEmpty() ? 0 : 8, 0, 0, 0);
    title->setBuddy(field.button);
    row->addWidget(title);
    row->addWidget(field.button);
    row->addWidget(field.remove);
    return field;
}

void DumpInputs::choose(const QString& title, std::string DumpRequest::*path) {
    if (const auto chosen = path == &DumpRequest::graph ? askForFile(this, title) : askForFolder(this, title)) {
        setPath(path, *chosen);
    }
}

void DumpInputs::setPath(std::string DumpRequest::*path, const std::string& value) {
    session_.edit([&](DumpRequest& request) {
        if (!value.empty() && session_.holdsSample()) {
            request = {};
        }
        request.*path = value;
        if (path == &DumpRequest::graph) {
            request.withoutGraph = value.empty();
        } else {
            (path == &DumpRequest::npu ? request.npuStep : request.referenceStep) = {};
        }
    });
}

void DumpInputs::refresh() {
    const DumpResultPointer& result = session_.result();
    const DumpRequest& request = result ? result->request : session_.request();
    const std::string& graph = result ? result->graphFile : request.graph;
    std::vector<std::string> names = {fileName(request.reference), fileName(request.npu)};
    if (names[0] == names[1] && request.reference != request.npu) {
        names = distinctNames({request.reference, request.npu});
    }
    const auto pathOr = [](const std::string& path, const QString& hint) {
        return path.empty() ? hint : toQt(Message::verbatim(path));
    };
    showDumpInput(reference_.button, names[0],
                  pathOr(request.reference, say("A folder of .npy files or TF1 debugger files, or another NPU dump")));
    showDumpInput(npu_.button, names[1],
                  pathOr(request.npu, say("The folder that was given as dump_path, or any folder under it")));
    showDumpInput(graph_.button, fileName(graph),
                  result && result->graphWasFound
                      ? say("Found beside the dump: {}", graph)
                      : pathOr(graph, say("With ge_proto_*_Build.txt, inputs and weights are compared too")));
    reference_.remove->setVisible(!request.reference.empty());
    graph_.remove->setVisible(!graph.empty());
    const DumpSteps none;
    referenceSteps_->display(result ? result->referenceSteps : none);
    npuSteps_->display(result ? result->npuSteps : none);
    // The choices of two dumps do not fit in one row.
    const bool isCrowded = !referenceSteps_->isHidden() && !npuSteps_->isHidden();
    layoutOf(this)->setDirection(isCrowded ? QBoxLayout::TopToBottom : QBoxLayout::LeftToRight);
}

}  // namespace npuwb::ui
