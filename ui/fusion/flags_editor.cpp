#include "ui/fusion/flags_editor.h"

#include <QCheckBox>
#include <QGridLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QToolButton>

#include "core/base/strings.h"
#include "ui/page/layouts.h"
#include "ui/report/blocks_view.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/wrapping_pair.h"

namespace npuwb::ui {
namespace {

Blocks flagFindingBlocks(const FlagCheck& check) {
    Blocks blocks;
    if (check.flags.enabled &&
        std::ranges::all_of(check.findings, [](const FlagFinding& finding) { return finding.level == Level::Info; })) {
        blocks.emplace_back(Callout{Tone::Good, msg("CANN ignores nothing in this text")});
    }
    for (const FlagFinding& finding : check.findings) {
        blocks.emplace_back(Callout{toneOf(finding.level), finding.message});
    }
    if (check.chip && check.chip->support == FusionSupport::Present) {
        blocks.emplace_back(Paragraph{check.chip->summary, Tone::Muted});
    }
    return blocks;
}

void showWithoutMargins(BlocksView* view, const Blocks& blocks) {
    view->setBlocks(blocks);
    view->widget()->layout()->setContentsMargins(0, 0, 0, 0);
}

}  // namespace

FlagsEditor::FlagsEditor()
    : switch_(new QCheckBox(say("Auto-fusion on"))),
      chip_(new ComboBox),
      text_(new QLineEdit(toQt(suggestedFusionFlags().text()))),
      correct_(new QPushButton(icon("check", Tone::Good), say("Correct it"))),
      records_(new QCheckBox(say("Dump graphs and profile"))),
      findings_(new BlocksView),
      environment_(new BlocksView) {
    setRole(this, "card");
    text_->setObjectName("fusionFlags");
    text_->setAccessibleName("AUTOFUSE_FLAGS");
    text_->setPlaceholderText(say("Type or paste the value of AUTOFUSE_FLAGS"));
    text_->setFont(codeFont());
    text_->setAcceptDrops(false);
    correct_->setObjectName("correctFlags");
    findings_->setObjectName("flagFindings");
    QBoxLayout* line = rowOf({{text_, 1}, correct_});
    QBoxLayout* results = rowOf({{findings_, 4}, {environment_, 5}});
    setLayout(columnOf({createHeader(), createPasses(), line, {results, 1}}, 7, {11, 6, 11, 10}));

    connect(text_, &QLineEdit::textChanged, this, &FlagsEditor::follow);
    connect(text_, &QLineEdit::textChanged, this, &FlagsEditor::edited);
    connect(chip_, &QComboBox::currentIndexChanged, this, &FlagsEditor::follow);
    connect(records_, &QCheckBox::clicked, this, &FlagsEditor::showEnvironment);
    connect(correct_, &QPushButton::clicked, this, [this] { setText(check_.flags.text()); });
    connect(switch_, &QCheckBox::clicked, this, [this](bool isOn) {
        FusionFlags flags = check_.flags;
        flags.enabled = isOn;
        setText(flags.text());
    });
    follow();
}

QLayout* FlagsEditor::createHeader() {
    switch_->setObjectName("fusionSwitch");
    switch_->setToolTip(toolTipOf(say("On its own, it fuses elementwise and broadcast operators.")));
    records_->setObjectName("fusionRecords");
    records_->setChecked(true);
    records_->setToolTip(toolTipOf(
        say("Adds the variables that a report needs to the environment below. The Run button always adds them.")));
    chip_->setObjectName("fusionChip");
    chip_->setAccessibleName(say("Chip"));
    chip_->addItem(say("Any chip"), QString());
    for (const std::string& name : fusionChipNames()) {
        chip_->addItem(toQt(name), toQt(name));
    }
    return rowOf({new WrappingPair(rowOf({makeHeading("AUTOFUSE_FLAGS"), switch_, nullptr}, 14),
                                   rowOf({records_, nullptr, chip_}, 14))});
}

QLayout* FlagsEditor::createPasses() {
    QBoxLayout* first = rowOf({}, 4);
    QBoxLayout* more = rowOf({}, 4);
    for (const FusionPass& pass : fusionPasses()) {
        auto* button = new QToolButton;
        setRole(button, "chip");
        button->setObjectName("pass." + toQt(pass.name));
        button->setText(toQt(pass.name));
        button->setToolTip(toolTipOf(toQt(pass.summary)));
        button->setCheckable(true);
        connect(button, &QToolButton::clicked, this, [this, name = pass.name](bool isOn) { setPass(name, isOn); });
        passes_.push_back(button);
        (pass.suggested ? first : more)->addWidget(button);
    }
    auto* grid = new QGridLayout;
    grid->setVerticalSpacing(4);
    grid->setColumnStretch(1, 1);
    for (int row = 0; const auto& [title, buttons] : {std::pair(say("Try first"), first), {say("More passes"), more}}) {
        buttons->addStretch();
        grid->addWidget(makeLabel(title, "muted"), row, 0);
        grid->addLayout(buttons, row++, 1);
    }
    return grid;
}

std::string FlagsEditor::text() const {
    return text_->text().toStdString();
}

std::string FlagsEditor::chip() const {
    return chip_->currentData().toString().toStdString();
}

void FlagsEditor::setText(const std::string& text) {
    text_->selectAll();
    text_->insert(toQt(text));
}

void FlagsEditor::setDevice(std::optional<int> device) {
    if (std::exchange(device_, device) != device) {
        showEnvironment();
    }
}

void FlagsEditor::setPass(const std::string& name, bool isOn) {
    FusionFlags flags = check_.flags;
    std::erase(flags.enabledPasses, name);
    if (isOn) {
        flags.enabled = true;
        flags.enabledPasses.push_back(name);
        std::erase(flags.disabledPasses, name);
    }
    setText(flags.text());
}

void FlagsEditor::follow() {
    check_ = checkFusionFlags(text(), chip());
    const FusionFlags& flags = check_.flags;
    switch_->setChecked(flags.enabled);
    for (std::size_t i = 0; i < passes_.size(); ++i) {
        const std::string& name = fusionPasses()[i].name;
        passes_[i]->setChecked(flags.enabled && isAmong(name, flags.enabledPasses) &&
                               !isAmong(name, flags.disabledPasses));
    }
    const bool hasFault = std::ranges::any_of(check_.findings, [](const FlagFinding& finding) {
        return finding.level != Level::Info && !(finding.item.empty() && finding.correction.empty());
    });
    const bool canCorrect = hasFault && flags.text() != text();
    correct_->setVisible(canCorrect);
    correct_->setToolTip(toolTipOf(toQt(flags.text())));
    setRole(text_, canCorrect && check_.hasErrors() ? "invalid" : "");
    showWithoutMargins(findings_, flagFindingBlocks(check_));
    showEnvironment();
}

void FlagsEditor::showEnvironment() {
    FusionEnvironment environment{.flags = check_.flags, .device = device_};
    if (records_->isChecked()) {
        environment.graphDumpFolder = check_.flags.enabled ? "on/graphs" : "off/graphs";
        environment.profileFolder = check_.flags.enabled ? "on/profile" : "off/profile";
    }
    const Message caption = correct_->isHidden() ? msg("For your shell") : msg("For your shell, as corrected");
    showWithoutMargins(environment_, {Code{caption, std::string(trimmed(environmentScript(environment)))}});
}

}  // namespace npuwb::ui
