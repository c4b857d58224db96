#include "ui/port/port_page.h"

#include <QAction>
#include <QPushButton>
#include <QSettings>
#include <QStackedWidget>
#include <QTabBar>

#include "core/io/json_file.h"
#include "core/io/sample_paths.h"
#include "core/porting/output/entries.h"
#include "core/porting/output/report.h"
#include "core/porting/step.h"
#include "core/project/project.h"
#include "ui/page/empty_state.h"
#include "ui/page/layouts.h"
#include "ui/port/compare_pane.h"
#include "ui/port/port_inputs.h"
#include "ui/port/review_pane.h"
#include "ui/report/blocks_view.h"
#include "ui/theme/text.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/job_bar.h"
#include "ui/widgets/question.h"

namespace npuwb::ui {

PortPage::PortPage(const ShellActions& shell)
    : Page(stepPageInfo(WorkStep::Port)),
      writer_(session_, addRunner(), *this),
      comparer_(addRunner()),
      treeChecker_(addRunner()) {
    createActions();
    createHeader();
    empty_ = new EmptyState({actions_.project, actions_.compare, shell.loadSample}, say("The same in a terminal"),
                            "npuwb port -i my_code");
    empty_->setText(
        say("Port TensorFlow code"),
        say("Drop the folder that contains your Python or C++ source code. You review each change beside the original. "
            "Nothing is written until you click Apply, and Apply writes only to a new folder."));
    inputs_ = new PortInputs(
        session_, {actions_.project, actions_.options, actions_.chooseTuned, actions_.addTuned, actions_.clearTuned});
    review_ = new ReviewPane(session_);
    summary_ = new BlocksView;
    QFrame* summaryCard = makeCard("card", 4);
    summaryCard->layout()->addWidget(summary_);
    comparePane_ = new ComparePane;
    views_ = new QStackedWidget;
    for (QWidget* view : std::initializer_list<QWidget*>{empty_, review_, summaryCard, comparePane_}) {
        views_->addWidget(view);
    }
    body()->addWidget(inputs_);
    body()->addWidget(views_, 1);

    watchRunner(session_.runner());
    connect(&session_, &PortSession::failed, this, [this](const Error& error) {
        refresh();
        showError(error);
    });
    connect(&writer_, &PortWriter::started, this, &PortPage::clearError);
    connect(&writer_, &PortWriter::failed, this, [this] { offerRemedy(actions_.analyseAgain); });
    connect(&writer_, &PortWriter::written, this, [this](const PortWriter::Written& port) {
        writtenTree_ = port.tree->folder;
        writtenHash_ = port.hash;
        treeChecker_->abandon();
        tree_ = port.tree;
        followPortedText();
        refresh();
        jobBar()->showNote(port.note, toQt(port.tree->folder));
        Q_EMIT workChanged();
    });
    connect(&session_, &PortSession::resultChanged, this, &PortPage::showResult);
    connect(&session_, &PortSession::decisionsChanged, this, [this] {
        followPortedText();
        refresh();
        Q_EMIT workChanged();
    });
    connect(&session_, &PortSession::typed, this, [this] {
        followPortedText();
        Q_EMIT workChanged();
    });
    connect(&session_, &PortSession::requestChanged, this, &Page::workChanged);
    connect(copyCommandAction(), &QAction::triggered, this, [this] {
        if (!comparison_ && !session_.decisions().empty()) {
            jobBar()->showNote(
                say("Copied. To include your decisions, save the project and add --project with the project file: {}",
                    command()));
        }
    });
    connect(tabBar(), &QTabBar::currentChanged, this, &PortPage::refresh);
    refresh();
}

void PortPage::createHeader() {
    QTabBar* tabs = createTabBar();
    tabs->addTab(say("Review"));
    tabs->addTab(say("Summary"));
    portButtons_ = addHeadline({tabs, makeButton(writer_.patchAction())});
    compareButtons_ =
        paneOf(rowOf({makeButton(actions_.compare), makeButton(actions_.swap), makeButton(actions_.closeComparison)}));
    header()->addWidget(compareButtons_);
    addOutputButtons();
    applyButton_ = makeButton(writer_.applyAction(), "primary");
    header()->addWidget(applyButton_);
}

void PortPage::createActions() {
    const auto chooseProject = [this] {
        if (const auto folder = askForFolder(this, say("Open source folder"))) {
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
    const auto chooseTuned = [this] {
        if (const auto folder = askForFolder(this, say("Open a tune run"))) {
            useTuneRun(*folder);
        }
    };
    const auto addTuned = [this] {
        if (const auto folder = askForFolder(this, say("Open a tune run"))) {
            addTuneRun(*folder);
        }
    };
    const auto clearTuned = [this] {
        PortRequest request = session_.request();
        request.kept.clear();
        request.isTuned = false;
        request.tunedOn = NameOrigin::Script;
        analyse(request);
    };
    const auto closeComparison = [this] {
        comparer_->abandon();
        comparison_.reset();
        refresh();
    };
    actions_ = {
        .project = decorated(makeAction(this, "openProject", say("Open source folder…"), chooseProject), "folder"),
        .options = decorated(makeAction(this, "portOptions", say("Options…"), editOptions), "options",
                             say("Entry scripts, rules and the API support workbook")),
        .chooseTuned = makeAction(this, "chooseTuned", say("Use tuned settings…"), chooseTuned),
        .addTuned = makeAction(this, "addTuned", say("Add another model's settings…"), addTuned),
        .clearTuned = makeAction(this, "clearTuned", say("Clear tuned settings"), clearTuned),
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
        all.insert(all.end(), {actions_.options, actions_.chooseTuned, actions_.addTuned, actions_.clearTuned});
        if (views_->currentWidget() == review_) {
            add(review_->commands());
        }
        add({writer_.applyAction(), writer_.patchAction(), copyCommandAction()});
    }
    return all;
}

void PortPage::chooseComparison() {
    const PathPair suggested = comparison_ ? PathPair{comparison_->before, comparison_->after}
                                           : PathPair{session_.request().input, writtenTree_};
    if (const auto paths = askWhatToCompare(this, suggested)) {
        compare(*paths);
    }
}

StepState PortPage::state() const {
    const bool isReady = session_.result() && (writtenTree_.empty() || tree_);
    return isReady ? portState(*session_.result(), session_.decisions(), tree_.get())
                   : stateWithoutResult(WorkStep::Port, !session_.request().input.empty());
}

void PortPage::storeIn(Project& project) const {
    const PortRequest& request = session_.reviewedRequest();
    project.port = request == PortRequest() ? std::nullopt : std::optional(request);
    project.decisions = session_.decisions();
    project.portedTree = writtenTree_;
}

void PortPage::restoreFrom(const Project& project) {
    beginRestoring();
    comparison_.reset();
    options_ = {};
    tuned_.reset();
    restored_ = project.port;
    writtenTree_ = project.portedTree;
    tree_.reset();
    session_.restore(project.port.value_or(PortRequest()), project.decisions);
    refresh();
}

std::string PortPage::command() const {
    if (comparison_) {
        return commandLine(DiffCommand{comparison_->before, comparison_->after});
    }
    return session_.request().input.empty() ? std::string() : commandLine(session_.request());
}

void PortPage::open(const std::vector<std::string>& paths) {
    endRestoring();
    if (paths.size() == 2) {
        return compare({paths[0], paths[1]});
    }
    const auto projectOf = [](const std::string& path) { return isFolder(path) ? path : parentFolder(path); };
    const std::string folder = projectOf(paths.front());
    if (!std::ranges::all_of(paths, [&](const std::string& path) { return projectOf(path) == folder; })) {
        return showError(Error(msg("Open one source folder to port it, or two files or folders to compare them.")));
    }
    review_->wantFile(isFolder(paths.front()) ? "" : fileName(paths.front()));
    openProject(folder);
}

void PortPage::openProject(const std::string& folder) {
    analyse(isSameFile(folder, session_.request().input) ? session_.request() : withChosenSettings({.input = folder}));
}

PortRequest PortPage::withChosenSettings(PortRequest request) const {
    request.workbook = workbook_;
    request.options = options_.values;
    request.mode = tuned_ ? std::nullopt : options_.mode;
    return tuned_ ? withTunedSettings(request, tuned_->mode, tuned_->kept, tuned_->origin) : request;
}

void PortPage::reopen(const RecentEntry& entry) {
    endRestoring();
    if (entry.request.empty()) {
        return open(entry.paths);
    }
    try {
        PortRequest request =
            fromJson<PortRequest>(parseJson(*bytesInMemory(entry.title.toStdString(), entry.request)));
        request.workbook = workbook_;
        analyse(request);
    } catch (const Error& error) {
        showError(error);
    }
}

void PortPage::loadSample() {
    try {
        analyse(withChosenSettings(samplePortRequest()));
    } catch (const Error& error) {
        showError(error);
    }
}

void PortPage::useOptions(const OptionSettings& settings) {
    options_ = settings;
    PortRequest request = session_.request();
    if (request.input.empty()) {
        return jobBar()->showNote(say("The options will be used for the next source folder that you open."));
    }
    const std::optional<std::string> earlierMode = std::exchange(request.mode, settings.mode);
    request.options = settings.values;
    request.lintOnly = false;
    try {
        analyse(request.isTuned && earlierMode ? withTunedSettings(request, *earlierMode, {}) : request);
    } catch (const Error& error) {
        showError(error);
    }
}

void PortPage::useTuneRun(const std::string& folder) {
    try {
        const TunedSettings settings = readTunedSettings(folder);
        PortRequest request = session_.request();
        if (request.input.empty()) {
            tuned_ = settings;
            return jobBar()->showNote(say("The tuned settings will be used for the next source folder that you open."));
        }
        request.mode.reset();
        request.kept.clear();
        request.lintOnly = false;
        analyse(withTunedSettings(request, settings.mode, settings.kept, settings.origin));
    } catch (const std::exception&) {
        showError(Error::current());
    }
}

void PortPage::addTuneRun(const std::string& folder) {
    try {
        const TunedSettings settings = readTunedSettings(folder);
        analyse(withTunedSettings(session_.request(), settings.mode, settings.kept, settings.origin));
    } catch (const std::exception&) {
        showError(Error::current());
    }
}

void PortPage::reload() {
    if (comparison_) {
        compare({comparison_->before, comparison_->after});
    } else if (!session_.request().input.empty()) {
        analyse(session_.request());
    }
}

bool PortPage::mayDropDecisions(const std::string& folder) {
    const std::string reviewed = session_.reviewedRequest().input;
    const std::size_t count = session_.decisions().size();
    if (count == 0 || isSameFile(folder, reviewed) || isUnpackedSample(reviewed)) {
        return true;
    }
    return askQuestion(
               this, say("Open another source folder"),
               toQt(joinMessages({plural(count, "You have made {} decision on {}.", "You have made {} decisions on {}.",
                                         count, reviewed),
                                  msg("A project has only one source folder, so these decisions would be lost.")})),
               {{"openOtherSources", say("Open the other folder")}, {"keepSources", say("Cancel")}},
               "keepSources") == "openOtherSources";
}

void PortPage::analyse(const PortRequest& request) {
    if (!mayDropDecisions(request.input)) {
        return;
    }
    comparer_->abandon();
    session_.submit(request);
}

void PortPage::compare(const PathPair& paths) {
    comparer_->start([this, paths](const Job& job, const JobRunner::Deliver& deliver) {
        deliver([this, diff = std::make_shared<const TreeDiff>(diffTrees(paths[0], paths[1], job))] {
            comparison_ = diff;
            comparePane_->display(diff);
            clearError();
            refresh();
            const std::vector<std::string> names = distinctNames({diff->before, diff->after});
            addToRecent({info().id, say("{} vs {}", names[0], names[1]), {diff->before, diff->after}});
        });
    });
}

void PortPage::showResult() {
    const PortRequest& request = session_.result()->request;
    if (std::exchange(restored_, std::nullopt) != session_.reviewedRequest()) {
        workbook_ = request.workbook;
    } else {
        writtenHash_ = hashOfPort(*session_.result(), session_.decisions());
    }
    tuned_.reset();
    followPortedText();
    checkTree();
    comparison_.reset();
    clearError();
    refresh();
    Q_EMIT workChanged();
    if (!isUnpackedSample(request.input)) {
        addToRecent(
            {info().id, say("Port of {}", fileName(request.input)), {request.input}, toText(toJson(request), -1)});
    }
}

/// The ported folder represents the port only while Apply would write the same text again.
void PortPage::followPortedText() {
    if (!writtenTree_.empty() && session_.result() &&
        hashOfPort(*session_.result(), session_.decisions()) != writtenHash_) {
        writtenTree_.clear();
        tree_.reset();
        treeChecker_->abandon();
    }
    review_->setPortedTree(writtenTree_);
}

void PortPage::checkTree() {
    tree_.reset();
    if (writtenTree_.empty()) {
        return;
    }
    treeChecker_->start(
        [this, result = session_.result(), folder = writtenTree_](const Job& job, const JobRunner::Deliver& deliver) {
            deliver([this, tree = analysePortedTree(*result, folder, job)] {
                tree_ = tree;
                refresh();
            });
        });
}

void PortPage::refresh() {
    const PortPointer& result = session_.result();
    const bool showsPort = result && !comparison_;
    QWidget* view = comparison_                     ? comparePane_
                    : !result                       ? empty_
                    : tabBar()->currentIndex() == 0 ? review_
                                                    : summary_->parentWidget();
    if (view == summary_->parentWidget()) {
        summary_->setBlocks(portSummary(*result, session_.decisions(), tree_.get()));
    }
    inputs_->setVisible(showsPort);
    portButtons_->setVisible(showsPort);
    applyButton_->setVisible(showsPort);
    compareButtons_->setVisible(comparison_ != nullptr);
    if (views_->currentWidget() != view) {
        views_->setCurrentWidget(view);
        if (isVisible() && !tabBar()->hasFocus()) {
            view->setFocus();
        }
        setFocusProxy(view);
        Q_EMIT commandsChanged();
    }
    showHeadline();
    if (showsPort) {
        setReport("port-report", {result->request.input, result->request.workbook.value_or("")},
                  [result, decisions = session_.decisions(), folder = writtenTree_](const Job& job) {
                      const auto tree = folder.empty() ? nullptr : analysePortedTree(*result, folder, job);
                      return portReport(*result, decisions, tree.get());
                  });
    } else {
        setReport({}, {}, {});
    }
    Q_EMIT stateChanged();
}

void PortPage::showHeadline() {
    const PortPointer& result = session_.result();
    const Callout headline = comparison_
                                 ? Callout{comparison_->files.empty() ? Tone::Good : Tone::Info, describe(*comparison_)}
                             : result ? portHeadline(*result, listEntries(*result, session_.decisions(), tree_.get()))
                                      : Callout();
    setHeadline(headline);
    setStamp(result && !comparison_ && isUnpackedSample(result->request.input) ? msg("Sample") : Message());
}

void PortPage::restoreLayout(const QSettings& settings) {
    review_->restoreLayout(settings);
    if (const std::string path = toPath(settings.value("port/workbook").toString()); pathExists(path)) {
        workbook_ = path;
    }
}

void PortPage::saveLayout(QSettings& settings) const {
    review_->saveLayout(settings);
    if (session_.result()) {
        settings.setValue("port/workbook", toQt(workbook_.value_or("")));
    }
}

}  // namespace npuwb::ui
