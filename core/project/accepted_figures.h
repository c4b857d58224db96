#pragma once

#include <string>
#include <vector>

#include "core/report/assessment.h"

namespace npuwb {

/// A check that did not pass, or a gap, as it was when it was accepted.
struct AcceptedFigure {
    /// The name of its problem, or else its subject.
    std::string subject;
    /// The check's id, or "gap".
    std::string check;
    /// The check's figure, if it has one. For a gap, the counts that it names.
    std::vector<double> values;

    bool operator==(const AcceptedFigure&) const = default;
};

/// An error may grow to this many times its accepted size.
constexpr double acceptedGrowth = 1.5;

std::vector<AcceptedFigure> figuresOf(const Assessment& assessment);

/// "mixed_float16 element-limit 0.011", for the first few that have a value.
Message describeFigures(const std::vector<AcceptedFigure>& figures);

struct WorseFigure {
    std::string subject;
    std::string check;
    /// Both values, as a sentence.
    Message what;
};

/// The figures that are clearly worse than when they were accepted. `problems` are the accepted problems; new problems
/// are not listed here.
std::vector<WorseFigure> findWorseFigures(const Assessment& assessment, const std::vector<std::string>& problems,
                                          const std::vector<AcceptedFigure>& accepted);

Json toJson(const std::vector<AcceptedFigure>& figures);
/// Throws `Error`.
std::vector<AcceptedFigure> acceptedFiguresFromJson(const Json& json);

}  // namespace npuwb
