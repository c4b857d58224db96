#include "ui/window/main_window.h"

#include <QDropEvent>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QTabBar>

#include "core/base/strings.h"
#include "core/io/files.h"
#include "core/project/project_file.h"
#include "ui/page/layouts.h"
#include "ui/project/commands.h"
#include "ui/project/session.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/theme/window_words.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/window/host_selector.h"
#include "ui/window/menu_bar.h"
#include "ui/window/shortcut_guard.h"
#include "ui/window/side_bar.h"

namespace npuwb::ui {
namespace {

std::vector<std::string> localPathsOf(const QMimeData& dropped) {
    std::vector<std::string> paths;
    for (const QUrl& url : dropped.urls()) {
        if (url.isLocalFile()) {
            paths.push_back(toPath(url.toLocalFile()));
        }
    }
    return paths;
}

}  // namespace

MainWindow::MainWindow(QSettings& settings, std::string recoveryFolder)
    : settings_(settings),
      recoveryFolder_(std::move(recoveryFolder)),
      recent_(settings),
      hosts_(settings),
      project_(std::make_unique<ProjectSession>(hosts_, recoveryFolder_)),
      projectCommands_(new ProjectCommands(*project_, recent_, this)) {
    useWindowWords();
    new ShortcutGuard(this);
    setWindowIcon(icon("npu-workbench"));
    setAcceptDrops(true);
    // Before the pages, since Overview shows the window's modified mark too.
    connect(project_.get(), &ProjectSession::changed, this, &MainWindow::showTitle);
    const WindowParts parts{
        settings_, recent_, hosts_, *project_, *projectCommands_, new HostSelector(hosts_), createShellActions()};
    stack_ = new PageStack(parts);
    auto* sideBar = new SideBar(stack_->places(), parts.hostSelector, *project_);
    connect(sideBar, &SideBar::pageChosen, stack_, [this](LazyPage* place) { stack_->select(place->page()); });
    connect(stack_, &PageStack::selected, sideBar, &SideBar::setCurrent);
    auto* menus = new MenuBar(parts, *stack_, this);
    connect(menus, &MenuBar::languageChanged, this, &MainWindow::successorWanted);
    setMenuBar(menus);

    setCentralWidget(paneOf(rowOf({sideBar, {stack_, 1}}, 0)));
    if (!restoreGeometry(settings_.value("window/geometry").toByteArray())) {
        resize(QSize(1440, 900).boundedTo(screen()->availableSize()));
    }
    showTitle();
    stack_->select(*pages().front());
    stack_->setFocus();
}

MainWindow::~MainWindow() {
    // The pages refer to the members, so they are destroyed first.
    hide();
    delete centralWidget();
}

ShellActions MainWindow::createShellActions() {
    const auto openFiles = [this] { openPaths(askForFiles(this, say("Open files"))); };
    const auto openFolder = [this] {
        if (const auto folder = askForFolder(this, say("Open folder"))) {
            openPaths({*folder});
        }
    };
    return {decorated(makeAction(this, "open", say("Open files…"), openFiles, QKeySequence::Open), "report"),
            decorated(makeAction(this, "openFolder", say("Open folder…"), openFolder, QKeySequence("Ctrl+Shift+O")),
                      "folder"),
            decorated(makeAction(this, "loadSample", say("Load sample"), [this] { projectCommands_->loadSample(); }),
                      "sample", say("A small migration that fills every page. None of it is from an NPU."))};
}

std::unique_ptr<MainWindow> MainWindow::makeSuccessor() {
    saveLayout();
    const OpenedWork work = project_->work();
    auto successor = std::make_unique<MainWindow>(settings_, recoveryFolder_);
    successor->project_->take(work);
    for (std::size_t index = 0; index < stack_->places().size(); ++index) {
        const Page* old = stack_->places()[index]->built();
        LazyPage* place = successor->stack_->places()[index];
        if (old != nullptr && old->tabBar() != nullptr) {
            place->page().tabBar()->setCurrentIndex(old->tabBar()->currentIndex());
        }
        if (old == currentPage() && place->isListed()) {
            successor->stack_->select(place->page());
        }
    }
    project_->discardRecoveryCopy();
    successor->resize(size());
    successor->show();
    return successor;
}

void followSuccessors(std::unique_ptr<MainWindow>& window) {
    // Queued, and the old window is destroyed even later, because the request comes from one of its own menus.
    QObject::connect(
        window.get(), &MainWindow::successorWanted, window.get(),
        [&window] {
            MainWindow* old = window.release();
            window = old->makeSuccessor();
            followSuccessors(window);
            old->hide();
            old->deleteLater();
        },
        Qt::QueuedConnection);
}

void MainWindow::openPaths(const std::vector<std::string>& paths) {
    std::vector<std::string> projects;
    std::vector<std::string> inputs;
    try {
        for (const std::string& path : paths) {
            (isProjectFile(path) ? projects : inputs).push_back(path);
        }
        if (projects.size() > 1) {
            throw Error(msg("Too many projects: {}. Open one at a time.", listOf(distinctNames(projects))));
        }
    } catch (const Error& error) {
        return currentPage()->showError(error);
    }
    if (projects.empty()) {
        return stack_->openInputs(inputs);
    }
    projectCommands_->open(projects.front(), [this, inputs] { stack_->openInputs(inputs); });
}

void MainWindow::showPage(const QString& id) {
    const QString wanted = id.toLower() == "predictions" ? "accuracy" : id.toLower();
    std::vector<std::string> names;
    for (LazyPage* page : stack_->places()) {
        if (page->isListed() && page->info().id == wanted) {
            return stack_->select(page->page());
        }
        if (page->isListed()) {
            names.push_back(page->info().id.toStdString());
        }
    }
    throw Error(msg("There is no page {}. Give --page one of: {}.", inQuotes(id.toStdString()), listOf(names)));
}

void MainWindow::showPageWithTab(const QString& tab) {
    const std::vector<LazyPage*>& places = stack_->places();
    const auto owner = std::ranges::find_if(places, [&](LazyPage* place) { return place->page().hasTab(tab); });
    showPage(owner == places.end() ? "environment" : (*owner)->info().id);
}

bool MainWindow::isBusy() const {
    return std::ranges::any_of(pages(), &Page::isBusy) || project_->crossChecker().isBusy();
}

void MainWindow::showTitle() {
    // "[*]" is Qt's placeholder for the modified mark. Doubling it shows it literally.
    setWindowTitle(project_->name().simplified().replace("[*]", "[*][*]") + "[*] – NPU Workbench");
    setWindowModified(project_->isModified());
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (!localPathsOf(*event->mimeData()).empty()) {
        // A file manager deletes the files if it believes that they were moved.
        event->setDropAction(Qt::CopyAction);
        event->accept();
    }
}

void MainWindow::dropEvent(QDropEvent* event) {
    event->setDropAction(Qt::CopyAction);
    event->accept();
    openPaths(localPathsOf(*event->mimeData()));
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (!projectCommands_->mayLeave([this] { close(); })) {
        return event->ignore();
    }
    project_->discardRecoveryCopy();
    saveLayout();
    std::ranges::for_each(pages(), &Page::cancelJobs);
    event->accept();
}

void MainWindow::saveLayout() {
    settings_.setValue("window/geometry", saveGeometry());
    for (const Page* page : pages()) {
        page->saveLayout(settings_);
    }
}

}  // namespace npuwb::ui
