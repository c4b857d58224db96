#pragma once

#include "core/accuracy/metrics/metrics.h"

namespace npuwb {

/// From this relative L2 error on, a result cannot pass, even if every element is within its limit.
constexpr double suspectRelativeL2 = 0.05;

/// A tolerance of 0 asks for equal values.
inline bool breaksLimit(double scaledDiff, double tolerance) {
    return scaledDiff >= tolerance && scaledDiff > 0;
}

inline bool fails(const Element& element, double floor, double tolerance) {
    return element.isFinite() ? breaksLimit(element.scaledDiff(floor), tolerance) : element.isNonFiniteMismatch();
}

/// The element limit and the relative L2 error alone, which is enough to tell whether a repair works.
inline bool isClose(const Metrics& metrics, double tolerance) {
    return metrics.nonFiniteMismatches == 0 && metrics.finitePairs > 0 &&
           !breaksLimit(metrics.maxScaledDiff.value_or(0), tolerance) && metrics.relativeL2 < suspectRelativeL2;
}

/// The rows, along the first axis longer than 1, in which something was found.
struct RowTally {
    std::size_t elements = 0;
    std::size_t rows = 0;
    /// The first few.
    std::vector<std::size_t> examples;
    std::size_t lastRow = 0;

    /// Rows must come in rising order.
    void add(std::size_t row);
    void merge(const RowTally& later);
};

struct Failures {
    /// Finite elements at or over their limit.
    std::size_t overLimit = 0;
    /// The largest scaled difference of the others.
    double largestWithinLimit = 0;
    RowTally any;
    RowTally nonFinite;
    /// The candidate is at float16's largest value where the reference is beyond it.
    RowTally saturated;

    void merge(const Failures& later);
};

std::size_t rowCount(const Shape& shape);

/// Reads the pair again only if the metrics show that there is something to find.
Failures locateFailures(const TensorPair& pair, const Metrics& metrics, double tolerance, const Job& job = {});

}  // namespace npuwb
