#include "ui/overview/overview_page.h"

#include <QAction>
#include <QPushButton>
#include <QScrollArea>

#include "core/io/files.h"
#include "core/project/migration.h"
#include "ui/overview/project_dialogs.h"
#include "ui/overview/project_notices.h"
#include "ui/overview/start_cards.h"
#include "ui/overview/step_row.h"
#include "ui/page/layouts.h"
#include "ui/page/lazy_page.h"
#include "ui/project/commands.h"
#include "ui/project/session.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/job_bar.h"

namespace npuwb::ui {
namespace {

QWidget* scrollingColumnOf(std::initializer_list<BoxItem> items) {
    QScrollArea* area = scrollingPaneOf(columnOf(items, 8));
    area->setFocusPolicy(Qt::NoFocus);
    area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    return area;
}

/// In the order of the layouts, which is that of reading.
void collectButtons(QWidget* widget, const QLayout* layout, std::vector<QWidget*>& buttons) {
    if (qobject_cast<QAbstractButton*>(widget) != nullptr) {
        buttons.push_back(widget);
    } else if (const auto* area = qobject_cast<QScrollArea*>(widget)) {
        layout = area->widget()->layout();
    }
    for (int index = 0; layout != nullptr && index < layout->count(); ++index) {
        QLayoutItem* item = layout->itemAt(index);
        collectButtons(item->widget(), item->widget() != nullptr ? item->widget()->layout() : item->layout(), buttons);
    }
}

}  // namespace

PageInfo OverviewPage::pageInfo() {
    return {.id = "overview", .title = say("Overview"), .icon = "overview"};
}

OverviewPage::OverviewPage(const ShellActions& shell, ProjectSession& project, ProjectCommands& commands,
                           RecentList& recent)
    : Page(pageInfo()),
      project_(project),
      details_(decorated(makeAction(this, "reportDetails", say("Report details…"), [this] { editDetails(); }),
                         "options", say("The title, author, notes, chip and CANN version of the report"))),
      goOn_(makeAction(
          this, "goOn", {}, [this] { goOn(); }, QKeySequence("F7"))),
      name_(new ElidedLabel),
      place_(new ElidedLabel),
      outlook_(new QFrame),
      outlookIcon_(new IconLabel({}, 2)),
      outlookTitle_(makeProse()),
      nextStep_(makeProse()),
      settings_(makeProse({}, "muted")) {
    exportAction()->setObjectName("exportReport");
    exportAction()->setText(say("Export report…"));
    exportAction()->setIconText(exportAction()->text().remove("…"));
    exportAction()->setStatusTip(say("Save one PDF that covers every step"));
    header()->addStretch();
    header()->addWidget(makeButton(details_));
    addOutputButtons();

    auto* notices = new ProjectNotices(project, commands);
    auto* recentCard = new RecentCard(recent);
    QBoxLayout* columns =
        rowOf({{scrollingColumnOf({notices, makeProjectCard(commands.saveAction()), {makeStepsCard(), 1}}), 3},
               {scrollingColumnOf({makeDropCard(shell), {recentCard, 1}}), 1}});
    body()->addLayout(columns, 1);

    for (JobRunner* runner : project.runners()) {
        jobBar()->watch(runner);
    }
    connect(&project, &ProjectSession::changed, this, &OverviewPage::followProject);
    connect(&project.crossChecker(), &CrossCheckKeeper::changed, this, &OverviewPage::refresh);
    connect(notices, &ProjectNotices::failed, this, &Page::showError);
    connect(notices, &ProjectNotices::rebuilt, this, &OverviewPage::orderFocus);
    connect(recentCard, &RecentCard::rebuilt, this, &OverviewPage::orderFocus);
    connect(recentCard, &RecentCard::chosen, this, &OverviewPage::recentChosen);
    followProject();
}

QWidget* OverviewPage::makeProjectCard(QAction* save) {
    name_->setObjectName("projectName");
    name_->setFont(scaledFont(1.25, QFont::DemiBold));
    place_->setObjectName("projectPlace");
    setRole(place_, "muted");
    settings_->setObjectName("testedSettings");
    settings_->setContentsMargins(2, 0, 0, 0);
    QBoxLayout* title = rowOf({name_, {place_, 1}, makeButton(save, "link")}, 12, {2, 0, 0, 0});

    outlookTitle_->setObjectName("outlook");
    outlookTitle_->setFont(scaledFont(1.1, QFont::DemiBold));
    nextStep_->setObjectName("nextStep");
    QBoxLayout* text = columnOf({outlookTitle_, nextStep_}, 1);
    outlook_->setLayout(rowOf({outlookIcon_, {text, 1}, makeButton(goOn_, "primary")}, 12, {12, 9, 12, 9}));

    QFrame* card = makeCard("card", 10);
    layoutOf(card)->addLayout(title);
    layoutOf(card)->addWidget(outlook_);
    layoutOf(card)->addWidget(settings_);
    return card;
}

QWidget* OverviewPage::makeStepsCard() {
    QFrame* card = makeCard("card", 10);
    layoutOf(card)->setSpacing(4);
    for (const auto& [step, page] : project_.steps()) {
        auto* row = new StepRow(step, *page);
        rows_.push_back(row);
        auto* indented = new QHBoxLayout;
        indented->addSpacing(page->info().parent.isEmpty() ? 0 : fontMetrics().height() * 3 / 2);
        indented->addWidget(row);
        layoutOf(card)->addLayout(indented, 1);
        connect(row, &StepRow::pageWanted, this, [this, step = step] { Q_EMIT stepChosen(step); });
        connect(row, &StepRow::acceptanceWanted, this, [this, step = step] { editAcceptance(step); });
        connect(page, &LazyPage::stateChanged, this, &OverviewPage::refresh);
    }
    layoutOf(card)->addStretch();
    return card;
}

void OverviewPage::followProject() {
    const Project project = project_.current();
    const std::string path = project_.path();
    setReport(path.empty() ? project_.name() : toQt(fileStem(path)), {},
              [project, path](const Job& job) { return migrationDocument(assessMigration(project, path, job), job); });
    setStamp(project_.isSample() ? msg("Sample: not from an NPU") : Message());
    followCommand();
    refresh();
}

void OverviewPage::showEvent(QShowEvent* /*event*/) {
    // A script may have been edited in the meantime.
    project_.crossChecker().checkAgain();
    refresh();
    orderFocus();
}

void OverviewPage::refresh() {
    if (!isVisible()) {
        return;
    }
    name_->setText(project_.name());
    const std::string& path = project_.path();
    const bool isModified = window()->isWindowModified();
    place_->setText(path.empty() ? (isModified ? say("Not saved yet") : QString())
                    : isModified ? say("{} (unsaved changes)", path)
                                 : toQt(path));

    std::map<WorkStep, StepState> states;
    for (StepRow* row : rows_) {
        const StepState& state = states[row->step()] = project_.stateOf(row->step());
        row->showState(state, project_.acceptanceOf(row->step()));
    }
    const CrossChecks& checks = project_.crossChecker().checks();
    const Message settings =
        joinMessages({checks.chosenMode.empty() ? Message() : msg("Chosen mode: {}.", checks.chosenMode),
                      checks.tested.empty() ? Message() : describeSettings(checks.ported, checks.tested)});
    settings_->setText(toQt(settings));
    settings_->setVisible(!settings.empty());
    const Outlook outlook = outlookOf(states, project_.accepted());
    const bool isNeutral = outlook.tone <= Tone::Info;
    stepToOpen_ = outlook.step;
    setRole(outlook_, isNeutral ? "info" : std::string(iconNameOf(outlook.tone)).c_str());
    outlookIcon_->setIcon(isNeutral ? icon("checklist", Tone::Info) : icon(iconNameOf(outlook.tone), outlook.tone));
    outlookTitle_->setText(toQt(outlook.title));
    nextStep_->setText(say("Next: {}", outlook.nextStep));
    goOn_->setText(stepToOpen_ ? say("Go to {}", project_.steps().at(*stepToOpen_)->info().title.toStdString())
                               : exportAction()->iconText());
    goOn_->setIconText(goOn_->text());
}

void OverviewPage::orderFocus() {
    std::vector<QWidget*> buttons;
    collectButtons(this, layout(), buttons);
    for (std::size_t index = 1; index < buttons.size(); ++index) {
        setTabOrder(buttons[index - 1], buttons[index]);
    }
}

void OverviewPage::goOn() {
    if (stepToOpen_) {
        Q_EMIT stepChosen(*stepToOpen_);
    } else {
        exportAction()->trigger();
    }
}

void OverviewPage::editDetails() {
    if (const std::optional<ReportDetails> details = askForDetails(this, project_.details())) {
        project_.setDetails(*details);
    }
}

void OverviewPage::editAcceptance(WorkStep step) {
    const LazyPage* page = project_.steps().at(step);
    std::string name = project_.details().author;
    for (const auto& [other, acceptance] : project_.accepted()) {
        name = acceptance.by.empty() ? name : acceptance.by;
    }
    AcceptanceDialog dialog(page->info().title, project_.stateOf(step), project_.acceptanceOf(step), name, this);
    if (dialog.exec() == QDialog::Accepted) {
        project_.setAcceptance(step, dialog.acceptance());
    }
}

void OverviewPage::reload() {
    project_.recheckInputs();
}

std::vector<QAction*> OverviewPage::commands() const {
    return {goOn_, details_};
}

std::string OverviewPage::command() const {
    const std::string& path = project_.path();
    if (path.empty()) {
        return project_.isSample() && !project_.isModified()
                   ? commandLine(ReportCommand{.isSample = true, .pdf = "sample.pdf"})
                   : "";
    }
    return commandLine(ReportCommand{.project = path, .pdf = parentFolder(path) + "/" + fileStem(path) + ".pdf"});
}

void OverviewPage::showNote(const QString& note) {
    jobBar()->showNote(note);
}

void OverviewPage::clearMessages() {
    clearError();
    showNote({});
}

}  // namespace npuwb::ui
