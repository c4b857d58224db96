#pragma once

#include "ui/environment/environment_tab.h"
#include "ui/page/tabbed_page.h"

namespace npuwb::ui {

class ChecksTab;
class DevicesTab;
class DoctorTab;
class HostList;
class SetupTab;

/// The chosen host's chips, checks and set-up plan, and the log doctor, each in a tab.
class EnvironmentPage : public TabbedPage {
    Q_OBJECT

public:
    explicit EnvironmentPage(HostList& hosts);

    StepState state() const override;
    void restoreFrom(const Project& project) override;
    bool holdsUnstoredWork() const override;
    void completeSample() override;
    void readAgain() override;
    void open(const std::vector<std::string>& paths) override;
    /// Into the tab that the user looks at, and into those that hold no work.
    void loadSample() override;

    void diagnose(const std::string& log);
    /// Makes it the chosen host.
    void openSnapshot(const std::string& path);

Q_SIGNALS:
    void hostChoiceWanted();
    void hostEditWanted();

protected:
    PageTab* mainTab() const override;
    Message currentStamp() const override;

private:
    void createTabs();
    void followHost();
    void followChecks();

    HostList& hosts_;
    std::vector<EnvironmentTab*> tabs_;
    DevicesTab* devices_ = nullptr;
    ChecksTab* checks_ = nullptr;
    SetupTab* setup_ = nullptr;
    DoctorTab* doctor_ = nullptr;
};

}  // namespace npuwb::ui
