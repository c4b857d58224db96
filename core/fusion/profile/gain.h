#pragma once

#include "core/base/json.h"
#include "core/fusion/profile/profile.h"
#include "core/graph/graph.h"
#include "core/report/document.h"

namespace npuwb {

/// One run: its profile, and its Build graphs, if any.
struct ProfiledRun {
    Profile profile;
    std::vector<Graph> graphs;
};

/// Microseconds per step.
struct GainTimes {
    double before = 0;
    double after = 0;

    /// After divided by before. A ratio below 1 is a gain.
    std::optional<double> ratio() const { return before > 0 ? std::optional(after / before) : std::nullopt; }
};

/// The kernels of both runs that share original operators, one of them auto-fused.
struct GainGroup {
    std::vector<std::string> kernelsBefore;
    std::vector<std::string> kernelsAfter;
    std::vector<std::string> members;
    /// Members that need a kernel but have no time in the run without fusion. If there are any, the group is
    /// incomplete.
    std::vector<std::string> untimedMembers;
    GainTimes times;
};

/// The groups, `others` and `unattributed` add up to `whole`.
struct FusionGain {
    /// The largest saving first.
    std::vector<GainGroup> groups;
    GainTimes others;
    /// Kernels that the compiler inserted, and auto-fused ones whose members are not known.
    GainTimes unattributed;
    GainTimes whole;
    /// Not part of the whole.
    GainTimes collectives;
    /// False if the run with fusion has no graph and no `fusion_op`. Then only `whole` is meaningful.
    bool isAttributed = false;
    std::size_t stepsBefore = 0;
    std::size_t stepsAfter = 0;
};

/// A kernel's time is its median duration multiplied by its calls per step, without the first step. Throws `Error`
/// unless both profiles are from `op_summary`.
FusionGain measureGain(const ProfiledRun& off, const ProfiledRun& on);

Callout gainHeadline(const FusionGain& gain);
/// A row for each group, then the other lines and the whole.
Table gainTable(const FusionGain& gain);
ChartData gainChart(const FusionGain& gain);
/// The headline, the chart, the table and the method.
Blocks gainBlocks(const FusionGain& gain);
/// With the key `groups`.
Json toJson(const FusionGain& gain);

}  // namespace npuwb
