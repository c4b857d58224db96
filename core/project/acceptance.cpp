#include "core/project/acceptance.h"

#include <fmt/chrono.h>

#include <cmath>
#include <ctime>
#include <set>

#include "core/base/error.h"
#include "core/base/number_format.h"
#include "core/base/strings.h"
#include "core/project/comparisons.h"

namespace npuwb {
namespace {

/// True if inputs were only removed. Two inputs that changed places do not match.
bool areAmongInOrder(const std::vector<std::string>& marks, const std::vector<std::string>& all) {
    auto next = all.begin();
    return std::ranges::all_of(marks, [&](const std::string& mark) {
        next = std::find(next, all.end(), mark);
        return next != all.end();
    });
}

}  // namespace

Acceptance acceptProblems(const StepState& state, const std::string& reason, const std::string& by) {
    if (state.verdict().value_or(Verdict::Pass) == Verdict::Pass) {
        throw Error(msg("This step has no problem to accept."));
    }
    if (const Message unread = describeUnreadableComparisons(state.assessment); !unread.empty()) {
        throw Error(msg("A step with an unreadable input cannot be accepted. {}", unread));
    }
    if (std::ranges::any_of(state.assessment.checks,
                            [](const Assessment::Check& check) { return std::isnan(check.extent.value_or(0)); })) {
        throw Error(msg(
            "The values over the limit are not counted yet. Let the comparison finish, then open this dialog again."));
    }
    if (trimmed(reason).empty()) {
        throw Error(msg("Give a reason. The report prints it beside the verdict."));
    }
    return {std::string(trimmed(reason)),
            std::string(trimmed(by)),
            fmt::format("{:%Y-%m-%d}", fmt::localtime(std::time(nullptr))),
            state.assessment.problems(),
            figuresOf(state.assessment),
            std::nullopt,
            state.failingPortedModes,
            state.chosenMode};
}

std::vector<std::string> unacceptedProblems(const StepState& state, const Acceptance& acceptance) {
    constexpr std::string_view failing = ":fail";
    std::set<std::string> covered(acceptance.problems.begin(), acceptance.problems.end());
    for (const std::string& problem : acceptance.problems) {
        if (problem.ends_with(failing)) {
            covered.insert(problem.substr(0, problem.size() - failing.size()) + ":suspect");
        }
    }
    std::vector<std::string> left = state.assessment.problems();
    std::erase_if(left, [&](const std::string& problem) { return covered.contains(problem); });
    return left;
}

std::vector<WorseFigure> worseFigures(const StepState& state, const Acceptance& acceptance) {
    return acceptance.figures ? findWorseFigures(state.assessment, acceptance.problems, *acceptance.figures)
                              : std::vector<WorseFigure>();
}

std::vector<Message> whyLapsed(const StepState& state, const Acceptance& acceptance) {
    constexpr std::size_t mostFigures = 3;
    std::vector<Message> causes;
    if (state.chosenMode != acceptance.chosenMode) {
        causes.push_back(acceptance.chosenMode.empty()
                             ? msg("The acceptance was given before {} became the chosen mode.", state.chosenMode)
                             : msg("The acceptance was given while the chosen mode was {}.", acceptance.chosenMode));
    }
    if (const std::vector<std::string> added = unacceptedProblems(state, acceptance); !added.empty()) {
        causes.push_back(msg("New problems since the acceptance: {}.", listOf(added, 6)));
    }
    const std::vector<WorseFigure> worse = worseFigures(state, acceptance);
    for (std::size_t i = 0; i < std::min(worse.size(), mostFigures); ++i) {
        causes.push_back(worse[i].what);
    }
    if (acceptance.inputs && state.inputMarks && !areAmongInOrder(*state.inputMarks, *acceptance.inputs)) {
        causes.push_back(msg("The step's inputs have changed since the acceptance was saved."));
    }
    for (const std::string& mode : state.failingPortedModes) {
        const bool wasPorted =
            acceptance.inputs ? isAmong("mode:" + mode, *acceptance.inputs) : isAmong(mode, acceptance.portedModes);
        if (!wasPorted) {
            causes.push_back(msg("The ported code uses {}, but did not use it at the time of the acceptance.", mode));
        }
    }
    return causes;
}

Message describeBinding(const Acceptance& acceptance) {
    if (!acceptance.figures) {
        return msg("The acceptance is valid for the inputs that it was saved with. It expires when they change.");
    }
    const Message figures = describeFigures(*acceptance.figures);
    return figures.empty() ? msg("The acceptance expires if a new problem appears.")
                           : msg("The acceptance was given for {}. It expires if a new problem appears, or if an error "
                                 "or a count becomes more than {} times as large.",
                                 figures, formatNumber(acceptedGrowth, NumberStyle::Exact));
}

Standing standingOf(const StepState& state, const Acceptance* acceptance) {
    if (!state.verdict()) {
        return Standing::NotDone;
    }
    if (state.verdict() == Verdict::Pass) {
        return Standing::Passed;
    }
    if (acceptance == nullptr) {
        return Standing::Open;
    }
    return whyLapsed(state, *acceptance).empty() ? Standing::Accepted : Standing::Lapsed;
}

}  // namespace npuwb
