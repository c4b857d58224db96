#pragma once

#include "core/dumps/compare/comparison.h"

namespace npuwb {

/// Whether a tiny change of an input can change its output by much, as for ReluGrad, Greater and ArgMax.
bool isDiscontinuous(const ComparedOperator& op);

/// Returns `pair` with the reference's values at the ties. A tie is a place where the two sides' inputs are on opposite
/// sides of the operator's threshold. `operands` has the compared inputs in order, and null for the others. If the
/// operands do not show the ties, the differing places count as ties only if `inputError` can explain their number.
TensorPair withoutTies(const ComparedOperator& op, const ComparedTensor& output, const TensorPair& pair,
                       const std::vector<const ComparedTensor*>& operands, double inputError, const Job& job);

}  // namespace npuwb
