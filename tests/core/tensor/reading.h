#pragma once

#include "core/tensor/array_choice.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {

inline Array readArray(const std::string& content, const std::optional<std::string>& key = {},
                       const ArrayHints& hints = {}, const std::string& name = "file") {
    return chooseArray(readTensorFile(bytesInMemory(name, content)), {key}).open(hints, {});
}

inline std::string readError(const std::string& content, const std::optional<std::string>& key = {}) {
    return errorOf([&] { readArray(content, key); });
}

inline void expectArray(const Array& array, const Shape& shape, const Values& values) {
    EXPECT_EQ(array.tensor.shape(), shape);
    EXPECT_THAT(valuesOf(array.tensor), testing::Pointwise(testing::NanSensitiveDoubleEq(), values));
}

inline std::string notesOf(const Array& array) {
    return joinMessages(array.notes).text();
}

}  // namespace npuwb::test
