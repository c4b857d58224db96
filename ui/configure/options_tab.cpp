#include "ui/configure/options_tab.h"

#include <QAction>
#include <QPushButton>

#include "core/adapter/commands.h"
#include "core/adapter/option_report.h"
#include "core/adapter/precision_modes.h"
#include "core/project/project.h"
#include "ui/configure/option_code_pane.h"
#include "ui/configure/option_controls.h"
#include "ui/configure/option_list.h"
#include "ui/configure/option_notes.h"
#include "ui/configure/option_session.h"
#include "ui/page/layouts.h"
#include "ui/theme/text.h"
#include "ui/widgets/action_button.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/wrapping_pair.h"

namespace npuwb::ui {

OptionsTab::OptionsTab(OptionSession& session) : session_(session) {
    createActions();
    refresh();
    connect(&session_, &OptionSession::changed, this, &OptionsTab::refresh);
}

void OptionsTab::createActions() {
    apply_ =
        decorated(makeAction(this, "applyOptions", say("Apply in Port"), [this] { Q_EMIT applyWanted(); }), "port");
    undo_ = makeAction(
        this, "undoOption", say("Undo"), [this] { session_.undo(); }, QKeySequence::Undo);
    redo_ = makeAction(
        this, "redoOption", say("Redo"), [this] { session_.redo(); }, QKeySequence("Ctrl+Shift+Z"));
    resetAll_ = makeAction(this, "resetOptions", say("Reset all"), [this] { session_.resetAll(); });
    find_ = makeAction(
        this, "findOption", say("Filter"), [this] { list_->focusFilter(); }, QKeySequence::Find);
    onlySet_ = makeAction(this, "onlySetOptions", say("Only those set"), [this] { list_->toggleOnlySet(); });
    nextProblem_ = makeAction(
        this, "nextOptionProblem", say("Next problem"), [this] { stepProblem(1); }, QKeySequence("F7"));
    previousProblem_ = makeAction(
        this, "previousOptionProblem", say("Previous problem"), [this] { stepProblem(-1); }, QKeySequence("Shift+F7"));
    for (const OptionPreset& preset : optionPresets()) {
        if (preset.settings.values.empty()) {
            continue;
        }
        QAction* action = makeAction(this, "togglePreset", toQt(preset.title),
                                     [this, &preset] { togglePreset(preset, !session_.hasPreset(preset)); });
        action->setCheckable(true);
        presets_.emplace_back(&preset, action);
    }
}

void OptionsTab::showEvent(QShowEvent* /*event*/) {
    if (list_ == nullptr) {
        createWidgets();
        Q_EMIT widgetsCreated();
        refresh();
    }
}

void OptionsTab::createWidgets() {
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(8);
    column->addWidget(makePresetBar());
    list_ = new OptionList(session_);
    code_ = new OptionCodePane(session_);
    auto* notes = new OptionNotes(session_);
    column->addWidget(splitBetween(Qt::Horizontal, list_, splitBetween(Qt::Vertical, code_, notes, 67), 43), 1);
    for (QWidget* child : findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
        child->show();
    }
    connect(list_, &OptionList::referenceWanted, this, &OptionsTab::referenceWanted);
    connect(notes, &OptionNotes::problemChosen, this, &OptionsTab::showProblem);
}

QWidget* OptionsTab::makePresetBar() {
    mode_ = new SteadyComboBox;
    mode_->setObjectName("optionMode");
    mode_->setAccessibleName(say("Precision"));
    mode_->setPlaceholderText(say("set by an option"));
    mode_->addItem(say("adapter's default"));
    for (const PrecisionMode& mode : precisionModes()) {
        mode_->addItem(toQt(mode.name), toQt(mode.name));
        mode_->setItemData(mode_->count() - 1, toolTipOf(toQt(mode.summary)), Qt::ToolTipRole);
    }
    connect(mode_, &QComboBox::activated, this,
            [this] { session_.setMode(mode_->currentData().toString().toStdString()); });

    auto* row = new QHBoxLayout;
    row->setSpacing(6);
    row->addWidget(makeLabel(say("Precision"), "muted"));
    row->addWidget(mode_);
    row->addSpacing(8);
    row->addWidget(makeLabel(say("Presets"), "muted"));
    for (const auto& [preset, action] : presets_) {
        auto* chip = new QToolButton;
        setRole(chip, "chip");
        chip->setObjectName("preset:" + toQt(preset->id));
        action->setToolTip(toolTipOf(toQt(preset->summary)));
        chip->setDefaultAction(action);
        row->addWidget(chip);
    }
    row->addStretch();
    QPushButton* resetAll = makeButton(resetAll_);
    // A click disables this button. If it had the focus, Qt would then move the focus to Apply.
    resetAll->setFocusPolicy(Qt::TabFocus);
    mode_->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    return new WrappingPair(row, rowOf({nullptr, iconButtonFor(undo_, "undo"), iconButtonFor(redo_, "redo"), resetAll,
                                        makeButton(apply_, "primary")},
                                       6));
}

void OptionsTab::togglePreset(const OptionPreset& preset, bool isOn) {
    session_.setPreset(preset, isOn);
    const auto first = std::ranges::find_if(
        adapterOptions(), [&](const AdapterOption& option) { return preset.settings.values.contains(option.key); });
    if (isOn && first != adapterOptions().end()) {
        list_->reveal(first->key);
    }
}

void OptionsTab::showProblem(const OptionProblem& problem) {
    if (!problem.keys.empty()) {
        list_->jumpTo(problem.keys.front());
    }
}

void OptionsTab::stepProblem(int direction) {
    const std::vector<OptionProblem>& problems = session_.code().problems;
    const int count = static_cast<int>(problems.size());
    problem_ = (std::max(problem_, direction > 0 ? -1 : 0) + direction + count) % count;
    showProblem(problems.at(static_cast<std::size_t>(problem_)));
}

void OptionsTab::refresh() {
    const std::vector<OptionProblem>& problems = session_.code().problems;
    const bool hasError = session_.countProblems(Level::Error) != 0;
    apply_->setEnabled(!hasError);
    apply_->setStatusTip(toolTipOf(hasError ? say("Fix this first: {}", problems.front().message)
                                            : say("Let Port write these settings into the ported scripts")));
    undo_->setEnabled(session_.canUndo());
    redo_->setEnabled(session_.canRedo());
    resetAll_->setEnabled(session_.countSet() != 0);
    nextProblem_->setEnabled(!problems.empty());
    previousProblem_->setEnabled(!problems.empty());
    problem_ = -1;
    for (const auto& [preset, action] : presets_) {
        action->setChecked(session_.hasPreset(*preset));
    }
    if (mode_ != nullptr) {
        const std::optional<std::string>& mode = session_.settings().mode;
        const bool isByHand = std::ranges::any_of(
            precisionModes(), [this](const PrecisionMode& other) { return session_.isSet(other.option); });
        mode_->setCurrentIndex(mode ? mode_->findData(toQt(*mode)) : isByHand ? -1 : 0);
        mode_->setToolTip(mode_->currentData(Qt::ToolTipRole).toString());
    }
    Q_EMIT changed();
}

void OptionsTab::storeIn(Project& project) const {
    project.options = session_.settings();
}

void OptionsTab::restoreFrom(const Project& project) {
    session_.adopt(project.options);
}

std::string OptionsTab::command() const {
    return commandLine(session_.settings(), session_.dialect(), session_.package());
}

TabReport OptionsTab::report() const {
    if (session_.countSet() == 0 || session_.hasUnreadableText()) {
        return {};
    }
    return {.fileName = "adapter-options.pdf",
            .make = [settings = session_.settings(), dialect = session_.dialect(),
                     package = session_.package()](const Job&) { return optionReport(settings, dialect, package); }};
}

std::vector<QAction*> OptionsTab::commands() const {
    std::vector<QAction*> all = {undo_, redo_, resetAll_, nullptr};
    for (const auto& [preset, action] : presets_) {
        all.push_back(action);
    }
    all.insert(all.end(), {nullptr, find_, onlySet_, nextProblem_, previousProblem_, nullptr});
    if (code_ != nullptr) {
        all.insert(all.end(), code_->commands().begin(), code_->commands().end());
    }
    all.push_back(apply_);
    return all;
}

}  // namespace npuwb::ui
