#include "core/tensor/tensor.h"

#include <algorithm>
#include <array>

namespace npuwb {

Tensor::Tensor(Shape shape, DType dtype, Reader reader)
    : shape_(std::move(shape)),
      dtype_(dtype),
      count_(elementCount(shape_)),
      reader_(std::make_shared<const Reader>(std::move(reader))) {}

Tensor Tensor::fromValues(Shape shape, std::vector<double> values, DType dtype) {
    return {std::move(shape), dtype, [values = std::move(values)](std::size_t first, std::span<double> out) {
                std::copy_n(values.data() + first, out.size(), out.begin());
            }};
}

Tensor Tensor::fromBytes(Shape shape, DType dtype, Bytes bytes, std::endian order) {
    const std::size_t size = dtypeSize(dtype);
    return {std::move(shape), dtype, [=, bytes = std::move(bytes)](std::size_t first, std::span<double> out) {
                alignas(64) std::array<char, 65536> block;
                while (!out.empty()) {
                    const std::size_t count = std::min(out.size(), block.size() / size);
                    bytes->read(first * size, {block.data(), count * size});
                    for (std::size_t i = 0; order == std::endian::big && i < count; ++i) {
                        std::reverse(block.data() + i * size, block.data() + (i + 1) * size);
                    }
                    widen(dtype, block.data(), out.first(count));
                    out = out.subspan(count);
                    first += count;
                }
            }};
}

std::vector<double> Tensor::values(std::size_t first, std::size_t count) const {
    std::vector<double> block(count);
    read(first, block);
    return block;
}

double Tensor::at(std::size_t index) const {
    double value = 0;
    read(index, {&value, 1});
    return value;
}

Tensor Tensor::reshaped(Shape shape) const {
    Tensor view = *this;
    view.count_ = elementCount(shape);
    view.shape_ = std::move(shape);
    return view;
}

}  // namespace npuwb
