#include "ui/fusion/graph_tab.h"

#include <QAction>
#include <QPushButton>
#include <QStackedLayout>
#include <QToolButton>

#include "core/graph/graph_report.h"
#include "core/io/files.h"
#include "core/io/sample_files.h"
#include "core/project/project.h"
#include "ui/fusion/graph_node_list.h"
#include "ui/fusion/graph_pictures.h"
#include "ui/page/empty_state.h"
#include "ui/page/layouts.h"
#include "ui/report/blocks_view.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/action_button.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/fitting_row.h"
#include "ui/widgets/job_runner.h"
#include "ui/widgets/panels.h"

namespace npuwb::ui {
namespace {

QComboBox* makeGraphChoice(const char* name, const QString& title) {
    auto* choice = new ComboBox;
    choice->setObjectName(name);
    choice->setAccessibleName(title);
    choice->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    choice->setMinimumContentsLength(10);
    return choice;
}

void addGraphChoice(QComboBox* choice, const QString& text, const std::string& path) {
    choice->addItem(text);
    choice->setItemData(choice->count() - 1, toolTipOf(toQt(path)), Qt::ToolTipRole);
}

}  // namespace

GraphTab::GraphTab(JobRunner* runner) : runner_(runner) {
    createActions();
    auto* empty = new EmptyState({openFiles_, openFolder_, sample_}, say("To dump the graphs of a run"),
                                 "export DUMP_GE_GRAPH=2 DUMP_GRAPH_FORMAT=ge_proto DUMP_GRAPH_PATH=graphs\n"
                                 "export DUMP_GRAPH_LEVEL='PreRunBegin|AutoFuser_BeforeAutoFuse|"
                                 "AutoFuser_AfterAllFuse|Build'");
    empty->setText(say("Drop a graph dump"),
                   say("Drop one ge_proto file, two (before and after), or the whole folder. You will see what each "
                       "fused node contains, and what runs on a CPU."));
    pages_ = new QStackedLayout(this);
    pages_->addWidget(empty);
    pages_->addWidget(createResults());
    // If a stage cannot be read, its name must not stay selected above the old graph.
    connect(runner_, &JobRunner::failed, this, &GraphTab::showChoices);
    connect(runner_, &JobRunner::cancelled, this, &GraphTab::showChoices);
}

void GraphTab::createActions() {
    openFiles_ = makeAction(this, "openGraphs", say("Open graph…"),
                            [this] { open(askForFiles(this, say("Open a graph, or two graphs (before and after)"))); });
    openFolder_ = makeAction(this, "openGraphFolder", say("Open folder…"), [this] {
        if (const auto folder = askForFolder(this, say("Open a folder of graph dumps"))) {
            open({*folder});
        }
    });
    sample_ = makeAction(this, "sampleGraphs", say("Load sample"), [this] { loadSample(); });
    swap_ = makeAction(this, "swapGraphs", say("Swap before and after"), [this] {
        changeChoice([](Source& source) {
            DumpedGraph& graph = source.choices[source.chosen];
            graph.before = std::exchange(graph.after, graph.before.value_or(graph.after));
        });
    });
    find_ = makeAction(
        this, "findGraphNode", say("Find a node"), [this] { list_->focusSearch(); }, QKeySequence::Find);
    for (QAction* action : {swap_, find_}) {
        action->setEnabled(false);
    }
    decorated(openFiles_, "report");
    decorated(openFolder_, "folder");
    decorated(sample_, "sample");
}

QLayout* GraphTab::createStageBar() {
    graphChoice_ = makeGraphChoice("graphChoice", say("Graph"));
    beforeChoice_ = makeGraphChoice("graphBeforeStage", say("Before"));
    afterChoice_ = makeGraphChoice("graphAfterStage", say("After"));
    connect(graphChoice_, &QComboBox::activated, this, [this](int index) {
        changeChoice([index](Source& source) { source.chosen = static_cast<std::size_t>(index); });
    });
    connect(beforeChoice_, &QComboBox::activated, this, [this](int index) {
        changeChoice([index](Source& source) {
            source.choices[source.chosen].before =
                index == 0 ? std::nullopt : std::optional(static_cast<std::size_t>(index - 1));
        });
    });
    connect(afterChoice_, &QComboBox::activated, this, [this](int index) {
        changeChoice(
            [index](Source& source) { source.choices[source.chosen].after = static_cast<std::size_t>(index); });
    });
    pairControls_ = {makeLabel(say("Before"), "muted"), beforeChoice_, iconButtonFor(swap_, "swap"),
                     makeLabel(say("After"), "muted")};
    auto* bar = new FittingRow;
    bar->addWidget(graphChoice_, 2);
    for (QWidget* control : pairControls_) {
        bar->addWidget(control, control == beforeChoice_ ? 3 : 0);
    }
    bar->addWidget(afterChoice_, 3);
    bar->addWidget(makeButton(openFiles_));
    bar->addWidget(makeButton(openFolder_));
    return bar;
}

QWidget* GraphTab::createResults() {
    headline_ = makeProse();
    headline_->setObjectName("graphHeadline");
    nodeName_ = new ElidedLabel;
    nodeName_->setObjectName("graphNodeName");
    nodeName_->setFont(scaledFont(1, QFont::DemiBold));
    details_ = new BlocksView;
    details_->setObjectName("graphDetails");
    list_ = new GraphNodeList([this](NodeId id) { select(id); });
    pictures_ = new GraphPictures([this](NodeId id) { select(id); });

    QLayout* bar = createStageBar();
    QWidget* nodes = splitBetween(Qt::Vertical, list_, titledCard({nodeName_}, details_), 48);
    return paneOf(columnOf({bar, headline_, {splitBetween(Qt::Horizontal, nodes, pictures_, 54), 1}}));
}

void GraphTab::open(const std::vector<std::string>& paths) {
    if (!paths.empty()) {
        start({paths});
    }
}

void GraphTab::showNode(const std::string& graphFile, const std::string& node) {
    start({.paths = {graphFile}, .node = node, .searchesIfMissing = true});
}

void GraphTab::loadSample() {
    try {
        open({unpackSample("fusion") + "/on/classifier/graphs"});
    } catch (const Error& error) {
        Q_EMIT runner_->failed(error);
    }
}

void GraphTab::reload() {
    if (latest_.paths.empty()) {
        return;
    }
    Source source = latest_.paths == shown_.paths ? shown_ : latest_;
    // A run may have written more stages since.
    if (isFolder(source.paths.front())) {
        source.choices.clear();
        source.chosen = 0;
    }
    start(source);
}

void GraphTab::changeChoice(const std::function<void(Source&)>& change) {
    Source source = latest_.paths == shown_.paths && runner_->isBusy() && !latest_.choices.empty() ? latest_ : shown_;
    change(source);
    start(source, graphs_);
}

void GraphTab::start(const Source& source, const GraphPair& known) {
    latest_ = source;
    runner_->start(
        [this, source, known, settings = pictures_->settings()](const Job& job, const JobRunner::Deliver& deliver) {
            Source found = source;
            if (found.choices.empty()) {
                found.choices = graphChoicesIn(found.paths, job);
            }
            const GraphPair graphs = readGraphPair(found.choices.at(found.chosen), known, job);
            const std::optional<NodeId> named =
                found.node.empty() ? std::nullopt : nodeStandingFor(*graphs.after, found.node);
            found.searchesIfMissing &= !named;
            Neighbourhood wanted = settings;
            if (const std::optional<NodeId> centre = named ? named : openingNodeOf(*graphs.after)) {
                wanted.centres = {*centre};
            }
            deliver([this, found, graphs, drawings = drawGraphPair(graphs, wanted, job),
                     rows = std::make_shared<NodeRows>(findNodeRows(*graphs.after, "", NodeScope::All, job))] {
                display(found, graphs, std::move(*rows), drawings);
            });
        });
}

void GraphTab::display(const Source& source, const GraphPair& graphs, NodeRows rows, const DrawingPair& drawings) {
    if (source.paths != shown_.paths) {
        list_->searchFor({});
    }
    shown_ = source;
    paths_ = source.paths;
    shown_.searchesIfMissing = false;
    graphs_ = graphs;
    showChoices();
    const Callout headline = graphHeadline(*graphs.after);
    headline_->setText(say("{}. {}", headline.title, joinMessages(headline.lines)));
    find_->setEnabled(true);
    pages_->setCurrentIndex(1);
    pictures_->display(graphs, drawings);
    if (drawings.after.centres.empty()) {
        list_->display(graphs.after, std::move(rows), std::nullopt);
        nodeName_->clear();
        details_->setBlocks({});
    } else {
        list_->display(graphs.after, std::move(rows), drawings.after.centres.front());
        select(drawings.after.centres.front());
    }
    if (!source.node.empty() && latest_.searchesIfMissing) {
        list_->searchFor(source.searchesIfMissing ? toQt(source.node) : QString());
    }
    Q_EMIT changed();
    Q_EMIT workChanged();
}

void GraphTab::showChoices() {
    if (shown_.choices.empty()) {
        return;
    }
    for (QComboBox* choice : {graphChoice_, beforeChoice_, afterChoice_}) {
        choice->clear();
    }
    for (const DumpedGraph& graph : shown_.choices) {
        const std::string folder = fileName(graph.folder);
        addGraphChoice(
            graphChoice_,
            say("Graph {} in {}",
                graph.graphId.empty() ? "#" + std::to_string(graph.finalStage().counter) : graph.graphId, folder),
            graph.folder);
    }
    const DumpedGraph& graph = shown_.choices[shown_.chosen];
    beforeChoice_->addItem(say("No earlier stage"));
    for (const GraphFile& file : graph.stages) {
        const QString text =
            graph.folder.empty() ? toQt(file.stage) : QString::number(file.counter) + "  " + toQt(file.stage);
        addGraphChoice(beforeChoice_, text, file.path);
        addGraphChoice(afterChoice_, text, file.path);
    }
    graphChoice_->setCurrentIndex(static_cast<int>(shown_.chosen));
    graphChoice_->setVisible(!graph.folder.empty());
    beforeChoice_->setCurrentIndex(graph.before ? static_cast<int>(*graph.before) + 1 : 0);
    afterChoice_->setCurrentIndex(static_cast<int>(graph.after));
    swap_->setEnabled(graph.before.has_value());
    for (QWidget* control : pairControls_) {
        control->setVisible(graph.stages.size() > 1);
    }
}

void GraphTab::select(NodeId id) {
    if (!graphs_.after) {
        return;
    }
    shown_.node = graphs_.after->node(id).name;
    nodeName_->setText(toQt(shown_.node));
    details_->setBlocks(nodeDetails(*graphs_.after, id, graphs_.before.get()));
    list_->select(id);
    pictures_->centreOn(id);
}

void GraphTab::storeIn(Project& project) const {
    project.fusion.graphs = paths_;
}

void GraphTab::restoreFrom(const Project& project) {
    paths_ = project.fusion.graphs;
    shown_ = latest_ = {};
    graphs_ = {};
    pictures_->display({}, {});
    pages_->setCurrentIndex(0);
    swap_->setEnabled(false);
    find_->setEnabled(false);
    open(paths_);
}

std::string GraphTab::command() const {
    return graphs_.after ? commandLine(GraphCommand{graphs_.after->source()}) : std::string();
}

TabReport GraphTab::report() const {
    if (!graphs_.after) {
        return {};
    }
    return {"graph.pdf",
            {graphs_.after->source(), (graphs_.before ? graphs_.before : graphs_.after)->source()},
            [graph = graphs_.after, label = stamp()](const Job& /*job*/) {
                Document document = graphDocument(*graph);
                document.stamp = label;
                return document;
            }};
}

Message GraphTab::stamp() const {
    return graphs_.after ? graphStamp(*graphs_.after) : Message();
}

std::vector<QAction*> GraphTab::commands() const {
    std::vector<QAction*> all = {openFiles_, openFolder_, swap_, find_, nullptr};
    std::ranges::copy(pictures_->commands(), std::back_inserter(all));
    return all;
}

}  // namespace npuwb::ui
