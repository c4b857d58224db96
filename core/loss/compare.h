#pragma once

#include "core/loss/comparison.h"
#include "core/loss/request.h"

namespace npuwb {

struct LossResult {
    LossRequest request;
    /// One for each candidate.
    std::vector<LossComparison> comparisons;
    Assessment assessment;

    Verdict verdict() const { return assessment.verdict(); }
    /// The first of those with the worst verdict.
    const LossComparison& worst() const;
    /// The references, then the candidates.
    std::vector<const LossSide*> runs() const;
};

/// Logs that `previous` has read, and that have not changed, are not read again.
LossResult compareLoss(const LossRequest& request, const Job& job = {}, const LossResult* previous = nullptr);

}  // namespace npuwb
