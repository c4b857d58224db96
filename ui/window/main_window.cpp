#include "ui/window/main_window.h"

#include <QBoxLayout>
#include <QDropEvent>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QStackedWidget>
#include <QTabBar>

#include "core/base/strings.h"
#include "core/io/files.h"
#include "core/project/project_file.h"
#include "core/project/run_content.h"
#include "ui/fusion/fusion_page.h"
#include "ui/overview/overview_page.h"
#include "ui/project/commands.h"
#include "ui/project/session.h"
#include "ui/runs/runs_page.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/window/host_selector.h"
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
      projectCommands_(new ProjectCommands(*project_, recent_, this)),
      stack_(new QStackedWidget),
      hostSelector_(new HostSelector(hosts_)) {
    setWindowIcon(icon("npu-workbench"));
    setAcceptDrops(true);
    createShellActions();
    createPages();
    createMenus();

    auto* central = new QWidget;
    auto* row = new QHBoxLayout(central);
    row->setContentsMargins(0, 0, 0, 0);
    row->setSpacing(0);
    row->addWidget(sideBar_);
    row->addWidget(stack_, 1);
    setCentralWidget(central);
    if (!restoreGeometry(settings_.value("window/geometry").toByteArray())) {
        resize(QSize(1440, 900).boundedTo(screen()->availableSize()));
    }
    showTitle();
    select(overview_);
    stack_->setFocus();
}

MainWindow::~MainWindow() {
    // The pages refer to the members, so they go first.
    hide();
    delete centralWidget();
}

std::unique_ptr<MainWindow> MainWindow::makeSuccessor() {
    saveLayout();
    const OpenedWork work = project_->work();
    auto successor = std::make_unique<MainWindow>(settings_, recoveryFolder_);
    successor->project_->take(work);
    for (std::size_t index = 0; index < pages_.size(); ++index) {
        Page* page = successor->pages_[index];
        const QString tabs = page->info().id + "Tabs";
        if (const auto* shown = pages_[index]->findChild<QTabBar*>(tabs)) {
            page->findChild<QTabBar*>(tabs)->setCurrentIndex(shown->currentIndex());
        }
        if (pages_[index] == currentPage() && page->isListed()) {
            successor->select(page);
        }
    }
    project_->discardRecoveryCopy();
    successor->resize(size());
    successor->show();
    return successor;
}

void followSuccessors(std::unique_ptr<MainWindow>& window) {
    // Queued, and the old window goes later still, because the request comes from one of its own menus.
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
        return openInputs(inputs);
    }
    projectCommands_->open(projects.front(), [this, inputs] { openInputs(inputs); });
}

void MainWindow::openInputs(const std::vector<std::string>& paths) {
    std::map<ContentKind, std::vector<std::string>> pathsByKind;
    RunContent forRuns;
    try {
        forRuns = sortRunContent(paths, runs_->showsForm());
        std::optional<ContentKind> shown;
        for (const ContentKind kind : {ContentKind::Dumps, ContentKind::LossLog}) {
            shown = currentPage()->accepts(kind) ? kind : shown;
        }
        pathsByKind = sortContent(forRuns.others, shown);
    } catch (const Error& error) {
        return currentPage()->showError(error);
    }
    for (const auto& [kind, group] : pathsByKind) {
        Page* page = *std::ranges::find_if(pages_, [kind = kind](const Page* other) { return other->accepts(kind); });
        setDialogFolder(parentFolder(group.front()));
        page->open(group);
        select(page);
    }
    const bool isFusionRun = fusion_->takeRun(forRuns.runs);
    if (isFusionRun) {
        select(fusion_);
    }
    if (forRuns.others.size() + (isFusionRun ? 1 : 0) < paths.size()) {
        select(runs_);
        runs_->take(forRuns);
    }
}

void MainWindow::loadSample() {
    const bool isBesideWork = !project_->holdsNoWork();
    const bool getsNoSample = currentPage() == runs_ || currentPage()->info().purpose.isEmpty() ||
                              (isBesideWork && project_->holdsWorkIn(*currentPage()));
    if (getsNoSample) {
        select(overview_);
    }
    project_->loadSample();
    if (isBesideWork) {
        overview_->showNote(
            say("Your work stays, so only the empty steps get a sample. For the whole sample, start a "
                "new project first."));
    }
}

void MainWindow::reopen(const RecentEntry& entry) {
    if (entry.isProject()) {
        return projectCommands_->open(entry.paths.front());
    }
    for (Page* page : pages_) {
        if (page->info().id == entry.page) {
            page->reopen(entry);
            select(page);
        }
    }
}

void MainWindow::showPage(const QString& id) {
    const QString wanted = id.toLower() == "predictions" ? "accuracy" : id.toLower();
    std::vector<std::string> names;
    for (Page* page : pages_) {
        if (page->isListed() && page->info().id == wanted) {
            return select(page);
        }
        if (page->isListed()) {
            names.push_back(page->info().id.toStdString());
        }
    }
    throw Error(msg("There is no page {}. Give --page one of: {}.", inQuotes(id.toStdString()), listOf(names)));
}

void MainWindow::select(Page* page) {
    // A stack measures all its pages, so each joins only when it is first shown.
    if (stack_->indexOf(page) < 0) {
        stack_->addWidget(page);
    }
    stack_->setCurrentWidget(page);
    sideBar_->setCurrent(page);
    fillPageMenu();
}

void MainWindow::showTitle() {
    // Doubled, Qt's placeholder for the modified mark stands for itself.
    setWindowTitle(project_->name().simplified().replace("[*]", "[*][*]") + "[*] – NPU Workbench");
    setWindowModified(project_->isModified());
}

Page* MainWindow::currentPage() const {
    return static_cast<Page*>(stack_->currentWidget());
}

bool MainWindow::isBusy() const {
    return std::ranges::any_of(pages_, &Page::isBusy);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (!localPathsOf(*event->mimeData()).empty()) {
        // A file manager deletes what it takes to have been moved.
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
    std::ranges::for_each(pages_, &Page::cancelJobs);
    event->accept();
}

void MainWindow::saveLayout() {
    settings_.setValue("window/geometry", saveGeometry());
    for (const Page* page : pages_) {
        page->saveLayout(settings_);
    }
}

}  // namespace npuwb::ui
