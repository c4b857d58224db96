#pragma once

#include "ui/page/tabbed_page.h"

namespace npuwb::ui {

class CasesTab;
class GraphTab;
class HostList;
class ProfileTab;

/// Auto-fusion: its test cases and flags, what a graph has fused, and where the time goes.
class FusionPage : public TabbedPage {
    Q_OBJECT

public:
    explicit FusionPage(HostList& hosts);

    StepState state() const override;
    bool holdsUnstoredWork() const override { return isBusy(); }
    void readAgain() override;
    void open(const std::vector<std::string>& paths) override;
    /// Into the tab that the user looks at, and into those that hold no work.
    void loadSample() override;

    void showNode(const std::string& graphFile, const std::string& node);
    /// Shows the first of these run folders that is a fusion run, and takes it from the list.
    bool takeRun(std::vector<std::string>& runs);

Q_SIGNALS:
    void diagnosisWanted(const std::string& log);

protected:
    PageTab* mainTab() const override;

private:
    CasesTab* cases_;
    GraphTab* graph_;
    ProfileTab* profile_;
};

}  // namespace npuwb::ui
