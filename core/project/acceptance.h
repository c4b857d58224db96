#pragma once

#include <string>
#include <vector>

#include "core/project/accepted_figures.h"
#include "core/report/step_report.h"

namespace npuwb {

/// The user's statement that a step's problems may remain. It does not change the verdict.
struct Acceptance {
    std::string reason;
    std::string by;
    /// YYYY-MM-DD.
    std::string date;
    /// The problems that the step had when it was accepted.
    std::vector<std::string> problems;
    std::optional<std::vector<AcceptedFigure>> figures;
    /// Only for an acceptance without figures: the inputs that it was saved with, as `savedInputMarks` gives them.
    std::optional<std::vector<std::string>> inputs;
    /// The failing modes that the ported code used at the time. A reason such as "this mode will not be used" must not
    /// cover a mode that the code starts to use later.
    std::vector<std::string> portedModes;
    /// The only mode that counted then; empty if all did.
    std::string chosenMode;

    bool operator==(const Acceptance&) const = default;
};

/// Dated today. Throws `Error` for a blank reason, and for a step that has no problem or cannot be read.
Acceptance acceptProblems(const StepState& state, const std::string& reason, const std::string& by);

enum class Standing {
    NotDone,
    Passed,
    /// It has problems, and each is accepted.
    Accepted,
    /// It has an acceptance that does not cover its problems as they are now.
    Lapsed,
    Open,
};

/// The problems that came after the acceptance. Accepting "X:fail" covers "X:suspect" too.
std::vector<std::string> unacceptedProblems(const StepState& state, const Acceptance& acceptance);

/// The accepted problems whose figures are clearly worse.
std::vector<WorseFigure> worseFigures(const StepState& state, const Acceptance& acceptance);

/// One sentence for each reason why the acceptance has expired. Empty while it is valid.
std::vector<Message> whyLapsed(const StepState& state, const Acceptance& acceptance);

/// What the acceptance was given for, and when it expires.
Message describeBinding(const Acceptance& acceptance);

/// `acceptance` may be null.
Standing standingOf(const StepState& state, const Acceptance* acceptance);

}  // namespace npuwb
