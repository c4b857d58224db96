#pragma once

#include "core/accuracy/compare_result.h"

namespace npuwb {

/// Gives each output of one candidate its judgement, assessment, reason and warnings.
void judgeCandidate(std::span<Comparison> outputs, const CandidateRequest& candidate, const Input& reference);

}  // namespace npuwb
