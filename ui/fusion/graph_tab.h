#pragma once

#include "ui/fusion/graph_content.h"
#include "ui/page/page_tab.h"

class QComboBox;
class QLabel;
class QStackedLayout;

namespace npuwb::ui {

class BlocksView;
class GraphNodeList;
class GraphPictures;
class JobRunner;

/// GE graph dumps: their nodes, what each fused node holds, and a picture of the graph around it.
class GraphTab : public PageTab {
public:
    explicit GraphTab(JobRunner* runner);

    /// A graph file, two as before and after, or a dump folder.
    void open(const std::vector<std::string>& paths);
    /// Selects that node, or the node that it was fused into. If there is neither, searches for its name.
    void showNode(const std::string& graphFile, const std::string& node);

    bool holdsUnreadGraphs() const { return !paths_.empty() && !graphs_.after; }

    void storeIn(Project& project) const override;
    void restoreFrom(const Project& project) override;
    std::string command() const override;
    void loadSample() override;
    void reload() override;
    TabReport report() const override;
    Message stamp() const override;
    std::vector<QAction*> commands() const override;

private:
    struct Source {
        std::vector<std::string> paths;
        /// Empty until the paths have been looked at.
        std::vector<DumpedGraph> choices;
        std::size_t chosen = 0;
        /// The node to select, where the graph has it.
        std::string node;
        bool searchesIfMissing = false;
    };

    void createActions();
    QLayout* createStageBar();
    QWidget* createResults();
    void start(const Source& source, const GraphPair& known = {});
    void changeChoice(const std::function<void(Source&)>& change);
    void display(const Source& source, const GraphPair& graphs, NodeRows rows, const DrawingPair& drawings);
    void showChoices();
    void select(NodeId id);

    JobRunner* runner_;
    /// For the project, whether or not they can be read.
    std::vector<std::string> paths_;
    Source latest_;
    Source shown_;
    GraphPair graphs_;

    QAction* openFiles_ = nullptr;
    QAction* openFolder_ = nullptr;
    QAction* sample_ = nullptr;
    QAction* swap_ = nullptr;
    QAction* find_ = nullptr;
    QStackedLayout* pages_ = nullptr;
    QComboBox* graphChoice_ = nullptr;
    QComboBox* beforeChoice_ = nullptr;
    QComboBox* afterChoice_ = nullptr;
    /// Hidden where there is only one stage.
    std::vector<QWidget*> pairControls_;
    QLabel* headline_ = nullptr;
    QLabel* nodeName_ = nullptr;
    GraphNodeList* list_ = nullptr;
    BlocksView* details_ = nullptr;
    GraphPictures* pictures_ = nullptr;
};

}  // namespace npuwb::ui
