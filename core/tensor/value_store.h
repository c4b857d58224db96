#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/tensor/tensor.h"

namespace npuwb {

/// Collects an unknown number of parsed values without ever moving them, so peak memory is only their own size. Values
/// are stored as float32 for as long as that is exact, since most were float32 before they were printed.
class ValueStore {
public:
    void append(std::span<const double> values);
    std::size_t size() const { return size_; }

    /// Hands the values over.
    Tensor toTensor(Shape shape, DType dtype) &&;

private:
    struct Page {
        std::shared_ptr<char> bytes;
        std::size_t capacity = 0;
        std::size_t size = 0;
        DType stored = DType::Float32;
    };

    std::vector<Page> pages_;
    std::size_t size_ = 0;
};

}  // namespace npuwb
