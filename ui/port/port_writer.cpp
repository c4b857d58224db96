#include "ui/port/port_writer.h"

#include <QAction>

#include "core/io/files.h"
#include "core/io/sample_paths.h"
#include "ui/theme/text.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/error_host.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/question.h"

namespace npuwb::ui {

PortWriter::PortWriter(const PortSession& session, JobRunner* runner, Page& page)
    : session_(session),
      runner_(runner),
      page_(page),
      apply_(decorated(makeAction(&page, "applyPort", say("Apply…"), [this] { apply(); }), "check",
                       say("Write the ported code to a new folder"))),
      patch_(decorated(makeAction(&page, "exportPatch", say("Export patch…"), [this] { exportPatch(); }), "report",
                       say("Save the changes for git apply"))) {
    connect(runner_, &JobRunner::failed, this, &PortWriter::failed);
    connect(runner_, &JobRunner::busyChanged, this, [this] { apply_->setEnabled(!runner_->isBusy()); });
}

void PortWriter::apply() {
    const PortPointer result = session_.result();
    if (!isUnpackedSample(result->request.input)) {
        setDialogFolder(parentFolder(result->request.input));
    }
    const auto parent = askForFolder(&page_, say("Choose where to create the ported folder"));
    if (!parent) {
        return;
    }
    const PortDestination destination{*parent, *parent};
    try {
        requireOutsideProject(result->request.input, destination);
    } catch (const Error& error) {
        return page_.showError(error);
    }
    write(destination);
}

void PortWriter::write(const PortDestination& destination) {
    Q_EMIT started();
    runner_->start([this, result = session_.result(), decisions = session_.decisions(), destination](
                       const Job& job, const JobRunner::Deliver& deliver) {
        try {
            const WrittenPort port = writePort(*result, decisions, destination, job);
            // The ported folder has been written, so a cancel must not stop this analysis.
            const Written done{analysePortedTree(*result, port.tree, {.encoding = job.encoding}),
                               hashOfPort(*result, decisions),
                               toQt(joinMessages({msg("Wrote {}", port.tree), describeLinks(port)}, ". "))};
            deliver([this, done] { Q_EMIT written(done); });
        } catch (const Error& error) {
            if (!error.choice()) {
                throw;
            }
            deliver([this, error, destination] { askAboutLargeData(error, destination); });
        }
    });
}

void PortWriter::askAboutLargeData(const Error& error, PortDestination destination) {
    const std::vector<std::string>& parts = error.choice()->values;
    const std::string_view answer = askQuestion(
        &page_, say("The source folder is large"),
        toQt(joinMessages({error.message(), msg("If you share the data, the ported folder links to the original of {}. "
                                                "A script that writes there changes the original.",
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

void PortWriter::exportPatch() {
    const auto file = askForOutput(&page_, say("Export patch"), "npu-port", {"Patch (*.patch)"});
    if (file && session_.result()) {
        saveOrReport(&page_, file->path(), [&] { savePortPatch(*session_.result(), session_.decisions(), *file); });
    }
}

}  // namespace npuwb::ui
