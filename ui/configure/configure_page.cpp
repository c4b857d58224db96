#include "ui/configure/configure_page.h"

#include "core/adapter/step.h"
#include "core/base/strings.h"
#include "ui/configure/option_session.h"
#include "ui/configure/options_tab.h"
#include "ui/configure/reference_tab.h"
#include "ui/theme/text.h"
#include "ui/widgets/job_bar.h"

namespace npuwb::ui {

ConfigurePage::ConfigurePage(QSettings& settings)
    : TabbedPage(stepPageInfo(WorkStep::Configure)),
      session_(new OptionSession(settings, nullptr)),
      options_(new OptionsTab(*session_)),
      reference_(new ReferenceTab) {
    addTab(options_, "options", say("Options"));
    addTab(reference_, "reference", say("API reference"));
    // Qt destroys children in the order in which they were added, and the tabs use the session until they are
    // destroyed.
    session_->setParent(this);
    connect(session_, &OptionSession::changed, this, &Page::stateChanged);
    connect(session_, &OptionSession::changed, this, &Page::workChanged);
    connect(options_, &OptionsTab::widgetsCreated, this, &Page::commandsChanged);
    connect(options_, &OptionsTab::applyWanted, this, [this] { Q_EMIT applyWanted(session_->settings()); });
    connect(options_, &OptionsTab::referenceWanted, this, &ConfigurePage::showReference);
    followTab();
    if (!session_->skippedKeys().empty()) {
        jobBar()->showNote(
            say("Saved settings that this version cannot read were left out: {}", join(session_->skippedKeys(), ", ")));
    }
}

StepState ConfigurePage::state() const {
    if (session_->hasUnreadableText()) {
        return {.summary = msg("An entry cannot be read"),
                .nextStep = msg("Fix this first: {}", session_->code().problems.front().message)};
    }
    return configureState(session_->settings(), session_->dialect()).value_or(notStarted(WorkStep::Configure));
}

void ConfigurePage::showReference(const std::string& name) {
    select(reference_);
    reference_->showEntry(name);
}

PageTab* ConfigurePage::mainTab() const {
    return options_;
}

}  // namespace npuwb::ui
