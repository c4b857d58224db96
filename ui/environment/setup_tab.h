#pragma once

#include "core/environment/setup/plan.h"
#include "ui/environment/environment_tab.h"

class QComboBox;
class QFrame;
class QLabel;
class QLineEdit;
class QStackedWidget;
class QTimer;

namespace npuwb::ui {

class BlocksView;
class CodeView;
class TableView;

/// The set-up plan as a checklist, beside the chosen step or the whole script.
class SetupTab : public EnvironmentTab {
public:
    explicit SetupTab(const TabServices& services);

    void showStep(const std::string& id);

    void setHost(std::shared_ptr<Host> host) override;
    void setChecks(const std::shared_ptr<const EnvResult>& checks) override;
    void restoreFrom(const Project& project) override;
    std::string command() const override;
    TabReport report() const override;
    std::vector<QAction*> commands() const override { return {save_, copy_}; }

private:
    QWidget* makeOptions();
    QLineEdit* makeField(const char* name, const QString& placeholder, const QString& toolTip);
    QWidget* makeDetails();
    SetupRequest request() const;
    void offerInterpreter(const std::string& python);
    void replan();
    void showPlan(SetupPlan plan);
    void showDetails();
    void showScript();
    void showWrongOption(const Error& error);
    void saveScript();

    std::shared_ptr<Host> host_;
    std::shared_ptr<const EnvResult> checks_;
    /// Null while an option is wrong.
    std::shared_ptr<const SetupPlan> plan_;
    /// The step that the user chose; empty to follow the first one that is left.
    std::string chosenStep_;
    /// `scriptView_` points into it.
    std::string script_;
    bool isShowingPlan_ = false;
    /// Architecture and stack follow the host until the user chooses one.
    bool followsHost_ = true;

    JobRunner* runner_;
    QTimer* typingPause_;
    QAction* save_ = nullptr;
    QAction* copy_ = nullptr;
    QComboBox* arch_ = nullptr;
    QComboBox* stack_ = nullptr;
    QComboBox* python_ = nullptr;
    QComboBox* view_;
    QLineEdit* workDir_ = nullptr;
    QLineEdit* adapter_ = nullptr;
    QLineEdit* mirror_ = nullptr;
    QLabel* notice_;
    QFrame* noticeCard_;
    QLabel* progress_;
    TableView* steps_;
    QStackedWidget* panes_;
    BlocksView* details_;
    CodeView* scriptView_;
};

}  // namespace npuwb::ui
