#include "ui/window/menu_bar.h"

#include <QActionGroup>
#include <QMessageBox>
#include <QSettings>

#include "core/base/strings.h"
#include "core/base/version.h"
#include "ui/page/step_history.h"
#include "ui/project/commands.h"
#include "ui/project/session.h"
#include "ui/theme/elision.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/job_runner.h"
#include "ui/window/host_selector.h"
#include "ui/window/languages.h"

namespace npuwb::ui {

MenuBar::MenuBar(const WindowParts& parts, PageStack& stack, QWidget* parent)
    : QMenuBar(parent), parts_(parts), stack_(stack) {
    createFileMenu();
    addMenu(parts.hostSelector->hostMenu());
    pageMenu_ = addMenu(QString());
    createViewMenu();
    addMenu(say("&Help"))->addAction(makeAction(this, "about", say("About"), [this] {
        QMessageBox::about(window(), say("About"),
                           say("NPU Workbench {}\n\nMove TensorFlow code to Ascend NPUs, and check the result.\nFree "
                               "software under the GNU GPL, version 3.",
                               productVersion()));
    }));
    connect(&stack, &PageStack::selected, this, &MenuBar::fillPageMenu);
    connect(&stack, &PageStack::commandsChanged, this, &MenuBar::fillPageMenu);
}

void MenuBar::createFileMenu() {
    QMenu* menu = addMenu(say("&File"));
    menu->addActions(
        {parts_.commands.newAction(), parts_.actions.open, parts_.actions.openFolder, parts_.actions.loadSample});
    QMenu* recent = menu->addMenu(say("Recent"));
    connect(recent, &QMenu::aboutToShow, this, [this, recent] { fillRecentMenu(recent); });
    QMenu* encodings = menu->addMenu(say("Text encoding"));
    encodings->setObjectName("encodings");
    connect(encodings, &QMenu::aboutToShow, this, [this, encodings] { fillEncodingMenu(encodings); });
    menu->addSeparator();
    menu->addActions({parts_.commands.saveAction(), parts_.commands.saveAsAction()});
    menu->addSeparator();
    const auto exportCurrent = [this] {
        QAction* own = stack_.currentPage()->exportAction();
        own->isEnabled() ? own->trigger() : stack_.exportReport();
    };
    menu->addActions({makeAction(this, "exportCurrent", say("Export PDF…"), exportCurrent, QKeySequence("Ctrl+E")),
                      makeAction(
                          this, "exportFullReport", say("Export report…"), [this] { stack_.exportReport(); },
                          QKeySequence("Ctrl+Shift+E"))});
    menu->addSeparator();
    QAction* reload = makeAction(this, "reload", say("Reload"), [this] { stack_.currentPage()->reload(); });
    reload->setShortcuts({QKeySequence("F5"), QKeySequence("Ctrl+Return")});
    const auto cancelCurrent = [this] { stack_.currentPage()->cancel(); };
    menu->addActions({reload, makeAction(this, "cancel", say("Cancel"), cancelCurrent, QKeySequence::Cancel)});
    menu->addSeparator();
    menu->addAction(makeAction(
        this, "quit", say("Quit"), [this] { window()->close(); }, QKeySequence("Ctrl+Q")));
}

void MenuBar::createViewMenu() {
    QMenu* menu = addMenu(say("&View"));
    for (int number = 1; LazyPage * page : stack_.places()) {
        QAction* action = makeAction(
            this, "showPage", page->info().title,
            [this, page] {
                stack_.select(page->page());
                if (page->page().focusProxy() != nullptr) {
                    page->page().setFocus();
                }
            },
            QKeySequence("Ctrl+" + QString::number(number++ % 10)));
        action->setVisible(page->isListed());
        connect(page, &LazyPage::stateChanged, action, [action, page] { action->setVisible(page->isListed()); });
        menu->addAction(action);
    }
    menu->addSeparator();
    auto* themes = new QActionGroup(this);
    for (const auto& [name, text] :
         {std::pair("system", say("System theme")), {"light", say("Light theme")}, {"dark", say("Dark theme")}}) {
        QAction* action = themes->addAction(makeAction(this, name, text, [this, theme = QString(name)] {
            parts_.settings.setValue("theme", theme);
            applyTheme(theme);
        }));
        action->setCheckable(true);
        action->setChecked(parts_.settings.value("theme", "system") == name);
        menu->addAction(action);
    }
    menu->addSeparator();
    createLanguageMenu(menu->addMenu(say("Language")));
}

void MenuBar::createLanguageMenu(QMenu* menu) {
    auto* group = new QActionGroup(this);
    // Each language is named in that language, for users who cannot read the current one.
    for (const auto& [code, text] :
         {std::pair("system", say("System language")), {"en", "English"}, {"zh_CN", "简体中文"}}) {
        QAction* action =
            group->addAction(makeAction(this, "", text, [this, chosen = QString(code)] { chooseLanguage(chosen); }));
        action->setObjectName(QString("language_") + code);
        action->setCheckable(true);
        action->setChecked(parts_.settings.value(languageSetting, "system") == code);
        menu->addAction(action);
    }
}

void MenuBar::fillEncodingMenu(QMenu* menu) {
    menu->clear();
    std::vector<std::string> names = {"", "GBK", "GB18030", "BIG5", "LATIN1", "UTF-16LE", "UTF-16BE"};
    // A project may name an encoding that is not in the list.
    if (!isAmong(JobRunner::encoding(), names)) {
        names.push_back(JobRunner::encoding());
    }
    for (const std::string& name : names) {
        QAction* action = menu->addAction(name.empty() ? "UTF-8" : toQt(name), this,
                                          [this, name] { parts_.project.setEncoding(name); });
        action->setCheckable(true);
        action->setChecked(name == JobRunner::encoding());
    }
}

void MenuBar::chooseLanguage(const QString& code) {
    parts_.settings.setValue(languageSetting, code);
    const Language language = preferredLanguage(parts_.settings);
    if (language == currentLanguage()) {
        return;
    }
    if (std::ranges::any_of(stack_.pages(), [](const Page* page) { return page->isBusy() || page->hasActiveRun(); })) {
        QMessageBox::information(window(), say("Language"),
                                 say("A job or a run is still running, so the language changes at the next start. To "
                                     "change it sooner, choose it again after they have ended."));
        return;
    }
    applyLanguage(language);
    Q_EMIT languageChanged();
}

void MenuBar::fillRecentMenu(QMenu* menu) {
    menu->clear();
    for (const bool areProjects : {true, false}) {
        for (const RecentEntry& entry : parts_.recent.entries()) {
            if (entry.isProject() == areProjects) {
                menu->addAction(buttonTextOf(elided(fontMetrics(), entry.title, Qt::ElideMiddle, 600)), this,
                                [this, entry] { stack_.reopen(entry); })
                    ->setEnabled(entry.isAvailable());
            }
        }
        menu->addSeparator();
    }
    menu->addAction(say("Clear"), &parts_.recent, &RecentList::clear)->setEnabled(!parts_.recent.entries().empty());
}

void MenuBar::fillPageMenu() {
    const Page* page = stack_.currentPage();
    // A shortcut works only while its action is in a menu, so different pages can use the same keys.
    pageMenu_->clear();
    for (QAction* command : page->commands()) {
        command == nullptr ? void(pageMenu_->addSeparator()) : pageMenu_->addAction(command);
    }
    if (const StepHistory* history = stack_.historyOf(page)) {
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
