#pragma once

#include "core/base/json.h"
#include "ui/page/tabbed_page.h"

namespace npuwb {
struct RunContent;
struct RunRecord;
}  // namespace npuwb

namespace npuwb::ui {

class FormTab;
class FormValues;
class HistoryTab;
class HostList;
class RunTab;

/// Sweep, preview, tune and capture on the chosen host, and the earlier runs. Only a form's own buttons start a run.
class RunsPage : public TabbedPage {
    Q_OBJECT

public:
    RunsPage(HostList& hosts, QSettings& settings);

    StepState state() const override;
    void storeIn(Project& project) const override;
    void restoreFrom(const Project& project) override;
    void loadSample() override;
    void open(const std::vector<std::string>& paths) override;
    void reload() override;
    /// Without a job to cancel, it offers to end the run in view.
    void cancel() override;

    /// Shows a run, or fills the model form.
    void take(const RunContent& content);
    /// A form that takes a model's inputs is in view.
    bool showsForm() const;

Q_SIGNALS:
    /// If `isAsked` is false, a run has just finished while the user was watching.
    void comparisonReady(const npuwb::ui::RecentEntry& entry, bool isAsked);
    void portWanted(const std::string& tuneRun);
    void referenceChosen(const std::string& folder);
    void diagnosisWanted(const std::string& log);

protected:
    PageTab* mainTab() const override;

private:
    /// Makes it the project's newest run.
    void keep(const RunTab& tab);
    void follow(RunTab* tab);
    void watch(RunTab* tab);
    void handOver(const RunTab& tab, bool isAsked);
    void repeat(const RunTab& tab);
    void tune(const RunTab& tab);
    /// Shows the form of `kind`, filled with the request and the options of `run`. Throws `Error`.
    void fillForm(const std::string& kind, const Json& request, const RunRecord& run);

    FormValues* values_;
    std::vector<FormTab*> forms_;
    HistoryTab* history_ = nullptr;
    /// The one whose run changed last.
    RunTab* latest_ = nullptr;
    /// The runs that were started, opened or rejoined in this project. Viewing a run in the list does not add it.
    std::vector<std::string> runs_;
    /// The state of the last of these runs, which is the page's state.
    std::optional<StepState> newest_;
};

}  // namespace npuwb::ui
