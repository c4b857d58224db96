#pragma once

#include "core/dumps/compare/comparison.h"

namespace npuwb {

/// Whether a tiny change of an input can change its output by much, as for ReluGrad, Greater and ArgMax.
bool isDiscontinuous(const ComparedOperator& op);

/// `pair`, with the reference's values at the ties: the places where the two sides' inputs lie on different sides of
/// the operator's threshold. `operands` has its compared inputs in order, and null for the others. Where those do not
/// show the ties, the differing places are taken as ties only if they are as few as `inputError` explains.
TensorPair withoutTies(const ComparedOperator& op, const ComparedTensor& output, const TensorPair& pair,
                       const std::vector<const ComparedTensor*>& operands, double inputError, const Job& job);

}  // namespace npuwb
