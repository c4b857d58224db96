// The commands of PortPage: each asks the user if it must, then starts a job.

#include <QAction>
#include <QStackedWidget>

#include "core/io/sample_paths.h"
#include "core/porting/output/apply.h"
#include "core/porting/output/entries.h"
#include "ui/port/compare_pane.h"
#include "ui/port/port_page.h"
#include "ui/port/review_pane.h"
#include "ui/theme/text.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/error_host.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/job_bar.h"
#include "ui/widgets/question.h"

namespace npuwb::ui {

void PortPage::createActions() {
    const auto chooseProject = [this] {
        if (const auto folder = askForFolder(this, say("Open project"))) {
            openProject(*folder);
        }
    };
    const auto editOptions = [this] {
        // An analysis may end while the dialog is open.
        const PortPointer result = session_.result();
        if (const auto request = askForPortOptions(this, *result)) {
            analyse(*request);
        }
    };
    const auto closeComparison = [this] {
        comparer_->abandon();
        comparison_.reset();
        refresh();
    };
    actions_ = {
        .project = decorated(makeAction(this, "openProject", say("Open project…"), chooseProject), "folder"),
        .options = decorated(makeAction(this, "portOptions", say("Options…"), editOptions), "options",
                             say("Entry scripts, rules and the API support workbook")),
        .apply = decorated(makeAction(this, "applyPort", say("Apply…"), [this] { apply(); }), "check",
                           say("Write the ported project to a new folder")),
        .patch = decorated(makeAction(this, "exportPatch", say("Export patch…"), [this] { exportPatch(); }), "report",
                           say("Save the changes for git apply")),
        .analyseAgain = makeAction(this, "analyseAgain", say("Analyse again"), [this] { analyse(session_.request()); }),
        .compare = decorated(
            makeAction(this, "compareSources", say("Compare two files or folders…"), [this] { chooseComparison(); }),
            "compare"),
        .swap = decorated(makeAction(this, "swapSides", say("Swap"),
                                     [this] {
                                         compare({comparison_->after, comparison_->before});
                                     }),
                          "swap"),
        .closeComparison =
            decorated(makeAction(this, "closeComparison", say("Close comparison"), closeComparison), "close"),
    };
}

std::vector<QAction*> PortPage::commands() const {
    std::vector<QAction*> all = {actions_.project, actions_.compare};
    const auto add = [&all](const std::vector<QAction*>& group) {
        all.push_back(nullptr);
        all.insert(all.end(), group.begin(), group.end());
    };
    if (comparison_) {
        add(comparePane_->commands());
        add({actions_.swap, copyCommandAction(), actions_.closeComparison});
    } else if (session_.result()) {
        all.push_back(actions_.options);
        if (views_->currentWidget() == review_) {
            add(review_->commands());
        }
        add({actions_.apply, actions_.patch, copyCommandAction()});
    }
    return all;
}

void PortPage::apply() {
    const PortPointer result = session_.result();
    if (!isUnpackedSample(result->request.input)) {
        setDialogFolder(parentFolder(result->request.input));
    }
    const auto parent = askForFolder(this, say("Choose where the ported project's new folder goes"));
    if (!parent) {
        return;
    }
    const PortDestination destination{*parent, *parent};
    try {
        requireOutsideProject(result->request.input, destination);
    } catch (const Error& error) {
        return showError(error);
    }
    write(destination);
}

void PortPage::write(const PortDestination& destination) {
    clearError();
    writer_->start([this, result = session_.result(), decisions = session_.decisions(), destination](
                       const Job& job, const JobRunner::Deliver& deliver) {
        try {
            deliver([this, written = writePort(*result, decisions, destination, job)] {
                writtenTree_ = written.tree;
                jobBar()->showNote(toQt(joinMessages({msg("Wrote {}", written.tree), describeLinks(written)}, ". ")),
                                   toQt(written.tree));
                Q_EMIT stateChanged();
                Q_EMIT workChanged();
            });
        } catch (const Error& error) {
            if (!error.choice()) {
                throw;
            }
            deliver([this, error, destination] { askAboutLargeData(error, destination); });
        }
    });
}

void PortPage::askAboutLargeData(const Error& error, PortDestination destination) {
    const std::vector<std::string>& parts = error.choice()->values;
    const std::string_view answer = askQuestion(
        this, say("The project is large"),
        toQt(joinMessages({error.message(), msg("Sharing links the ported tree to the original of {}, so what a script "
                                                "writes there changes the original.",
                                                listOf(parts))},
                          "\n\n")),
        {{"copyData", say("Copy all")},
         {"shareData", say("Share data")},
         {"omitData", say("Leave out")},
         {"noPort", say("Cancel")}},
        "noPort");
    FileChoices& files = destination.files;
    if (answer == "copyData") {
        files.copied = {"."};
    } else if (answer != "noPort") {
        std::ranges::copy(parts, std::back_inserter(answer == "shareData" ? files.shared : files.omitted));
    } else {
        return;
    }
    write(destination);
}

void PortPage::exportPatch() {
    const auto file = askForOutput(this, say("Export patch"), "npu-port", {"Patch (*.patch)"});
    if (file) {
        saveOrReport(this, file->path(), [&] { savePortPatch(*session_.result(), session_.decisions(), *file); });
    }
}

void PortPage::chooseComparison() {
    const PathPair suggested = comparison_ ? PathPair{comparison_->before, comparison_->after}
                                           : PathPair{session_.request().input, writtenTree_};
    if (const auto paths = askWhatToCompare(this, suggested)) {
        compare(*paths);
    }
}

}  // namespace npuwb::ui
