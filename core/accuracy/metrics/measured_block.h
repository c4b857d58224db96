#pragma once

#include "core/accuracy/metrics/scan.h"

namespace npuwb {

/// The sums of one row, column or channel.
struct SliceSums {
    double count = 0;
    /// These four describe the reference.
    double nonZero = 0;
    double sum = 0;
    double squares = 0;
    double largest = 0;
    double errorSquares = 0;
    double largestError = 0;

    void merge(const SliceSums& more) {
        *this = {count + more.count,
                 nonZero + more.nonZero,
                 sum + more.sum,
                 squares + more.squares,
                 std::max(largest, more.largest),
                 errorSquares + more.errorSquares,
                 std::max(largestError, more.largestError)};
    }
};

/// A block with what the metrics have found in it, for further work in the same pass.
struct MeasuredBlock {
    PairBlock values;
    /// The sums of the finite pairs in each run of `runLength` values. The last run may be shorter.
    std::span<const SliceSums> runs;
    std::size_t runLength = 0;
    /// False also where nothing is known of the block, which then has no runs.
    bool isFinite = true;

    /// The largest `|d|` of the run that holds this place of the block.
    double largestDiffAround(std::size_t place) const { return runs[place / runLength].largestError; }
};

}  // namespace npuwb
