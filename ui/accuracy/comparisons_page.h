#pragma once

#include "core/project/comparisons.h"
#include "ui/accuracy/comparison_session.h"
#include "ui/page/analysis_page.h"

namespace npuwb::ui {

class ComparisonPicker;
class ModeChooser;

/// Holds a project's named comparisons and its chosen mode. The session is that of the comparison in view, which a
/// subclass shows. The others are read in the background, since the step's state covers them all.
class ComparisonsPage : public AnalysisPage<ComparisonSession> {
public:
    StepState state() const override;
    void storeIn(Project& project) const override;
    void restoreFrom(const Project& project) override;
    /// Files that would replace a comparison start another one.
    void open(const std::vector<std::string>& paths) override;
    void reopen(const RecentEntry& entry) override;
    void reload() override;
    void readAgain() override;

    /// Whether a run's result may be opened here although the user has not asked for it.
    bool takesUnasked(const RecentEntry& ofRun) const;

    /// Empty until one is chosen.
    const std::string& chosenMode() const { return chosenMode_; }

protected:
    ComparisonsPage();

    /// The subclass places these two where they are seen with and without a result.
    QWidget* comparisonPicker() const;
    QWidget* modeChooser() const;
    /// New, Rename and Remove, for the page's menu. They enable themselves.
    std::vector<QAction*> comparisonCommands() const;
    virtual void chosenModeChanged() {}

    StepState stateOf(const CompareResult& /*result*/) const override { return state(); }

private:
    struct Entry {
        CompareRequest request;
        ComparisonOutcome outcome{mainComparison};
        /// Its first files could not be read, so the next ones may take their place.
        bool isFailedTry = false;

        /// A project without a comparison has an empty main one to drop files on.
        bool isBlank() const { return outcome.name == mainComparison && request == CompareRequest(); }
        bool isUnread() const { return request.isComplete() && !outcome.result && outcome.error.empty(); }
    };

    /// `entries_`, with what the session holds now.
    std::vector<Entry> presentEntries() const;
    bool isJustOpened() const { return isOpening_ || session().request().paths() == opened_; }
    bool startsAnother() const;
    void takeFromSession();
    void openWith(const std::function<void()>& submitRequest, bool bringsSettings);
    std::string freeName(const std::string& wanted) const;
    std::optional<std::string> askForName(const QString& title, const std::string& proposal, bool mayStay);

    void showEntry(std::size_t place);
    void addComparison();
    void renameComparison();
    void removeComparison();
    void chooseMode(const std::string& mode);
    void stateGuessedModes();

    void readOthers();
    void forgetOutcomes();
    void showChoices();
    void announceChange();

    /// Never empty. The one in view is as it last succeeded or was restored.
    std::vector<Entry> entries_;
    std::size_t inView_ = 0;
    std::string chosenMode_;
    /// The files that were opened last, until they have been read.
    std::vector<std::string> opened_;
    bool isOpening_ = false;
    /// The opened files came with their own settings, from a run or from the recent list.
    bool isHandOver_ = false;
    /// What a run has handed over. While it is unchanged, the next run's result takes its place.
    std::optional<CompareRequest> handedOver_;
    JobRunner* reader_;
    ComparisonPicker* picker_;
    ModeChooser* chooser_;
};

}  // namespace npuwb::ui
