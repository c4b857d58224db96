#include "ui/accuracy/comparisons_page.h"

#include <QAction>
#include <QInputDialog>
#include <QRegularExpression>

#include "core/base/strings.h"
#include "core/io/files.h"
#include "core/project/chosen_mode.h"
#include "core/project/run_history.h"
#include "ui/accuracy/comparison_choices.h"
#include "ui/theme/text.h"
#include "ui/widgets/job_bar.h"

namespace npuwb::ui {
namespace {

bool isSampleComparison(const CompareRequest& request) {
    return request.reference.starts_with(samplePrefix);
}

bool isComparisonOfRun(const CompareRequest& request) try {
    return runThatWrote(request.reference).has_value();
} catch (const Error&) {
    return false;
}

/// Whether `after` keeps the candidates and settings of `before`. Its reference and labels may differ.
bool extendsComparison(const CompareRequest& before, CompareRequest after) {
    const bool keepsCandidates = std::ranges::all_of(
        before.candidates, [&](const CandidateRequest& candidate) { return isAmong(candidate, after.candidates); });
    const bool keepsLabels = !before.labels || after.labels;
    after.reference = before.reference;
    after.candidates = before.candidates;
    after.labels = before.labels;
    after.labelsKey = before.labelsKey;
    return keepsCandidates && keepsLabels && after == before;
}

}  // namespace

// This page stores and restores its requests itself, so it gives the base class no member of the project.
ComparisonsPage::ComparisonsPage()
    : AnalysisPage(WorkStep::Predictions, nullptr),
      entries_(1),
      reader_(addRunner()),
      picker_(new ComparisonPicker(this)),
      chooser_(new ModeChooser(this)) {
    connect(picker_, &ComparisonPicker::picked, this, [this](std::size_t place) {
        takeFromSession();
        showEntry(place);
    });
    connect(picker_->add, &QAction::triggered, this, &ComparisonsPage::addComparison);
    connect(picker_->rename, &QAction::triggered, this, &ComparisonsPage::renameComparison);
    connect(picker_->remove, &QAction::triggered, this, &ComparisonsPage::removeComparison);
    connect(chooser_, &ModeChooser::chosen, this, &ComparisonsPage::chooseMode);
    connect(chooser_->confirm, &QAction::triggered, this, &ComparisonsPage::stateGuessedModes);
    connect(&session(), &SessionSignals::changed, this, &ComparisonsPage::showChoices);
    connect(&session(), &SessionSignals::succeeded, this, [this] {
        takeFromSession();
        announceChange();
    });
    connect(&session(), &SessionSignals::failed, this, [this](const Error& error) {
        if (session().failedRequest() == session().request() && !session().result()) {
            Entry& entry = entries_[inView_];
            entry = {session().request(),
                     {entry.outcome.name, nullptr, error.message()},
                     entry.isFailedTry || !session().heldRequest().isComplete()};
        }
        announceChange();
    });
    showChoices();
}

QWidget* ComparisonsPage::comparisonPicker() const {
    return picker_;
}

QWidget* ComparisonsPage::modeChooser() const {
    return chooser_;
}

std::vector<QAction*> ComparisonsPage::comparisonCommands() const {
    return {picker_->add, picker_->rename, picker_->remove};
}

bool ComparisonsPage::startsAnother() const {
    const CompareRequest& before = entries_[inView_].request;
    const CompareRequest& now = session().request();
    return isJustOpened() && before.isComplete() && !entries_[inView_].isFailedTry && !isSampleComparison(before) &&
           !extendsComparison(before, now) && !(before == handedOver_ && isComparisonOfRun(now));
}

std::vector<ComparisonsPage::Entry> ComparisonsPage::presentEntries() const {
    std::vector<Entry> all = entries_;
    const CompareRequest& request = session().request();
    Entry& entry =
        startsAnother() ? all.emplace_back(Entry{{}, {freeName(fileStem(request.reference))}}) : all[inView_];
    if (entry.request != request || session().isBusy() || session().result()) {
        entry.outcome.error = {};
    }
    entry.request = request;
    entry.isFailedTry = entry.isFailedTry && !session().result();
    entry.outcome.result = session().result();
    return all;
}

void ComparisonsPage::takeFromSession() {
    const Entry before = entries_[inView_];
    const CompareRequest now = session().request();
    const bool isAnother = startsAnother();
    entries_ = presentEntries();
    inView_ = isAnother ? entries_.size() - 1 : inView_;
    if (session().isBusy()) {
        // The result is that of an earlier request, or is partial.
        entries_[inView_].outcome.result.reset();
    }
    if (isAnother) {
        jobBar()->showNote(say("These files are the new comparison “{}”. The project still has the comparison “{}”.",
                               entries_.back().outcome.name, before.outcome.name));
    } else if (isSampleComparison(before.request) && isJustOpened() && !isSampleComparison(now)) {
        // The mode that was chosen for the built-in sample must not carry over to the user's files.
        chooseMode(entries_.size() == 1 ? "" : chosenMode_);
    } else if (before.outcome.result && isJustOpened() && now.reference != before.request.reference) {
        jobBar()->showNote(say("The reference was {}. Undo brings it back.", fileName(before.request.reference)));
    }
    if (isJustOpened() && isHandOver_ && isComparisonOfRun(now)) {
        handedOver_ = now;
    }
    opened_.clear();
}

StepState ComparisonsPage::state() const {
    const std::vector<Entry> all = presentEntries();
    std::vector<ComparisonOutcome> outcomes;
    for (const Entry& entry : all) {
        if (!entry.isBlank()) {
            outcomes.push_back(entry.outcome);
        }
    }
    const bool isUnread = std::ranges::any_of(all, &Entry::isUnread);
    if (!isUnread &&
        std::ranges::any_of(outcomes, [](const ComparisonOutcome& one) { return one.result != nullptr; })) {
        return comparisonsState(outcomes, chosenMode_);
    }
    const auto failed = std::ranges::find_if_not(outcomes, &Message::empty, &ComparisonOutcome::error);
    return isUnread || failed == outcomes.end() ? stateWithoutResult(WorkStep::Predictions, isUnread)
                                                : unreadableState(WorkStep::Predictions, failed->error);
}

void ComparisonsPage::storeIn(Project& project) const {
    project.chosenMode = chosenMode_;
    project.comparisons.clear();
    for (const Entry& entry : presentEntries()) {
        if (!entry.isBlank()) {
            putComparison(project, entry.outcome.name, entry.request);
        }
    }
}

void ComparisonsPage::restoreFrom(const Project& project) {
    beginRestoring();
    Project held;
    storeIn(held);
    const std::vector<NamedComparison>& all = project.comparisons;
    // After an undo, the user must see the comparison that it has changed.
    auto shown = std::ranges::find_if(all, [&](const NamedComparison& one) { return !isAmong(one, held.comparisons); });
    if (shown == all.end()) {
        shown = std::ranges::find(all, entries_[inView_].outcome.name, &NamedComparison::name);
    }
    entries_.assign(all.empty() ? 1 : 0, {});
    for (const NamedComparison& one : all) {
        entries_.push_back({one.request, {one.name}});
    }
    chosenMode_ = mainModeName(project.chosenMode);
    showEntry(shown == all.end() ? 0 : static_cast<std::size_t>(shown - all.begin()));
    chosenModeChanged();
}

void ComparisonsPage::open(const std::vector<std::string>& paths) {
    openWith([&] { AnalysisPage::open(paths); }, false);
}

void ComparisonsPage::reopen(const RecentEntry& entry) {
    openWith([&] { AnalysisPage::reopen(entry); }, true);
}

bool ComparisonsPage::takesUnasked(const RecentEntry& ofRun) const {
    const CompareRequest& held = session().request();
    if (isSampleComparison(held)) {
        return true;
    }
    const bool holdsNoWork = (entries_.size() == 1 && presentEntries().front().isBlank()) || held == handedOver_ ||
                             (isHandOver_ && isJustOpened() && isComparisonOfRun(held));
    // A run that only tries other modes must not take the place of the chosen mode's result.
    return holdsNoWork &&
           !countedCandidates(fromJson<CompareRequest>(parseJson(*bytesInMemory("", ofRun.request))), chosenMode_)
                .empty();
}

void ComparisonsPage::openWith(const std::function<void()>& submitRequest, bool bringsSettings) {
    isOpening_ = true;
    submitRequest();
    isOpening_ = false;
    isHandOver_ = bringsSettings;
    const CompareRequest& request = session().request();
    opened_ = session().isBusy() ? request.paths() : std::vector<std::string>();
    const auto same = std::ranges::find_if(entries_, [&](const Entry& entry) {
        return bringsSettings ? entry.request == request : entry.request.paths() == request.paths();
    });
    // If the project already compares these files, reuse that comparison and its settings.
    if (same != entries_.end() && startsAnother()) {
        showEntry(static_cast<std::size_t>(same - entries_.begin()));
    }
    announceChange();
}

void ComparisonsPage::reload() {
    forgetOutcomes();
    AnalysisPage::reload();
    readOthers();
}

void ComparisonsPage::readAgain() {
    forgetOutcomes();
    AnalysisPage::readAgain();
    readOthers();
}

void ComparisonsPage::forgetOutcomes() {
    for (Entry& entry : entries_) {
        entry.outcome = {entry.outcome.name};
    }
}

void ComparisonsPage::readOthers() {
    std::vector<NamedComparison> unread;
    for (std::size_t place = 0; place < entries_.size(); ++place) {
        if (place != inView_ && entries_[place].isUnread()) {
            unread.push_back({entries_[place].outcome.name, entries_[place].request});
        }
    }
    if (unread.empty()) {
        return reader_->abandon();
    }
    reader_->start([this, unread](const Job& job, const JobRunner::Deliver& deliver) {
        for (const NamedComparison& one : unread) {
            deliver([this, request = one.request, outcome = readComparison(one, job)] {
                for (Entry& entry : entries_) {
                    if (entry.request == request && entry.isUnread()) {
                        entry.outcome = {entry.outcome.name, outcome.result, outcome.error};
                    }
                }
                showChoices();
                Q_EMIT stateChanged();
            });
        }
    });
    Q_EMIT stateChanged();
}

void ComparisonsPage::showEntry(std::size_t place) {
    inView_ = place;
    opened_.clear();
    clearError();
    const Entry entry = entries_.at(place);
    session().restore(entry.request, entry.outcome.result);
    readOthers();
    announceChange();
}

std::string ComparisonsPage::freeName(const std::string& wanted) const {
    const auto isTaken = [this](const std::string& name) {
        return std::ranges::any_of(entries_, [&](const Entry& entry) { return entry.outcome.name == name; });
    };
    // A file name can contain characters that a comparison's name may not.
    const QString plain = toQt(wanted).remove(QRegularExpression("[*\\p{Cc}]")).left(40).trimmed();
    const std::string stem = (plain.isEmpty() ? say("comparison") : plain).toStdString();
    std::string name = stem;
    for (int number = 2; isTaken(name); ++number) {
        name = stem + " " + std::to_string(number);
    }
    return name;
}

std::optional<std::string> ComparisonsPage::askForName(const QString& title, const std::string& proposal,
                                                       bool mayStay) {
    QInputDialog dialog(this);
    dialog.setWindowTitle(title);
    dialog.setLabelText(say("Enter a name that describes the comparison, such as its data set:"));
    dialog.setTextValue(toQt(proposal));
    if (dialog.exec() != QDialog::Accepted) {
        return std::nullopt;
    }
    takeFromSession();
    try {
        const std::string name = parseComparisonName(dialog.textValue().toStdString());
        if (!(mayStay && name == proposal) &&
            std::ranges::any_of(entries_, [&](const Entry& entry) { return entry.outcome.name == name; })) {
            throw Error(msg("There is already a comparison named {}. Give each its own name.", inQuotes(name)));
        }
        clearError();
        return name;
    } catch (const Error& error) {
        showError(error);
        return std::nullopt;
    }
}

void ComparisonsPage::addComparison() {
    if (const auto name = askForName(say("New comparison"), freeName(""), false)) {
        std::erase_if(entries_, std::mem_fn(&Entry::isBlank));
        entries_.push_back({{}, {*name}});
        showEntry(entries_.size() - 1);
    }
}

void ComparisonsPage::renameComparison() {
    takeFromSession();
    if (const auto name = askForName(say("Rename comparison"), std::string(entries_[inView_].outcome.name), true)) {
        entries_[inView_].outcome.name = *name;
        handedOver_.reset();
        announceChange();
    }
}

void ComparisonsPage::removeComparison() {
    takeFromSession();
    jobBar()->showNote(say("Removed the comparison “{}”. Undo brings it back.", entries_[inView_].outcome.name));
    entries_.erase(entries_.begin() + static_cast<std::ptrdiff_t>(inView_));
    entries_.resize(std::max<std::size_t>(entries_.size(), 1));
    showEntry(std::min(inView_, entries_.size() - 1));
}

void ComparisonsPage::chooseMode(const std::string& mode) {
    chosenMode_ = mode;
    chosenModeChanged();
    announceChange();
}

void ComparisonsPage::stateGuessedModes() {
    session().edit([](CompareRequest& request) {
        for (CandidateRequest& candidate : request.candidates) {
            const PrecisionMode* guess = guessPrecisionMode(candidate.path, request.reference);
            if (!candidate.mode && guess != nullptr) {
                candidate.mode = guess->name;
            }
        }
    });
}

void ComparisonsPage::showChoices() {
    const std::vector<Entry> all = presentEntries();
    std::vector<ComparisonPicker::Item> items;
    for (const Entry& entry : all) {
        const bool hasVerdict = all.size() > 1 && !entry.isUnread();
        items.push_back(
            {entry.outcome.name, hasVerdict ? comparisonState(entry.outcome, chosenMode_).verdict() : std::nullopt});
    }
    picker_->display(items, startsAnother() ? all.size() - 1 : inView_);
    picker_->remove->setEnabled(all.size() > 1 || !all.front().isBlank());
    chooser_->display(chosenMode_, session().result().get());
}

void ComparisonsPage::announceChange() {
    showChoices();
    Q_EMIT workChanged();
    Q_EMIT stateChanged();
}

}  // namespace npuwb::ui
