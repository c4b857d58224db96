#pragma once

#include <optional>
#include <string>

#include "core/accuracy/metrics/scan.h"

// Searches for one change that makes a failing pair pass. Finding one never changes the verdict.
namespace npuwb {

/// The tolerance at which a repair must pass.
inline double repairTolerance(double tolerance) {
    return std::max(tolerance, 1e-2);
}

/// Whether the pair passes. One that does not is mostly turned down after a few blocks.
bool agrees(const TensorPair& pair, double tolerance, const Job& job);

/// `candidate ≈ factor * reference + offset`.
struct LinearFit {
    double factor = 1;
    double offset = 0;
};
std::optional<LinearFit> findScale(const TensorPair& pair, double tolerance, const Job& job);

struct MissingActivation {
    /// "softmax", "sigmoid" or "exp".
    std::string function;
    bool candidateLacksIt = true;
};
std::optional<MissingActivation> findActivation(const TensorPair& pair, double tolerance, const Job& job);

/// `numpy.transpose(candidate.reshape(storedShape), axes)` is the reference.
struct LayoutChange {
    Shape storedShape;
    Shape axes;
};
/// The tensors have the same count. With equal shapes the candidate's is not trusted, since a reshape may have set it.
std::optional<LayoutChange> findLayout(const Tensor& reference, const Tensor& candidate, double tolerance,
                                       const Job& job);

}  // namespace npuwb
