#include "ui/overview/step_row.h"

#include <QAction>
#include <QPushButton>
#include <QToolButton>

#include "ui/page/layouts.h"
#include "ui/page/lazy_page.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/controls.h"

namespace npuwb::ui {
namespace {

QString describeAcceptance(const Acceptance& acceptance) {
    return acceptance.by.empty() ? say("Accepted on {}: {}", acceptance.date, acceptance.reason)
                                 : say("Accepted by {} on {}: {}", acceptance.by, acceptance.date, acceptance.reason);
}

}  // namespace

StepRow::StepRow(WorkStep step, const LazyPage& page)
    : step_(step),
      icon_(new IconLabel({}, 1.2)),
      summary_(new ElidedLabel),
      stamp_(makeLabel({}, "doubtful")),
      detail_(new ElidedLabel),
      accept_(new QPushButton) {
    setObjectName(page.info().id + "Step");
    setRole(this, "info");
    setMaximumHeight(fontMetrics().height() * 4);
    detail_->setObjectName("stepDetail");
    stamp_->setFont(scaledFont(0.9));
    accept_->setObjectName("accept");
    setRole(accept_, "link");
    connect(accept_, &QPushButton::clicked, this, &StepRow::acceptanceWanted);
    QLabel* title = makeHeading(page.info().title);
    title->setToolTip(toolTipOf(page.info().purpose));

    QBoxLayout* first = rowOf({title, {summary_, 1}, stamp_}, 10);
    QBoxLayout* lines = columnOf({nullptr, first, detail_, nullptr}, 1);

    auto* open = new QPushButton(say("Open"));
    open->setObjectName("goToStep");
    open->setAccessibleName(say("Go to {}", page.info().title.toStdString()));
    setRole(open, "link");
    connect(open, &QPushButton::clicked, this, &StepRow::pageWanted);
    QToolButton* exportButton =
        makeIconButton(icon("export"), say("Export PDF…"), [&page] { page.built()->exportAction()->trigger(); });
    exportButton->setObjectName("exportPdf");
    exportButton->setEnabled(false);
    // The rows exist before the pages of the steps are built.
    connect(&page, &LazyPage::created, exportButton, [exportButton](const Page* built) {
        exportButton->setEnabled(built->exportAction()->isEnabled());
        connect(built->exportAction(), &QAction::enabledChanged, exportButton, &QWidget::setEnabled);
    });

    setLayout(rowOf({icon_, Gap{8}, {lines, 1}, Gap{8}, accept_, open, exportButton}, 2, {12, 3, 8, 3}));
}

void StepRow::showState(const StepState& state, const Acceptance* acceptance) {
    const Tone tone = state.verdict() ? toneOf(*state.verdict()) : Tone::Muted;
    const Standing standing = standingOf(state, acceptance);
    const bool isAccepted = standing == Standing::Accepted;
    const bool hasLapsed = standing == Standing::Lapsed;
    icon_->setIcon(icon(iconNameOf(tone), tone));
    summary_->setText(toQt(state.summary).simplified());
    stamp_->setText(toQt(state.stamp()));
    stamp_->setVisible(!state.stamp().empty());
    const QString detail = isAccepted  ? describeAcceptance(*acceptance) + " · " + toQt(describeBinding(*acceptance))
                           : hasLapsed ? say("The acceptance of {} has expired. {}", acceptance->date,
                                             joinMessages(whyLapsed(state, *acceptance)))
                                       : say("Next: {}", state.nextStep);
    detail_->setText(detail.simplified());
    setRole(detail_, isAccepted ? "accent" : hasLapsed ? "doubtful" : "muted");
    accept_->setText(isAccepted ? say("Edit…") : hasLapsed ? say("Accept again…") : say("Accept…"));
    accept_->setToolTip(isAccepted
                            ? say("Edit or withdraw the acceptance")
                            : say("Give a reason why these problems can be accepted. The verdict does not change."));
    accept_->setVisible(isAccepted || hasLapsed || standing == Standing::Open);
}

}  // namespace npuwb::ui
