#include "ui/project/commands.h"

#include <QAction>

#include <utility>

#include "core/io/files.h"
#include "core/project/project_file.h"
#include "core/project/project_lock.h"
#include "ui/page/recent_list.h"
#include "ui/project/session.h"
#include "ui/theme/text.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/question.h"

namespace npuwb::ui {

ProjectCommands::ProjectCommands(ProjectSession& session, RecentList& recent, QWidget* window)
    : QObject(window),
      session_(session),
      recent_(recent),
      window_(window),
      new_(makeAction(
          window, "newProject", say("New project"), [this] { startNew(); }, QKeySequence("Ctrl+N"))),
      save_(makeAction(
          window, "saveProject", say("Save project"), [this] { save(false); }, QKeySequence("Ctrl+S"))),
      saveAs_(makeAction(
          window, "saveProjectAs", say("Save project as…"), [this] { save(true); }, QKeySequence("Ctrl+Shift+S"))) {
    connect(&session_, &ProjectSession::saveEnded, this, &ProjectCommands::finishSave);
    connect(&session_, &ProjectSession::saveBlocked, this, &ProjectCommands::settleConflict);
}

bool ProjectCommands::mayLeave(std::function<void()> retry) {
    if (!session_.isSaving()) {
        if (!session_.isModified()) {
            return true;
        }
        const std::string_view answer = askQuestion(
            window_, say("Unsaved changes"), say("Save the changes to “{}”?", session_.name().toStdString()),
            {{"saveChanges", say("Save")}, {"discardChanges", say("Discard")}, {"keepWorking", say("Cancel")}},
            "saveChanges");
        if (answer != "saveChanges" || !save(false)) {
            return answer == "discardChanges";
        }
    }
    afterSave_ = std::move(retry);
    Q_EMIT overviewWanted();
    return false;
}

void ProjectCommands::startNew() {
    if (mayLeave([this] { startNew(); })) {
        session_.startNew();
        Q_EMIT overviewWanted();
    }
}

void ProjectCommands::open(const std::string& path, const std::function<void()>& then) {
    try {
        // Read first, so that the user is not asked about unsaved work for a file that cannot be opened.
        const OpenedWork work = readWork(path);
        if (!mayLeave([this, path, then] { open(path, then); })) {
            return;
        }
        session_.take(work);
    } catch (const std::exception&) {
        Q_EMIT failed(Error::current());
        return;
    }
    addToRecent();
    Q_EMIT overviewWanted();
    if (then) {
        then();
    }
}

void ProjectCommands::loadSample() {
    if (session_.holdsNoWork()) {
        Q_EMIT sampleWanted();
        return;
    }
    const std::string_view answer = askQuestion(window_, say("Load sample"),
                                                say("This window contains your own work. The built-in sample's data is "
                                                    "made up, and would become part of your project and its report."),
                                                {{"sampleAlone", say("Open as a new project")},
                                                 {"sampleBeside", say("Add to the empty steps")},
                                                 {"noSample", say("Cancel")}},
                                                "sampleAlone");
    if (answer == "sampleAlone") {
        openSampleAlone();
    } else if (answer == "sampleBeside") {
        Q_EMIT sampleWanted();
    }
}

void ProjectCommands::openSampleAlone() {
    if (mayLeave([this] { openSampleAlone(); })) {
        session_.startNew();
        Q_EMIT sampleWanted();
    }
}

void ProjectCommands::reload() {
    try {
        session_.take(readWork(session_.path()));
    } catch (const std::exception&) {
        Q_EMIT failed(Error::current());
    }
}

void ProjectCommands::overwrite() {
    session_.save(session_.path(), projectFileDigest(session_.path()));
}

void ProjectCommands::settleConflict() {
    // The user agrees to overwrite the file as it is now, but not a change that comes later.
    const std::string seen = projectFileDigest(session_.path());
    const std::string_view answer =
        askQuestion(window_, say("The project file has changed"),
                    say("Another program has saved {} since this window read it. Reload discards the changes made in "
                        "this window. Overwrite discards the other program's changes.",
                        session_.path()),
                    {{"reloadProject", say("Reload")},
                     {"overwriteProject", say("Overwrite")},
                     {"saveElsewhere", say("Save as…")},
                     {"keepWorking", say("Cancel")}},
                    "keepWorking");
    if (answer == "overwriteProject") {
        return session_.save(session_.path(), seen);
    }
    if (answer == "saveElsewhere" && save(true)) {
        return;
    }
    afterSave_ = {};
    if (answer == "reloadProject") {
        reload();
    }
}

void ProjectCommands::recover() {
    if (mayLeave([this] { recover(); })) {
        session_.recoverAbandoned();
    }
}

bool ProjectCommands::save(bool asksWhere) {
    std::optional<std::string> path = session_.path();
    if (asksWhere || path->empty()) {
        const QString name = path->empty() ? session_.name() : toQt(fileStem(*path));
        path =
            askWhereToSave(window_, say("Save project"), name, {say("Project") + " (*" + toQt(projectExtension) + ")"});
    }
    if (path) {
        session_.save(*path);
    }
    return path.has_value();
}

void ProjectCommands::finishSave(bool isSaved) {
    const std::function<void()> next = std::exchange(afterSave_, {});
    if (!isSaved) {
        return;
    }
    addToRecent();
    Q_EMIT saved(session_.path());
    if (next) {
        next();
    }
}

void ProjectCommands::addToRecent() {
    setDialogFolder(parentFolder(session_.path()));
    recent_.add(
        {.page = RecentEntry::projectPage, .title = toQt(fileName(session_.path())), .paths = {session_.path()}});
}

}  // namespace npuwb::ui
