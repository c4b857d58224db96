#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/accuracy/compare_result.h"
#include "core/report/step_report.h"

namespace npuwb {

struct NamedComparison;
struct Project;

/// Replaces the comparison of that name, or adds it. An empty name means "main", the project's first comparison. Throws
/// `Error` for a name that `parseComparisonName` refuses.
void putComparison(Project& project, const std::string& name, const CompareRequest& request);

/// Without the blanks around it. Throws `Error` if it is blank, too long or more than one line.
std::string parseComparisonName(std::string_view text);

/// Whether one of them has both a reference and a candidate. If none has, Accuracy takes the comparison of a run.
bool hasCompleteComparison(const Project& project);

/// The outcome of one of a project's comparisons. If it has no result and no error, its reference or candidates are
/// missing.
struct ComparisonOutcome {
    std::string name;
    std::shared_ptr<const CompareResult> result;
    /// Why it cannot be read.
    Message error;
};

/// Throws only `Cancelled`.
ComparisonOutcome readComparison(const NamedComparison& comparison, const Job& job);

/// The part that one comparison has in the Accuracy step. `chosenMode` may be empty.
StepState comparisonState(const ComparisonOutcome& outcome, const std::string& chosenMode);
/// The Accuracy step, for the window and the report alike. There is at least one outcome.
StepState comparisonsState(const std::vector<ComparisonOutcome>& outcomes, const std::string& chosenMode);

/// The comparison's own report. It does not open with a pass unless the chosen mode passes too.
Document comparisonReport(const ComparisonOutcome& outcome, const std::string& chosenMode, const Job& job);

/// A gap that no acceptance covers.
Assessment::Gap unreadableComparisonGap(const std::string& name, const Message& error);
/// What such gaps say; empty without one.
Message describeUnreadableComparisons(const Assessment& assessment);

struct AssessedComparison {
    /// Empty where the project has only one.
    std::string name;
    std::shared_ptr<const CompareResult> result;
    /// The candidates that the migration's verdict rests on. The others are modes that were only tried. It is empty if
    /// the chosen mode has no result here.
    std::vector<std::size_t> counted;
    /// The run that made the files; empty for files that the user gave.
    Message run;
};

}  // namespace npuwb
