#include "core/tensor/views.h"

#include <algorithm>
#include <utility>

namespace npuwb {

Tensor concatenated(Shape shape, std::vector<Tensor> parts) {
    std::vector<std::size_t> ends;
    DType dtype = parts.front().dtype();
    for (const Tensor& part : parts) {
        ends.push_back((ends.empty() ? 0 : ends.back()) + part.count());
        dtype = part.dtype() == dtype ? dtype : DType::Float64;
    }
    return {std::move(shape), dtype, [parts = std::move(parts), ends](std::size_t first, std::span<double> out) {
                for (auto part = static_cast<std::size_t>(std::ranges::upper_bound(ends, first) - ends.begin());
                     !out.empty(); ++part) {
                    const std::size_t count = std::min(out.size(), ends[part] - first);
                    parts[part].read(first - (ends[part] - parts[part].count()), out.first(count));
                    out = out.subspan(count);
                    first += count;
                }
            }};
}

Tensor withRows(const Tensor& tensor, std::vector<std::size_t> rows) {
    Shape shape = tensor.shape();
    const std::size_t width = tensor.count() / shape.front();
    shape.front() = rows.size();
    return {shape, tensor.dtype(), [tensor, width, rows = std::move(rows)](std::size_t first, std::span<double> out) {
                while (!out.empty()) {
                    const std::size_t row = rows[first / width];
                    const std::span<double> part = out.first(std::min(out.size(), width - first % width));
                    if (row == missingRow) {
                        std::ranges::fill(part, std::numeric_limits<double>::quiet_NaN());
                    } else {
                        tensor.read(row * width + first % width, part);
                    }
                    out = out.subspan(part.size());
                    first += part.size();
                }
            }};
}

Tensor withColumns(const Tensor& tensor, std::vector<std::size_t> columns) {
    Shape shape = tensor.shape();
    const std::size_t width = std::exchange(shape.back(), columns.size());
    return {
        shape, tensor.dtype(), [tensor, width, columns = std::move(columns)](std::size_t first, std::span<double> out) {
            const std::size_t rowsAtOnce = std::max<std::size_t>(1, 16384 / width);
            const std::size_t endRow = (first + out.size() + columns.size() - 1) / columns.size();
            auto next = out.begin();
            for (std::size_t row = first / columns.size(), column = first % columns.size(); row < endRow;
                 row += rowsAtOnce) {
                const std::vector<double> rows = tensor.values(row * width, std::min(rowsAtOnce, endRow - row) * width);
                for (std::size_t start = 0; start < rows.size(); start += width, column = 0) {
                    for (; column < columns.size() && next != out.end(); ++column) {
                        *next++ = rows[start + columns[column]];
                    }
                }
            }
        }};
}

Tensor columnOf(const Tensor& tensor, std::size_t column) {
    return withColumns(tensor, {column}).reshaped({tensor.shape().begin(), tensor.shape().end() - 1});
}

std::size_t strideOf(const Shape& shape, std::size_t axis) {
    std::size_t stride = 1;
    while (++axis < shape.size()) {
        stride *= shape[axis];
    }
    return stride;
}

Tensor withAxisLast(const Tensor& tensor, std::size_t axis) {
    Shape shape = tensor.shape();
    const auto moved = shape.begin() + static_cast<std::ptrdiff_t>(axis);
    const std::size_t width = *moved;
    const std::size_t stride = strideOf(shape, axis);
    std::rotate(moved, moved + 1, shape.end());
    if (stride == 1 || width == 1) {
        return tensor.reshaped(shape);
    }
    return {shape, tensor.dtype(), [tensor, width, stride](std::size_t first, std::span<double> out) {
                const std::size_t end = first + out.size();
                for (std::size_t row = first / width, rows = 0; row * width < end; row += rows) {
                    rows = std::min(stride - row % stride, (end + width - 1) / width - row);
                    for (std::size_t column = 0; column < width; ++column) {
                        std::size_t index = row * width + column;
                        for (const double value :
                             tensor.values((row / stride * width + column) * stride + row % stride, rows)) {
                            if (index >= first && index < end) {
                                out[index - first] = value;
                            }
                            index += width;
                        }
                    }
                }
            }};
}

Tensor transformed(const Tensor& tensor, std::size_t width, std::function<void(std::span<double>)> change) {
    return {tensor.shape(), DType::Float64,
            [tensor, width, change = std::move(change)](std::size_t first, std::span<double> out) {
                const std::size_t lead = first % width;
                std::vector<double> runs = tensor.values(first - lead, (lead + out.size() + width - 1) / width * width);
                for (std::size_t start = 0; start < runs.size(); start += width) {
                    change({runs.data() + start, width});
                }
                std::copy_n(runs.data() + lead, out.size(), out.begin());
            }};
}

Transposition::Transposition(const Shape& shape, const Shape& axes) {
    for (const std::size_t axis : axes) {
        shape_.push_back(shape[axis]);
        strides_.push_back(strideOf(shape, axis));
    }
}

std::size_t Transposition::sourceOf(std::size_t index) const {
    std::size_t source = 0;
    for (std::size_t axis = shape_.size(); axis-- > 0;) {
        source += index % shape_[axis] * strides_[axis];
        index /= shape_[axis];
    }
    return source;
}

}  // namespace npuwb
