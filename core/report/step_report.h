#pragma once

#include <functional>
#include <string>

#include "core/base/job.h"
#include "core/report/assessment.h"
#include "core/report/document.h"

namespace npuwb {

/// Where a step of a migration stands. The side bar, Overview and the full report all show this.
struct StepState {
    Assessment assessment;
    Message summary;
    Message nextStep;
    /// Its inputs as they are now, where an acceptance is bound to them.
    std::optional<std::vector<std::string>> inputMarks;
    /// The precision modes that the ported code sets, and whose results here do not pass.
    std::vector<std::string> failingPortedModes;
    /// Set if only the results in this mode count.
    std::string chosenMode;
    /// While no mode is chosen: those that pass, although the step does not.
    std::vector<std::string> usableModes;

    /// Missing until the step has a result.
    std::optional<Verdict> verdict() const { return assessment.verdictIfJudged(); }
    const Message& stamp() const { return assessment.stamp; }
};

struct StepReport {
    StepState state;
    /// The analysis's own report, cut down to a chapter of the full one, with its verdict first. Unset without a
    /// result.
    std::function<Blocks(const Job&)> chapter;
};

/// For a chapter that is made at once, so that the result's data can be dropped.
StepReport stepReport(StepState state, Blocks chapter);

/// Drops each heading for which `isUnwanted` is true, with its whole section.
Blocks withoutSections(Blocks blocks, const std::function<bool(const Heading&)>& isUnwanted);
Blocks withoutTitles(Blocks blocks, const std::vector<Message>& titles);
Blocks beforeFirstHeading(const Blocks& blocks);
/// Says that the report of this subcommand has more.
Paragraph moreIn(std::string_view command);

}  // namespace npuwb
