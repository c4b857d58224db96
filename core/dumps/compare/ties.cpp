#include "core/dumps/compare/ties.h"

#include "core/base/strings.h"
#include "core/dumps/compare/local_errors.h"
#include "core/dumps/compare/tensor_source.h"

namespace npuwb {
namespace {

/// Gets a block of the output, and replaces the NPU's values at its ties.
using TieEraser = std::function<void(const PairBlock&)>;

bool hasTypeLike(const ComparedOperator& op, std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts, [&](std::string_view part) {
        return contains(op.type, part) ||
               std::ranges::any_of(op.originTypes, [&](const std::string& type) { return contains(type, part); });
    });
}

std::optional<TensorPair> openOperand(const std::vector<const ComparedTensor*>& operands, std::size_t index,
                                      const Job& job) {
    return index < operands.size() && operands[index] != nullptr ? loadPair(*operands[index], job) : std::nullopt;
}

TensorPair constantPair(const Shape& shape, double reference, double npu) {
    const auto filled = [&](double value) {
        return Tensor(shape, DType::Float64,
                      [value](std::size_t, std::span<double> out) { std::ranges::fill(out, value); });
    };
    return {filled(reference), filled(npu)};
}

TieEraser crossingsOf(const TensorPair& values, const TensorPair& threshold) {
    return [values, threshold](const PairBlock& block) {
        const auto read = [&](const Tensor& tensor) { return tensor.values(block.first, block.size()); };
        const std::vector<double> reference = read(values.reference);
        const std::vector<double> npu = read(values.candidate);
        const std::vector<double> referenceLevel = read(threshold.reference);
        const std::vector<double> npuLevel = read(threshold.candidate);
        for (std::size_t i = 0; i < block.size(); ++i) {
            if ((reference[i] <=> referenceLevel[i]) != (npu[i] <=> npuLevel[i])) {
                block.candidate[i] = block.reference[i];
            }
        }
    };
}

/// Two places tie if their values are no further apart than their errors.
TieEraser equalLeadersOf(const TensorPair& scores, std::size_t outputs) {
    return [scores, outputs](const PairBlock& block) {
        const auto tiesAlong = [&](std::size_t i, std::size_t length, std::size_t stride) {
            const auto [low, high] = std::minmax(block.reference[i], block.candidate[i]);
            if (length * outputs != scores.count() || !(low >= 0 && high < static_cast<double>(length))) {
                return false;
            }
            const std::size_t row = block.first + i;
            const auto at = [&](double id) {
                const std::size_t place =
                    (row / stride * length + static_cast<std::size_t>(id)) * stride + row % stride;
                return Element{place, scores.reference.at(place), scores.candidate.at(place)};
            };
            const Element one = at(low);
            const Element other = at(high);
            return std::abs(one.reference - other.reference) <=
                   std::abs(one.diff()) + std::abs(other.diff()) + 0x1p-11 * std::abs(one.reference);
        };
        for (std::size_t i = 0; i < block.size(); ++i) {
            std::size_t stride = scores.count();
            for (const std::size_t length : scores.shape()) {
                stride /= length;
                if (block.candidate[i] != block.reference[i] && tiesAlong(i, length, stride)) {
                    block.candidate[i] = block.reference[i];
                }
            }
        }
    };
}

TieEraser tiesFromInputs(const ComparedOperator& op, const TensorPair& output,
                         const std::vector<const ComparedTensor*>& operands, const Job& job) {
    if (op.originNames.size() > 1) {
        return {};
    }
    if (isAnyOf(op.type, {"ArgMax", "ArgMaxV2", "ArgMaxD", "ArgMin", "ArgMinD"})) {
        const std::optional<TensorPair> scores = openOperand(operands, 0, job);
        return scores ? equalLeadersOf(*scores, output.count()) : TieEraser();
    }
    const bool isGradient = isAnyOf(op.type, {"ReluGrad", "LeakyReluGrad"});
    if (!isGradient &&
        !isAnyOf(op.type, {"Greater", "GreaterEqual", "Less", "LessEqual", "Equal", "NotEqual", "Sign"})) {
        return {};
    }
    const std::optional<TensorPair> values = openOperand(operands, isGradient ? 1 : 0, job);
    std::optional<TensorPair> threshold =
        isGradient || operands.size() == 1 ? constantPair(output.shape(), 0, 0) : openOperand(operands, 1, job);
    if (threshold && threshold->count() == 1) {
        threshold = constantPair(output.shape(), threshold->reference.at(0), threshold->candidate.at(0));
    }
    return values && threshold && values->count() == output.count() && threshold->count() == output.count()
               ? crossingsOf(*values, *threshold)
               : TieEraser();
}

TieEraser tiesByCount(const ComparedOperator& op, const ComparedTensor& output, const TensorPair& pair,
                      double inputError, const Job& job) {
    const Metrics metrics = output.metrics.value_or(Metrics());
    const bool rounds = metrics.maxDiff <= 1 && (hasTypeLike(op, {"Floor", "Ceil", "Round", "Rint"}) ||
                                                 (holdsWholeNumbers(output) && hasTypeLike(op, {"Cast", "Quant"})));
    const bool isExact = rounds || holdsWholeNumbers(output);
    const double noise = isExact ? 0 : std::min(0.1, 4 * inputError) * metrics.referenceRms;
    const auto isFlip = [noise, least = isExact ? 0 : 0.25](const PairBlock& block, std::size_t i) {
        return std::abs(block.candidate[i] - block.reference[i]) >
               std::max(noise, least * std::abs(block.reference[i]));
    };
    std::size_t flips = 0;
    scanWhile(pair, job, [&](const PairBlock& block) {
        for (std::size_t i = 0; i < block.size(); ++i) {
            flips += isFlip(block, i) ? 1 : 0;
        }
        return true;
    });
    const double share = rounds ? std::min(0.25, 4 * inputError * std::max(2.0, metrics.referenceRms))
                                : std::min(0.05, (isExact ? 32 : 8) * inputError);
    if (flips == metrics.count || static_cast<double>(flips) > 2 + share * static_cast<double>(metrics.count)) {
        return {};
    }
    return [isFlip](const PairBlock& block) {
        for (std::size_t i = 0; i < block.size(); ++i) {
            block.candidate[i] = isFlip(block, i) ? block.reference[i] : block.candidate[i];
        }
    };
}

}  // namespace

bool isDiscontinuous(const ComparedOperator& op) {
    const auto isWholeOutput = [](const ComparedTensor& tensor) {
        return tensor.isOutput && holdsWholeNumbers(tensor);
    };
    return hasTypeLike(op, {"ReluGrad", "Relu6Grad", "AbsGrad", "MaxPoolGrad", "MaxPool3DGrad", "MaximumGrad",
                            "MinimumGrad", "Greater", "Less", "Equal", "Sign", "Floor", "Ceil", "Round", "Rint"}) ||
           (std::ranges::any_of(op.tensors, isWholeOutput) &&
            (op.originNames.size() > 1 ||
             hasTypeLike(op, {"Arg", "TopK", "Sort", "Cast", "Quant", "Bucketize", "ReluV2"})));
}

TensorPair withoutTies(const ComparedOperator& op, const ComparedTensor& output, const TensorPair& pair,
                       const std::vector<const ComparedTensor*>& operands, double inputError, const Job& job) {
    TieEraser erase = tiesFromInputs(op, pair, operands, job);
    if (!erase) {
        erase = tiesByCount(op, output, pair, inputError, job);
    }
    if (!erase) {
        return pair;
    }
    return {pair.reference,
            Tensor(pair.shape(), DType::Float64, [pair, erase](std::size_t first, std::span<double> out) {
                std::vector<double> reference = pair.reference.values(first, out.size());
                pair.candidate.read(first, out);
                erase({first, reference, out});
            })};
}

}  // namespace npuwb
