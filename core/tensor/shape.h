#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/request/value.h"

namespace npuwb {

using Shape = std::vector<std::size_t>;

std::size_t elementCount(const Shape& shape);

/// The bytes that an array needs; nothing if that overflows, as a hostile header's product can.
std::optional<std::size_t> checkedByteCount(const Shape& shape, std::size_t valueSize);

/// Without its axes of size 1.
Shape squeezed(Shape shape);

/// The coordinates of an element of a C-order array.
Shape unravel(std::size_t index, const Shape& shape);

/// As NumPy prints it: "(256, 10)", "(6,)".
std::string formatShape(const Shape& shape);
/// "[12, 3]".
std::string formatIndex(const Shape& coordinates);

/// Takes "6,4", "6x4" and "(6, 4)". Throws `Error` otherwise.
Shape parseShape(std::string_view text);

Value shapeValue(Shape* member);
Value shapeValue(std::optional<Shape>* member);

}  // namespace npuwb
