#pragma once

#include "core/accuracy/metrics/classification.h"
#include "core/accuracy/metrics/survey.h"
#include "core/accuracy/pairing/aligned_pair.h"
#include "core/accuracy/standards.h"
#include "core/report/assessment.h"

namespace npuwb {

/// An output that has been paired and measured. No tolerance or mode changes it.
struct MeasuredPair {
    std::shared_ptr<const AlignedPair> aligned;
    Survey survey;
};

MeasuredPair measureOutput(std::shared_ptr<const AlignedPair> pair, const OutputNature& nature, const Job& job,
                           bool needsExactFloor = false);

struct OutputCheck {
    Assessment::Check check;
    Message title;
    /// What was found, where the check does not pass.
    Message finding;
    /// The fault is in one part of the output, which rounding does not cause.
    bool isLocal = false;

    bool passes() const { return check.outcome == Verdict::Pass; }
};

struct Judgement {
    std::vector<OutputCheck> checks;
    /// The checks on the size of errors and on decisions. In `checks`, criteria replace them.
    std::vector<OutputCheck> usualChecks;
    std::optional<DecisionCounts> decisions;
    /// The order of the five largest values of each row.
    std::optional<DecisionCounts> ranking;

    bool passesUsualChecks() const { return std::ranges::all_of(usualChecks, &OutputCheck::passes); }
};

struct Limits {
    double tolerance = 0;
    /// False if the user gave an output of ids a tolerance, which is then its only check.
    bool wantsEqualIds = true;
    /// Each must apply to the output.
    std::vector<Criterion> criteria;
    bool toleranceHoldsBesideCriteria = false;
};

/// Whether the output has the figure that a criterion limits.
bool hasFigure(const MeasuredPair& measured, Measure measure, bool hasLabels);

Judgement judgeOutput(const MeasuredPair& measured, const Limits& limits,
                      const std::optional<Classification>& accuracy);

/// "2W83-E loses GO:0032991: 0.648 to 0.480".
Message describeFlip(const MeasuredPair& measured, const Flip& flip, bool isOfRanking);

}  // namespace npuwb
