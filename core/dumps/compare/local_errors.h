#pragma once

#include "core/dumps/compare/comparison.h"

// Errors that the relative L2 error of a whole tensor hides. Each raises the tensor's `error` and sets its `basis`,
// and reads the values again only if the tensor's totals leave room for such an error.
namespace npuwb {

/// Measures small values separately from a mask or other far larger values.
void measureSmallValues(ComparedTensor& tensor, const TensorPair& pair, const Job& job);

/// A mask of Inf that was lost, moved or given the other sign.
void measureMisplacedInfinities(ComparedTensor& tensor, const TensorPair& pair, const Job& job);

/// `noise` is the largest difference that the operator's inputs explain.
bool mayHideWrongSlice(const Metrics& metrics, double noise);
void measureWorstSlice(ComparedTensor& tensor, const TensorPair& pair, double noise, const Job& job);

/// Measures an optimiser's update, which is far smaller than the variable. `before` has the variable's old values.
/// Returns false if rounding hides the update.
bool measureUpdate(ComparedTensor& tensor, const TensorPair& pair, const Tensor& before, const Job& job);

/// The relative error of one rounding to the tensor's type.
double roundingOf(const ComparedTensor& tensor);
bool holdsWholeNumbers(const ComparedTensor& tensor);

}  // namespace npuwb
