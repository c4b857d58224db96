#include "core/project/acceptance.h"
#include "core/project/migration.h"
#include "core/project/step.h"

namespace npuwb {
namespace {

class Steps {
public:
    Steps(const std::map<WorkStep, StepState>& states, const std::map<WorkStep, Acceptance>& accepted)
        : states_(states), accepted_(accepted) {}

    StepState state(WorkStep step) const { return states_.contains(step) ? states_.at(step) : notStarted(step); }

    Standing standing(WorkStep step) const {
        return standingOf(state(step), accepted_.contains(step) ? &accepted_.at(step) : nullptr);
    }

    bool isOpen(WorkStep step) const { return standing(step) == Standing::Open || standing(step) == Standing::Lapsed; }

    template <typename Test>
    std::vector<WorkStep> where(const Test& holds) const {
        std::vector<WorkStep> found;
        std::ranges::copy_if(allWorkSteps(), std::back_inserter(found), holds);
        return found;
    }

    std::vector<WorkStep> with(Standing wanted) const {
        return where([&](WorkStep step) { return standing(step) == wanted; });
    }

private:
    const std::map<WorkStep, StepState>& states_;
    const std::map<WorkStep, Acceptance>& accepted_;
};

Message stepTitles(const std::vector<WorkStep>& steps) {
    std::vector<Message> titles;
    std::ranges::transform(steps, std::back_inserter(titles), workStepTitle);
    return joinMessages(titles, ", ");
}

/// Failed steps come before suspect ones. Each group is in the order of the work, since later steps build on earlier
/// ones.
Outlook openOutlook(const Steps& steps, const std::vector<WorkStep>& open) {
    const WorkStep first =
        *std::ranges::max_element(open, {}, [&](WorkStep step) { return steps.state(step).verdict(); });
    const bool fails = steps.state(first).verdict() == Verdict::Fail;
    Outlook outlook{fails ? Tone::Bad : Tone::Warning,
                    plural(open.size(), "{} step has open problems: {}", "{} steps have open problems: {}", open.size(),
                           stepTitles(open)),
                    first, steps.state(first).nextStep};
    if (steps.standing(first) == Standing::Lapsed) {
        outlook.nextStep = joinMessages({msg("Its acceptance has expired."), outlook.nextStep});
    } else if (!steps.state(first).usableModes.empty()) {
        // Choosing a mode that passes is less work than finding an operator. That is done in Accuracy.
        outlook.step = WorkStep::Predictions;
    } else if (first == WorkStep::Predictions && fails && steps.standing(WorkStep::Operators) == Standing::NotDone) {
        outlook.step = WorkStep::Operators;
        outlook.nextStep =
            msg("The predictions differ. If the diagnosis does not explain why, compare an NPU dump with its reference "
                "to find the operator.");
    } else if (first == WorkStep::Predictions && steps.isOpen(WorkStep::Operators)) {
        outlook.step = WorkStep::Operators;
        outlook.nextStep = steps.state(WorkStep::Operators).nextStep;
    }
    return outlook;
}

}  // namespace

Outlook outlookOf(const std::map<WorkStep, StepState>& states, const std::map<WorkStep, Acceptance>& accepted) {
    const Steps steps(states, accepted);
    if (const auto open = steps.where([&](WorkStep step) { return steps.isOpen(step); }); !open.empty()) {
        return openOutlook(steps, open);
    }
    const std::vector<WorkStep> left = steps.where(
        [&](WorkStep step) { return definitionOf(step).isNeeded && steps.standing(step) == Standing::NotDone; });
    const std::vector<WorkStep> excused = steps.with(Standing::Accepted);
    if (!left.empty() && !excused.empty()) {
        return {Tone::Warning, msg("Accepted without passing: {}. Not done: {}", stepTitles(excused), stepTitles(left)),
                left.front(), steps.state(left.front()).nextStep};
    }
    if (!left.empty()) {
        const bool isUntouched = steps.with(Standing::NotDone).size() == allWorkSteps().size();
        return {
            isUntouched ? Tone::Muted : Tone::Info,
            isUntouched ? msg("No step is done yet") : msg("No open problem so far. Not done: {}", stepTitles(left)),
            left.front(), steps.state(left.front()).nextStep};
    }
    Outlook outlook{excused.empty() ? Tone::Good : Tone::Warning,
                    excused.empty() ? msg("Every step that was done passes")
                                    : msg("No open problem. Accepted without passing: {}", stepTitles(excused)),
                    std::nullopt, msg("Export the report, and have it signed.")};
    if (!steps.state(WorkStep::Predictions).stamp().empty()) {
        outlook.tone = Tone::Warning;
        outlook.title =
            excused.empty() ? msg("No open problem, but the predictions are not from an NPU") : outlook.title;
        outlook.step = WorkStep::Runs;
        outlook.nextStep = msg("The predictions are emulated. Sweep the modes on an NPU to confirm them.");
    }
    return outlook;
}

Outlook outlookOf(const Migration& migration) {
    std::map<WorkStep, StepState> states;
    std::vector<WorkStep> unread;
    for (const AssessedStep& step : migration.steps) {
        states[step.step] = step.state;
        if (!step.error.empty()) {
            unread.push_back(step.step);
        }
    }
    if (unread.empty()) {
        const Steps steps(states, migration.project.accepted);
        for (const AssessedStep& step : migration.steps) {
            if (const Message why = whyUnmet(migration, step);
                !why.empty() && steps.where([&](WorkStep one) { return steps.isOpen(one); }).empty()) {
                return {Tone::Warning, msg("A required step is not satisfied: {}", workStepTitle(step.step)), step.step,
                        why};
            }
        }
        return outlookOf(states, migration.project.accepted);
    }
    return {Tone::Bad,
            plural(unread.size(), "{} step could not be assessed: {}", "{} steps could not be assessed: {}",
                   unread.size(), stepTitles(unread)),
            unread.front(), std::ranges::find(migration.steps, unread.front(), &AssessedStep::step)->error};
}

}  // namespace npuwb
