#pragma once

#include "core/accuracy/checks.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {

inline TensorPair pairOf(const Values& reference, const Values& candidate, Shape shape = {},
                         DType dtype = DType::Float64) {
    shape = shape.empty() ? Shape{reference.size()} : shape;
    return {Tensor::fromValues(shape, reference, dtype), Tensor::fromValues(shape, candidate, dtype)};
}

inline MeasuredPair measuredOf(const TensorPair& pair, std::optional<OutputKind> kind = std::nullopt) {
    const OutputNature nature = kind ? *natureAs(*kind, {}, pair.reference) : findNature(pair, false, {});
    return {std::make_shared<const AlignedPair>(AlignedPair{pair}), surveyPair(pair, nature)};
}

inline Judgement judgementOf(const TensorPair& pair, double tolerance = 1e-2,
                             std::optional<OutputKind> kind = std::nullopt) {
    return judgeOutput(measuredOf(pair, kind), {tolerance}, std::nullopt);
}

/// The ids of the checks that do not pass.
inline std::vector<std::string> brokenChecks(const TensorPair& pair, double tolerance = 1e-2) {
    std::vector<std::string> ids;
    for (const OutputCheck& one : judgementOf(pair, tolerance).checks) {
        ids.insert(ids.end(), one.passes() ? 0 : 1, one.check.id);
    }
    return ids;
}

inline Values softmaxRows(Values values, std::size_t width) {
    for (std::size_t first = 0; first < values.size(); first += width) {
        const std::span row(&values[first], width);
        double sum = 0;
        for (double& value : row) {
            sum += value = std::exp(value);
        }
        std::ranges::transform(row, row.begin(), [sum](double value) { return value / sum; });
    }
    return values;
}

}  // namespace npuwb::test
