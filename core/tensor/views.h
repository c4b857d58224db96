#pragma once

#include <functional>
#include <limits>
#include <vector>

#include "core/tensor/tensor.h"

// Tensors that are computed from others as they are read.
namespace npuwb {

/// The values of `parts` one after the other, under `shape`.
Tensor concatenated(Shape shape, std::vector<Tensor> parts);

constexpr std::size_t missingRow = std::numeric_limits<std::size_t>::max();

/// Row `i` is row `rows[i]` of `tensor`, along its first axis; `missingRow` gives NaN.
Tensor withRows(const Tensor& tensor, std::vector<std::size_t> rows);

/// Index `i` of the last axis is index `columns[i]` of that of `tensor`.
Tensor withColumns(const Tensor& tensor, std::vector<std::size_t> columns);

/// One index of the last axis, without that axis.
Tensor columnOf(const Tensor& tensor, std::size_t column);

/// How many values lie between two neighbours along an axis.
std::size_t strideOf(const Shape& shape, std::size_t axis);

/// As `numpy.moveaxis(tensor, axis, -1)`.
Tensor withAxisLast(const Tensor& tensor, std::size_t axis);

/// `change` rewrites each run of `width` values in place.
Tensor transformed(const Tensor& tensor, std::size_t width, std::function<void(std::span<double>)> change);

/// Maps positions in `numpy.transpose(array, axes)` to positions in the array.
class Transposition {
public:
    Transposition(const Shape& shape, const Shape& axes);

    const Shape& shape() const { return shape_; }
    std::size_t sourceOf(std::size_t index) const;

private:
    Shape shape_;
    Shape strides_;
};

}  // namespace npuwb
