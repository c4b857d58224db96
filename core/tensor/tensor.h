#pragma once

#include <bit>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "core/io/bytes.h"
#include "core/tensor/dtype.h"
#include "core/tensor/shape.h"

namespace npuwb {

/// An immutable array that is read in blocks, as float64 in C order, from any thread. Copies share the values,
/// which may be in memory, in a file larger than memory, or computed from another tensor.
class Tensor {
public:
    using Reader = std::function<void(std::size_t first, std::span<double> out)>;

    Tensor() = default;
    Tensor(Shape shape, DType dtype, Reader reader);

    static Tensor fromValues(Shape shape, std::vector<double> values, DType dtype = DType::Float64);
    /// `bytes` must hold the whole array.
    static Tensor fromBytes(Shape shape, DType dtype, Bytes bytes, std::endian order = std::endian::little);

    const Shape& shape() const { return shape_; }
    /// The type that the values were stored in.
    DType dtype() const { return dtype_; }
    std::size_t count() const { return count_; }

    void read(std::size_t first, std::span<double> out) const { (*reader_)(first, out); }
    std::vector<double> values(std::size_t first, std::size_t count) const;
    double at(std::size_t index) const;

    /// The same values under another shape; a smaller one keeps the first values.
    Tensor reshaped(Shape shape) const;

private:
    Shape shape_;
    DType dtype_ = DType::Float64;
    std::size_t count_ = 0;
    std::shared_ptr<const Reader> reader_;
};

}  // namespace npuwb
