// What CasesTab keeps in a project, and its npuwb commands.

#include <fmt/ranges.h>

#include <QTabBar>

#include <utility>

#include "core/base/strings.h"
#include "core/project/sample_project.h"
#include "ui/fusion/cases_form.h"
#include "ui/fusion/cases_tab.h"
#include "ui/fusion/flags_editor.h"
#include "ui/page/host_list.h"

namespace npuwb::ui {

void CasesTab::followEntries() {
    try {
        const FusionRunRequest entries = withStoredPaths(form_->entries(flags_->text()));
        if (std::exchange(entries_, entries) != entries) {
            savedForm_ = entries == defaultEntries_ ? std::nullopt : std::optional(entries);
            Q_EMIT workChanged();
        }
    } catch (const Error&) {
        // An entry is half typed, so the project keeps the last that could be read.
        entries_.reset();
    }
    Q_EMIT changed();
}

void CasesTab::keepRun() {
    runFolder_ = session().runAsOfNow().folder;
    folders_.reset();
    Q_EMIT workChanged();
}

void CasesTab::storeIn(Project& project) const {
    project.fusion.run = runFolder_;
    project.fusion.folders = folders_;
    project.fusion.form = savedForm_;
}

void CasesTab::restoreFrom(const Project& project) {
    const FusionInputs& inputs = project.fusion;
    RunTab::restoreFrom(project);
    std::optional<Error> failure;
    fill({});
    try {
        if (inputs.form) {
            fill(*inputs.form);
        }
    } catch (const Error& error) {
        failure = error;
    }
    try {
        if (!inputs.run.empty()) {
            openRun(inputs.run);
        } else if (inputs.folders) {
            openFolders(*inputs.folders);
        }
    } catch (const Error& error) {
        failure = error;
    }
    runFolder_ = inputs.run;
    folders_ = inputs.folders;
    savedForm_ = inputs.form;
    if (failure) {
        Q_EMIT reader_->failed(*failure);
    }
}

void CasesTab::loadSample() {
    try {
        if (const std::optional<FusionFolders> folders = sampleProject().fusion.folders;
            folders && !session().isActive()) {
            openFolders(*folders);
        }
    } catch (const Error& error) {
        Q_EMIT reader_->failed(error);
    }
}

std::string CasesTab::command() const {
    if (viewBar_->currentIndex() != SetUpView && folderReport_ && folders_) {
        return commandLine(*folders_);
    }
    if (viewBar_->currentIndex() != SetUpView && session().run()) {
        return RunTab::command();
    }
    try {
        return plan().command + argumentsOf(hosts_.chosen());
    } catch (const std::exception&) {
        // Run says what is wrong with the form.
        return {};
    }
}

void CasesTab::copyCasesCommand() {
    FusionCaseOptions cases = form_->tickedCases();
    if (cases.ids.size() == fusionCases().size()) {
        cases.ids.clear();
    }
    Q_EMIT copyWanted(commandLine(FusionCasesCommand{"fusion-cases", cases}));
}

void CasesTab::copyFlagsCommand() {
    Q_EMIT copyWanted(
        commandLine(FusionFlagsCommand{flags_->text(), flags_->chip(), {.device = form_->runOptions().device}}));
}

}  // namespace npuwb::ui
