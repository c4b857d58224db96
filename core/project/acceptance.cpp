#include "core/project/acceptance.h"

#include <fmt/chrono.h>

#include <ctime>
#include <set>

#include "core/base/error.h"
#include "core/base/strings.h"

namespace npuwb {

Acceptance acceptProblems(const StepState& state, const std::string& reason, const std::string& by) {
    if (state.verdict().value_or(Verdict::Pass) == Verdict::Pass) {
        throw Error(msg("This step has no problem to accept."));
    }
    if (trimmed(reason).empty()) {
        throw Error(msg("Give a reason. The report prints it beside the verdict."));
    }
    return {std::string(trimmed(reason)), std::string(trimmed(by)),
            fmt::format("{:%Y-%m-%d}", fmt::localtime(std::time(nullptr))), state.assessment.problems()};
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
    return unacceptedProblems(state, *acceptance).empty() ? Standing::Accepted : Standing::Lapsed;
}

}  // namespace npuwb
