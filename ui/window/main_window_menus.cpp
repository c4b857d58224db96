#include <QActionGroup>
#include <QMenuBar>
#include <QMessageBox>
#include <QSettings>

#include "core/base/strings.h"
#include "core/base/version.h"
#include "ui/overview/overview_page.h"
#include "ui/page/step_history.h"
#include "ui/project/commands.h"
#include "ui/project/session.h"
#include "ui/runs/run_session.h"
#include "ui/runs/runs_page.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/window/host_selector.h"
#include "ui/window/languages.h"
#include "ui/window/main_window.h"

namespace npuwb::ui {

void MainWindow::createShellActions() {
    actions_.open = decorated(makeAction(
                                  this, "open", say("Open files…"),
                                  [this] { openPaths(askForFiles(this, say("Open files"))); }, QKeySequence::Open),
                              "report");
    const auto openFolder = [this] {
        if (const auto folder = askForFolder(this, say("Open folder"))) {
            openPaths({*folder});
        }
    };
    actions_.openFolder = decorated(
        makeAction(this, "openFolder", say("Open folder…"), openFolder, QKeySequence("Ctrl+Shift+O")), "folder");
    actions_.loadSample =
        decorated(makeAction(this, "loadSample", say("Load sample"), [this] { projectCommands_->loadSample(); }),
                  "sample", say("A small migration that fills every page. None of it is from an NPU."));
}

void MainWindow::createMenus() {
    createFileMenu();
    menuBar()->addMenu(hostSelector_->hostMenu());
    pageMenu_ = menuBar()->addMenu(QString());
    createViewMenu();
    menuBar()->addMenu(say("&Help"))->addAction(makeAction(this, "about", say("About"), [this] {
        QMessageBox::about(this, say("About"),
                           say("NPU Workbench {}\n\nMove TensorFlow code to Ascend NPUs, and check the result.\nFree "
                               "software under the GNU GPL, version 3.",
                               productVersion()));
    }));
    for (const Page* page : pages_) {
        page->copyCommandAction()->setShortcut(QKeySequence("Ctrl+Alt+C"));
    }
}

void MainWindow::createFileMenu() {
    QMenu* menu = menuBar()->addMenu(say("&File"));
    menu->addActions({projectCommands_->newAction(), actions_.open, actions_.openFolder, actions_.loadSample});
    QMenu* recent = menu->addMenu(say("Recent"));
    connect(recent, &QMenu::aboutToShow, this, [this, recent] { fillRecentMenu(recent); });
    QMenu* encodings = menu->addMenu(say("Text encoding"));
    encodings->setObjectName("encodings");
    connect(encodings, &QMenu::aboutToShow, this, [this, encodings] { fillEncodingMenu(encodings); });
    menu->addSeparator();
    menu->addActions({projectCommands_->saveAction(), projectCommands_->saveAsAction()});
    menu->addSeparator();
    const auto exportCurrent = [this] {
        QAction* own = currentPage()->exportAction();
        own->isEnabled() ? own->trigger() : exportReport();
    };
    menu->addActions({makeAction(this, "exportCurrent", say("Export PDF…"), exportCurrent, QKeySequence("Ctrl+E")),
                      makeAction(
                          this, "exportFullReport", say("Export report…"), [this] { exportReport(); },
                          QKeySequence("Ctrl+Shift+E"))});
    menu->addSeparator();
    QAction* reload = makeAction(this, "reload", say("Reload"), [this] { currentPage()->reload(); });
    reload->setShortcuts({QKeySequence("F5"), QKeySequence("Ctrl+Return")});
    const auto cancelCurrent = [this] {
        currentPage() == runs_ && !runs_->isBusy() ? runs_->askToCancel() : currentPage()->cancelJobs();
    };
    menu->addActions({reload, makeAction(this, "cancel", say("Cancel"), cancelCurrent, QKeySequence::Cancel)});
    menu->addSeparator();
    menu->addAction(makeAction(
        this, "quit", say("Quit"), [this] { close(); }, QKeySequence("Ctrl+Q")));
}

void MainWindow::exportReport() {
    // Its progress and its Cancel button are there.
    select(overview_);
    overview_->exportAction()->trigger();
}

void MainWindow::createViewMenu() {
    QMenu* menu = menuBar()->addMenu(say("&View"));
    for (int number = 1; Page * page : pages_) {
        QAction* action = makeAction(
            this, "showPage", page->info().title,
            [this, page] {
                select(page);
                if (page->focusProxy() != nullptr) {
                    page->setFocus();
                }
            },
            QKeySequence("Ctrl+" + QString::number(number++ % 10)));
        action->setVisible(page->isListed());
        connect(page, &Page::stateChanged, action, [action, page] { action->setVisible(page->isListed()); });
        menu->addAction(action);
    }
    menu->addSeparator();
    auto* themes = new QActionGroup(this);
    for (const auto& [name, text] :
         {std::pair("system", say("System theme")), {"light", say("Light theme")}, {"dark", say("Dark theme")}}) {
        QAction* action = themes->addAction(makeAction(this, name, text, [this, theme = QString(name)] {
            settings_.setValue("theme", theme);
            applyTheme(theme);
        }));
        action->setCheckable(true);
        action->setChecked(settings_.value("theme", "system") == name);
        menu->addAction(action);
    }
    menu->addSeparator();
    createLanguageMenu(menu->addMenu(say("Language")));
}

void MainWindow::createLanguageMenu(QMenu* menu) {
    auto* group = new QActionGroup(this);
    // A language is named in itself, for those who cannot read the one that is shown.
    for (const auto& [code, text] :
         {std::pair("system", say("System language")), {"en", "English"}, {"zh_CN", "简体中文"}}) {
        QAction* action =
            group->addAction(makeAction(this, "", text, [this, chosen = QString(code)] { chooseLanguage(chosen); }));
        action->setObjectName(QString("language_") + code);
        action->setCheckable(true);
        action->setChecked(settings_.value(languageSetting, "system") == code);
        menu->addAction(action);
    }
}

void MainWindow::fillEncodingMenu(QMenu* menu) {
    menu->clear();
    std::vector<std::string> names = {"", "GBK", "GB18030", "BIG5", "LATIN1", "UTF-16LE", "UTF-16BE"};
    // A project may name any other.
    if (!isAmong(JobRunner::encoding(), names)) {
        names.push_back(JobRunner::encoding());
    }
    for (const std::string& name : names) {
        QAction* action =
            menu->addAction(name.empty() ? "UTF-8" : toQt(name), this, [this, name] { project_->setEncoding(name); });
        action->setCheckable(true);
        action->setChecked(name == JobRunner::encoding());
    }
}

void MainWindow::chooseLanguage(const QString& code) {
    settings_.setValue(languageSetting, code);
    const Language language = preferredLanguage(settings_);
    if (language == currentLanguage()) {
        return;
    }
    if (isBusy() || std::ranges::any_of(findChildren<RunSession*>(), &RunSession::isActive)) {
        QMessageBox::information(this, say("Language"),
                                 say("A job or a run is still going, so the language applies at the next start. To "
                                     "apply it sooner, choose it again once they have ended."));
        return;
    }
    applyLanguage(language);
    Q_EMIT successorWanted();
}

void MainWindow::fillRecentMenu(QMenu* menu) {
    menu->clear();
    for (const bool areProjects : {true, false}) {
        for (const RecentEntry& entry : recent_.entries()) {
            if (entry.isProject() == areProjects) {
                menu->addAction(buttonTextOf(fontMetrics().elidedText(entry.title, Qt::ElideMiddle, 600)), this,
                                [this, entry] { reopen(entry); })
                    ->setEnabled(entry.isAvailable());
            }
        }
        menu->addSeparator();
    }
    menu->addAction(say("Clear"), &recent_, &RecentList::clear)->setEnabled(!recent_.entries().empty());
}

void MainWindow::fillPageMenu() {
    const Page* page = currentPage();
    // A shortcut works only while its action is in a menu, so each page has its keys to itself.
    pageMenu_->clear();
    for (QAction* command : page->commands()) {
        command == nullptr ? void(pageMenu_->addSeparator()) : pageMenu_->addAction(command);
    }
    if (const auto* history = page->findChild<StepHistory*>({}, Qt::FindDirectChildrenOnly)) {
        pageMenu_->addSeparator();
        pageMenu_->addActions({history->undoAction(), history->redoAction()});
    }
    const bool hasCommands = !pageMenu_->isEmpty();
    // If the page has listed it too, it moves here.
    pageMenu_->addSeparator();
    pageMenu_->addAction(page->copyCommandAction());
    pageMenu_->setTitle(page->info().title);
    pageMenu_->menuAction()->setVisible(hasCommands);
}

}  // namespace npuwb::ui
