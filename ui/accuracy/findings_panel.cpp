#include "ui/accuracy/findings_panel.h"

#include <QBoxLayout>
#include <QPushButton>

#include "core/accuracy/report/text.h"
#include "ui/report/blocks_view.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/controls.h"

namespace npuwb::ui {

FindingsPanel::FindingsPanel(QWidget* standards)
    : icon_(new IconLabel),
      title_(new ElidedLabel),
      modes_(new ComboBox),
      view_(new BlocksView),
      unfold_(new QPushButton),
      settings_(new BlocksView) {
    setRole(this, "card");
    title_->setFont(scaledFont(1, QFont::DemiBold));
    view_->setObjectName("findings");
    modes_->setObjectName("modePicker");
    modes_->setToolTip(say("The precision mode of the run, which sets the tolerance"));
    for (const PrecisionMode& mode : precisionModes()) {
        modes_->addItem(toQt(mode.name));
        modes_->setItemData(modes_->count() - 1, toolTipOf(toQt(mode.summary)), Qt::ToolTipRole);
    }
    connect(modes_, &QComboBox::textActivated, this,
            [this](const QString& mode) { Q_EMIT modeChosen(mode.toStdString()); });

    auto* top = new QHBoxLayout;
    top->setContentsMargins(12, 6, 8, 0);
    top->setSpacing(6);
    top->addWidget(icon_);
    top->addWidget(title_, 1);
    top->addWidget(modes_);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 1, 4);
    column->setSpacing(0);
    column->addLayout(top);
    column->addWidget(view_, 1);
    column->addWidget(standards);
    column->addWidget(unfold_, 0, Qt::AlignLeft);
    column->addWidget(settings_, 2);

    setRole(unfold_, "flat");
    unfold_->setObjectName("modeSettings");
    unfold_->setIcon(icon("unfold"));
    unfold_->setCheckable(true);
    settings_->hide();
    connect(unfold_, &QPushButton::toggled, settings_, &QWidget::setVisible);
}

void FindingsPanel::display(const CompareResult& result, const Comparison& comparison) {
    const Tone tone = toneOf(comparison.verdict());
    icon_->setIcon(icon(iconNameOf(tone), tone));
    title_->setText(toQt(Message::verbatim(result.titleOf(comparison))));
    modes_->setCurrentText(toQt(comparison.mode->name));
    Blocks blocks = findings(comparison);
    if (!comparison.failures) {
        blocks.emplace_back(
            Paragraph{msg("The search for causes has not finished. If it was cancelled, press F5 to start it again."),
                      Tone::Muted});
    }
    blocks.emplace_back(circumstances(comparison));
    append(blocks, remarks(comparison));
    view_->setBlocks(blocks);

    Blocks settings = modeSettings(*comparison.mode);
    settings.emplace_back(
        Paragraph{msg("These lines set only the mode. If a run kept operators in float32, its own report lists them."),
                  Tone::Muted});
    unfold_->setText(say("Settings for {}", comparison.mode->name));
    settings_->setBlocks(settings);
}

}  // namespace npuwb::ui
