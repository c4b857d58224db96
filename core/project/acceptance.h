#pragma once

#include <string>
#include <vector>

#include "core/report/step_report.h"

namespace npuwb {

/// The user's word that a step's problems may stay. The verdict stays as it is.
struct Acceptance {
    std::string reason;
    std::string by;
    /// YYYY-MM-DD.
    std::string date;
    /// Those that the step had then.
    std::vector<std::string> problems;

    bool operator==(const Acceptance&) const = default;
};

/// Dated today. Throws `Error` for a blank reason, and for a step that has no problem.
Acceptance acceptProblems(const StepState& state, const std::string& reason, const std::string& by);

enum class Standing {
    NotDone,
    Passed,
    /// It has problems, and each is accepted.
    Accepted,
    /// It has an acceptance, and a problem that came later.
    Lapsed,
    Open,
};

/// The problems that came after the acceptance. Accepting "X:fail" covers "X:suspect" too.
std::vector<std::string> unacceptedProblems(const StepState& state, const Acceptance& acceptance);

/// `acceptance` may be null.
Standing standingOf(const StepState& state, const Acceptance* acceptance);

}  // namespace npuwb
