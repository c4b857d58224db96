#pragma once

#include <memory>

#include "core/fusion/profile/pair.h"
#include "core/project/step.h"
#include "ui/page/page_tab.h"

class QBoxLayout;
class QComboBox;
class QLabel;
class QLineEdit;
class QStackedLayout;
class QTabBar;

namespace npuwb::ui {

class ChartView;
class JobRunner;
class TableView;

/// Where a profiled run spends its time, and with a second run, what fusion gains.
class ProfileTab : public PageTab {
    Q_OBJECT

public:
    explicit ProfileTab(JobRunner* runner);

    /// One profile, or two as fusion off and on.
    void open(const std::vector<std::string>& paths, ProfileOrder order = ProfileOrder::AutoFusedLast);
    /// Missing until a profile is shown.
    std::optional<StepState> state() const;
    bool holdsInputs() const { return !paths_.empty(); }

    void storeIn(Project& project) const override;
    void restoreFrom(const Project& project) override;
    std::string command() const override;
    void loadSample() override;
    void reload() override;
    TabReport report() const override;
    Message stamp() const override;
    std::vector<QAction*> commands() const override;

Q_SIGNALS:
    void opened(const QString& title, const std::vector<std::string>& paths);

private:
    struct View {
        Message title;
        Callout headline;
        std::vector<ChartData> charts;
        Table table;
    };
    struct Shown {
        ProfilePair pair;
        /// The views of each profile. If there is a gain view, it is the first in both lists.
        std::vector<std::vector<View>> views;
    };

    static std::vector<View> viewsOf(const ProfilePair& pair, const Profile& profile);
    void createActions();
    QWidget* createResults();
    void start(std::function<std::vector<std::string>()> findPaths, ProfileOrder order);
    void display(std::shared_ptr<const Shown> shown);
    const std::vector<View>& currentViews() const;
    void listViews();
    void showView();

    JobRunner* runner_;
    /// For the project, whether or not they can be read.
    std::vector<std::string> paths_;
    std::shared_ptr<const Shown> shown_;
    struct {
        QAction* openFiles;
        QAction* openFolder;
        QAction* compareFolder;
        QAction* compareFile;
        QAction* swap;
        QAction* sample;
    } actions_{};
    QStackedLayout* pages_ = nullptr;
    QLabel* source_ = nullptr;
    QWidget* swap_ = nullptr;
    QBoxLayout* headline_ = nullptr;
    QTabBar* viewBar_ = nullptr;
    QComboBox* run_ = nullptr;
    QLineEdit* filter_ = nullptr;
    QWidget* chartCard_ = nullptr;
    ChartView* chart_ = nullptr;
    TableView* table_ = nullptr;
};

}  // namespace npuwb::ui
