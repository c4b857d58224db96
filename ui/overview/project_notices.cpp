#include "ui/overview/project_notices.h"

#include <QDateTime>
#include <QPushButton>

#include "core/io/files.h"
#include "ui/page/layouts.h"
#include "ui/project/commands.h"
#include "ui/project/session.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/file_dialogs.h"

namespace npuwb::ui {
namespace {

/// Lets long words wrap. A label would cut them, and the user must see the whole command that would run.
QString wrappable(const QString& text) {
    constexpr qsizetype longestWord = 40;
    QString broken;
    for (qsizetype sinceBreak = 0; const QChar letter : text) {
        sinceBreak = letter.isSpace() ? 0 : sinceBreak + 1;
        if (sinceBreak > longestWord && !letter.isLowSurrogate()) {
            broken += QChar(0x200B);
            sinceBreak = 0;
        }
        broken += letter;
    }
    return broken;
}

}  // namespace

ProjectNotices::ProjectNotices(ProjectSession& project, ProjectCommands& commands)
    : project_(project), commands_(commands), cards_(new QVBoxLayout(this)) {
    cards_->setContentsMargins(0, 0, 0, 0);
    cards_->setSpacing(8);
    connect(&project_, &ProjectSession::noticesChanged, this, &ProjectNotices::rebuild);
    hide();
}

void ProjectNotices::rebuild() {
    clearLayout(cards_);
    if (project_.isFileChanged()) {
        addChangedFile();
    }
    if (!project_.recovery().abandoned().empty()) {
        addAbandonedWork();
    }
    if (!project_.inputProblems().empty()) {
        addInputProblems();
    }
    if (project_.foreignHost()) {
        addForeignHost();
    }
    for (int index = 0; index < cards_->count(); ++index) {
        cards_->itemAt(index)->widget()->show();
    }
    setVisible(cards_->count() > 0);
    Q_EMIT rebuilt();
}

QBoxLayout* ProjectNotices::addCard(const char* iconName, const QString& title,
                                    const std::vector<QPushButton*>& buttons) {
    QLabel* heading = makeProse(title);
    heading->setFont(scaledFont(1, QFont::DemiBold));
    QBoxLayout* text = columnOf({heading}, 3);
    auto* card = new QFrame;
    setRole(card, "notice");
    auto* row = new QHBoxLayout(card);
    row->setContentsMargins(12, 8, 10, 8);
    row->addWidget(new IconLabel(icon(iconName, Tone::Warning)), 0, Qt::AlignTop);
    row->addSpacing(2);
    row->addLayout(text, 1);
    for (QPushButton* button : buttons) {
        row->addWidget(button);
    }
    cards_->addWidget(card);
    return text;
}

QPushButton* ProjectNotices::makeChoice(const char* name, const QString& text, const std::function<void()>& choose) {
    auto* button = new QPushButton(text);
    button->setObjectName(name);
    connect(button, &QPushButton::clicked, this, [this, choose] {
        try {
            choose();
        } catch (const std::exception&) {
            Q_EMIT failed(Error::current());
        }
    });
    return button;
}

void ProjectNotices::addChangedFile() {
    QBoxLayout* text = addCard("warning", say("The project file has changed"),
                               {makeChoice("reloadProject", say("Reload"), [this] { commands_.reload(); }),
                                makeChoice("overwriteProject", say("Overwrite"), [this] { commands_.overwrite(); })});
    text->addWidget(
        makeProse(say("Another program has saved {} since this window read it. Reload discards the changes made in "
                      "this window. Overwrite discards the other program's changes.",
                      project_.path())));
}

void ProjectNotices::addAbandonedWork() {
    const AbandonedWork& work = project_.recovery().abandoned().front();
    const std::string time = QDateTime::fromSecsSinceEpoch(std::chrono::system_clock::to_time_t(work.keptAt))
                                 .toString("yyyy-MM-dd HH:mm")
                                 .toStdString();
    QPushButton* recover = makeChoice("recover", say("Recover"), [this] { commands_.recover(); });
    setRole(recover, "primary");
    QBoxLayout* text = addCard(
        "history", say("A window ended with unsaved work"),
        {recover, makeChoice("discardAbandoned", say("Discard"), [this] { project_.recovery().dropAbandoned(); })});
    const std::size_t older = project_.recovery().abandoned().size() - 1;
    text->addWidget(makeProse(toQt(joinMessages(
        {work.projectPath.empty() ? msg("The work is from {}, and was never saved.", time)
                                  : msg("The work is from {}, and contains changes to {}.", time, work.projectPath),
         older == 0 ? Message()
                    : plural(older, "There is also {} older copy.", "There are also {} older copies.", older)}))));
}

void ProjectNotices::addInputProblems() {
    const std::size_t count = project_.inputProblems().size();
    QBoxLayout* text = addCard(
        "warning",
        toQt(plural(count, "{} input is missing or has changed", "{} inputs are missing or have changed", count)), {});
    for (const InputProblem& problem : project_.inputProblems()) {
        auto* row = new QHBoxLayout;
        row->setSpacing(6);
        row->addWidget(makeProse(toQt(describe(problem))), 1);
        if (problem.fault == InputFault::Changed) {
            row->addWidget(makeChoice("useAsItIs", say("Use as it is now"),
                                      [this, path = problem.path] { project_.useAsItIs(path); }));
        }
        row->addWidget(makeChoice("relink", say("Relink…"), [this, problem] { relink(problem); }));
        text->addLayout(row);
    }
}

void ProjectNotices::relink(const InputProblem& problem) {
    const QString title = say("Find {}", fileName(problem.path));
    if (const auto path = problem.isFolder ? askForFolder(window(), title) : askForFile(window(), title)) {
        project_.relink(problem.path, *path);
    }
}

void ProjectNotices::addForeignHost() {
    QBoxLayout* text =
        addCard("server", say("The project names a host that is not in your list"),
                {makeChoice("useProjectHost", say("Use this host"), [this] { project_.useForeignHost(); }),
                 makeChoice("keepOwnHost", say("Use mine instead"), [this] { project_.dropForeignHost(); })});
    text->addWidget(
        makeProse(say("These settings become part of shell commands, so use them only if you trust the project file. "
                      "Until you choose to use them, the host in the side bar is used.")));
    QLabel* flags = makeProse(wrappable(toQt(argumentsOf(*project_.foreignHost())).trimmed()));
    flags->setFont(codeFont());
    text->addWidget(flags);
}

}  // namespace npuwb::ui
