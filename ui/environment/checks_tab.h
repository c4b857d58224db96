#pragma once

#include "ui/environment/environment_tab.h"

class QStackedWidget;

namespace npuwb::ui {

class ChecksInputs;
class ChecksView;
class EmptyState;

/// Runs the checks on the chosen host, and only when asked to. A snapshot is judged at once.
class ChecksTab : public EnvironmentTab {
    Q_OBJECT

public:
    explicit ChecksTab(const TabServices& services);

    /// Null until there is one.
    const std::shared_ptr<const EnvResult>& result() const { return result_; }
    /// Those that the project keeps, whichever host has been chosen since. Null if there are none.
    const std::shared_ptr<const EnvResult>& lastResult() const { return last_; }
    /// True also if they cannot be read.
    bool holdsChecks() const { return !lastText_.empty(); }
    bool isBusy() const;

    void setHost(std::shared_ptr<Host> host) override;
    void loadSample() override;
    void reload() override;
    void storeIn(Project& project) const override;
    void restoreFrom(const Project& project) override;
    std::string command() const override;
    TabReport report() const override;
    Message stamp() const override;
    std::vector<QAction*> commands() const override;

Q_SIGNALS:
    void resultChanged();
    void hostEdited(const npuwb::HostSpec& host);
    void hostEditWanted();
    void stepWanted(const std::string& id);
    void diagnosisWanted(const std::string& output, const npuwb::Message& source);

private:
    void createActions(const TabServices& services);
    void check(bool opensDevice);
    void testDevice();
    void followStack();
    void keep(const std::shared_ptr<const EnvResult>& result);
    void setResult(std::shared_ptr<const EnvResult> result);
    void refresh();
    /// True if the built-in sample is shown instead of the chosen host's checks.
    bool showsSample() const;
    void saveSnapshot();

    struct Actions {
        QAction* run = nullptr;
        QAction* testDevice = nullptr;
        QAction* next = nullptr;
        QAction* previous = nullptr;
        QAction* saveSnapshot = nullptr;
        QAction* chooseHost = nullptr;
        QAction* sample = nullptr;
    };

    JobRunner* runner_;
    std::shared_ptr<Host> host_;
    std::shared_ptr<const EnvResult> result_;
    std::shared_ptr<const EnvResult> last_;
    /// The text as it was restored, since judging it again may change its wording.
    std::string lastText_;
    Actions actions_;
    ChecksInputs* inputs_;
    QWidget* runButtons_;
    EmptyState* empty_ = nullptr;
    ChecksView* view_ = nullptr;
    QStackedWidget* views_;
};

}  // namespace npuwb::ui
