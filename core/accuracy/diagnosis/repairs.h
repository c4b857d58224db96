#pragma once

#include <optional>
#include <string>

#include "core/accuracy/metrics/scan.h"

// Searches for one change that makes a failing pair pass. Finding one never changes the verdict.
namespace npuwb {

/// What a repaired pair must reach.
struct RepairBar {
    double tolerance = 1e-2;
    /// A tenth of the relative L2 error before the repair, where that is known.
    double mostError = HUGE_VAL;
};

/// Whether the pair reaches the bar. Most pairs that do not are rejected after a few blocks.
bool agrees(const TensorPair& pair, RepairBar bar, const Job& job);

/// `candidate ≈ factor * reference + offset`.
struct LinearFit {
    double factor = 1;
    double offset = 0;
};
std::optional<LinearFit> findScale(const TensorPair& pair, RepairBar bar, const Job& job);

struct MissingActivation {
    /// "softmax", "sigmoid" or "exp".
    std::string function;
    bool candidateLacksIt = true;
};
std::optional<MissingActivation> findActivation(const TensorPair& pair, RepairBar bar, const Job& job);

/// `numpy.transpose(candidate.reshape(storedShape), axes)` is the reference.
struct LayoutChange {
    Shape storedShape;
    Shape axes;
};
/// The tensors must have the same number of values. Even if the shapes are equal, other shapes are tried for the
/// candidate, since a reshape may have hidden its layout.
std::optional<LayoutChange> findLayout(const Tensor& reference, const Tensor& candidate, RepairBar bar, const Job& job);

}  // namespace npuwb
