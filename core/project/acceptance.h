#pragma once

#include <string>
#include <vector>

#include "core/project/accepted_figures.h"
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
    std::optional<std::vector<AcceptedFigure>> figures;
    /// For one that was saved without figures: the inputs that it was saved with, as `savedInputMarks` gives them.
    std::optional<std::vector<std::string>> inputs;
    /// Those of the failing modes that the ported code set then. "It will not be used" does not cover one that is.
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

/// A sentence for each cause. Empty while the acceptance holds.
std::vector<Message> whyLapsed(const StepState& state, const Acceptance& acceptance);

/// What it was given for, and when it lapses.
Message describeBinding(const Acceptance& acceptance);

/// `acceptance` may be null.
Standing standingOf(const StepState& state, const Acceptance* acceptance);

}  // namespace npuwb
