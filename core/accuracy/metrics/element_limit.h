#pragma once

#include "core/accuracy/metrics/metrics.h"

namespace npuwb {

/// How large the error of each element may be.
struct ElementLimit {
    double tolerance = 0;
    double floor = 1;
    /// The tolerance is that of a `max_diff` criterion, which does not grow with the value.
    bool isAbsolute = false;
    /// False if other criteria replace the limit, which then serves only as a scale.
    bool isApplied = true;

    double at(double reference) const {
        return isAbsolute ? tolerance : tolerance * std::max(floor, std::abs(reference));
    }

    /// The error over the limit: NaN for a NaN or Inf mismatch, and infinite where the values must be equal.
    double shareOf(const Element& element) const {
        if (!element.isFinite()) {
            return element.isNonFiniteMismatch() ? std::nan("") : 0;
        }
        const double error = isAbsolute ? std::abs(element.diff()) : element.scaledDiff(floor);
        return error == 0 ? 0 : tolerance == 0 ? HUGE_VAL : error / tolerance;
    }

    bool isBrokenBy(const Element& element) const {
        const double share = shareOf(element);
        return std::isnan(share) || (isApplied && share >= 1);
    }
};

/// Orders shares of a limit, with NaN as the worst.
inline bool isWorseShare(double share, double other) {
    return !std::isnan(other) && !(share <= other);
}

}  // namespace npuwb
