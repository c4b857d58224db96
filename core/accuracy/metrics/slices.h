#pragma once

#include <optional>
#include <vector>

#include "core/accuracy/metrics/measured_block.h"

namespace npuwb {

/// A row, column or channel, with the figure by which it is the worst.
struct WorstSlice {
    double figure = 0;
    /// It is one index of this axis. Without an axis, it is `length` neighbouring values from the element `index`.
    std::optional<std::size_t> axis;
    std::size_t index = 0;
    std::size_t length = 0;
};

/// Each slice is measured on its own scale, so that large neighbours cannot hide it.
struct SliceFigures {
    /// RMS error over the reference's RMS.
    WorstSlice relative;
    /// RMS error over the reference's standard deviation, where that error is too large for float16's rounding.
    WorstSlice spread;
    /// Like `spread`, but with bfloat16's rounding.
    WorstSlice coarseSpread;
    /// Among slices far smaller than the output's median: the largest error, on the scale of the slice.
    WorstSlice small;
    /// Among slices of whole numbers: the largest error.
    WorstSlice whole;
};

class SliceMeasurer {
public:
    /// With `columnsAreQuantities`, even a column's slight variation is a signal, as in a regression.
    SliceMeasurer(const Shape& shape, double floor, double significant, bool columnsAreQuantities);

    /// The run width to pass to `scanPair`.
    std::size_t width() const { return width_; }
    std::size_t mostParts() const { return parts_.size(); }

    /// From any thread. It zeroes the pairs that are not finite.
    void add(const MeasuredBlock& measured);
    SliceFigures finish() const;

private:
    struct Axis {
        std::size_t number = 0;
        std::size_t size = 0;
        /// How many consecutive runs belong to one index of this axis.
        std::size_t runs = 0;
    };
    struct Part {
        SliceFigures figures;
        std::vector<double> columns;
        std::vector<std::vector<SliceSums>> axes;
    };

    void addRun(const SliceSums& run, WorstSlice place, Part& part) const;
    void rank(const SliceSums& sums, WorstSlice place, SliceFigures& figures) const;

    Shape shape_;
    double floor_;
    double significant_;
    bool columnsAreQuantities_;
    /// The length of the last axis, or 1 where the values are taken in stretches.
    std::size_t width_ = 1;
    std::optional<std::size_t> columnAxis_;
    /// All axes but the last.
    std::vector<Axis> axes_;
    std::vector<Part> parts_;
};

}  // namespace npuwb
