#pragma once

#include "core/porting/output/ported_tree.h"
#include "core/runs/tune/settings.h"
#include "core/source/tree_diff.h"
#include "ui/page/page.h"
#include "ui/port/port_dialogs.h"
#include "ui/port/port_session.h"
#include "ui/port/port_writer.h"

class QStackedWidget;

namespace npuwb::ui {

class BlocksView;
class ComparePane;
class EmptyState;
class ReviewPane;

/// Ports a source folder, with a review of each fix; or shows any two files or folders side by side.
class PortPage : public Page {
public:
    explicit PortPage(const ShellActions& shell);

    StepState state() const override;
    void storeIn(Project& project) const override;
    void restoreFrom(const Project& project) override;
    std::string command() const override;
    void open(const std::vector<std::string>& paths) override;
    void reopen(const RecentEntry& entry) override;
    void loadSample() override;
    void reload() override;
    void readAgain() override { reload(); }
    void restoreLayout(const QSettings& settings) override;
    void saveLayout(QSettings& settings) const override;
    std::vector<QAction*> commands() const override;

    /// Uses these options for the open source folder, and for folders that are opened later.
    void useOptions(const OptionSettings& settings);
    /// The same for the mode and the kept operators of a tune run, by its folder.
    void useTuneRun(const std::string& folder);

private:
    void createActions();
    void createHeader();
    void openProject(const std::string& folder);
    void addTuneRun(const std::string& folder);
    /// For a source folder that is opened for the first time.
    PortRequest withChosenSettings(PortRequest request) const;
    bool mayDropDecisions(const std::string& folder);
    void analyse(const PortRequest& request);
    void compare(const PathPair& paths);
    void showResult();
    void followPortedText();
    void checkTree();
    void refresh();
    void showHeadline();
    void chooseComparison();

    PortSession session_;
    PortWriter writer_;
    JobRunner* comparer_;
    JobRunner* treeChecker_;
    /// While there is one, it is shown instead of the port.
    std::shared_ptr<const TreeDiff> comparison_;
    std::optional<std::string> workbook_;
    OptionSettings options_;
    /// Chosen while no source folder was open. They are for one model, so only the next folder gets them.
    std::optional<TunedSettings> tuned_;
    /// The ported folder that Apply wrote from the current result and decisions.
    std::string writtenTree_;
    /// The hash of the text that Apply would write, at the time when `writtenTree_` was set.
    std::size_t writtenHash_ = 0;
    /// `writtenTree_` as it was last read. Null until then.
    std::shared_ptr<const PortedTree> tree_;
    /// The request of a restored project, until it is analysed. Its result leaves `writtenTree_` and `workbook_`
    /// unchanged.
    std::optional<PortRequest> restored_;
    struct {
        QAction* project;
        QAction* options;
        QAction* chooseTuned;
        QAction* addTuned;
        QAction* clearTuned;
        QAction* analyseAgain;
        QAction* compare;
        QAction* swap;
        QAction* closeComparison;
    } actions_{};
    QWidget* portButtons_ = nullptr;
    QWidget* applyButton_ = nullptr;
    QWidget* compareButtons_ = nullptr;
    QWidget* inputs_ = nullptr;
    QStackedWidget* views_ = nullptr;
    EmptyState* empty_ = nullptr;
    ReviewPane* review_ = nullptr;
    BlocksView* summary_ = nullptr;
    ComparePane* comparePane_ = nullptr;
};

}  // namespace npuwb::ui
