#include "core/tensor/shape.h"

#include <fmt/format.h>

#include <functional>
#include <numeric>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/number_parse.h"
#include "core/base/strings.h"

namespace npuwb {

std::size_t elementCount(const Shape& shape) {
    return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies());
}

std::optional<std::size_t> checkedByteCount(const Shape& shape, std::size_t valueSize) {
    std::size_t bytes = valueSize;
    for (const std::size_t size : shape) {
        if (__builtin_mul_overflow(bytes, size, &bytes)) {
            return std::nullopt;
        }
    }
    return bytes;
}

Shape squeezed(Shape shape) {
    std::erase(shape, 1);
    return shape;
}

Shape unravel(std::size_t index, const Shape& shape) {
    Shape coordinates(shape.size());
    for (std::size_t axis = shape.size(); axis-- > 0;) {
        coordinates[axis] = index % shape[axis];
        index /= shape[axis];
    }
    return coordinates;
}

std::string formatShape(const Shape& shape) {
    return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

std::string formatIndex(const Shape& coordinates) {
    return fmt::format("[{}]", fmt::join(coordinates, ", "));
}

Shape parseShape(std::string_view text) {
    std::string sizes = lowerCase(text);
    std::ranges::replace_if(
        sizes,
        [](char c) {
            return contains("x,()[]", {&c, 1});
        },
        ' ');
    Shape shape;
    for (const std::string_view size : split(sizes, ' ')) {
        if (!size.empty()) {
            shape.push_back(parseInteger(size).value_or(0));
        }
    }
    if (shape.empty() || shape.size() > limits::rank || checkedByteCount(shape, sizeof(double)).value_or(0) == 0) {
        throw Error(msg("{} is not a shape. Give --shape at most {} sizes, each above zero, such as 256,10.",
                        inQuotes(text), limits::rank));
    }
    return shape;
}

Value shapeValue(Shape* member) {
    Value value =
        wordValue(member, "", parseShape, [](const Shape& shape) { return fmt::to_string(fmt::join(shape, ",")); });
    value.shape = Json::array({"count"});
    value.save = [=] { return Json(*member); };
    value.load = [=](const Json& json) { json.get_to(*member); };
    return value;
}

Value shapeValue(std::optional<Shape>* member) {
    Value value = optionalWordValue(member, "", parseShape,
                                    [](const Shape& shape) { return fmt::to_string(fmt::join(shape, ",")); });
    value.shape = Json::array({"count"});
    value.save = [=] { return *member ? Json(**member) : Json(); };
    value.load = [=](const Json& json) { *member = json.get<Shape>(); };
    return value;
}

}  // namespace npuwb
