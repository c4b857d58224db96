#include "core/dumps/compare/local_errors.h"

#include "core/accuracy/metrics/slices.h"
#include "core/accuracy/metrics/survey.h"
#include "core/dumps/compare/cause.h"

namespace npuwb {
namespace {

/// Smaller differences may come from values that underflowed in float16.
constexpr double leastLocalDiff = 1e-4;

void raiseError(ComparedTensor& tensor, double error, ErrorBasis basis) {
    if (error > tensor.error.value_or(0)) {
        tensor.error = error;
        tensor.basis = basis;
    }
}

/// In noise, the share of values that are off by a quarter is about three times the relative error.
bool hasManyGrossErrors(const Metrics& metrics) {
    return static_cast<double>(metrics.offByQuarter) >
           3 + 10 * metrics.relativeL2.value_or(0) * static_cast<double>(metrics.count);
}

/// A lower bound of the largest difference among the values that are off by a tenth or more.
double grossestDiff(const Metrics& metrics) {
    return std::max(metrics.grossest ? std::abs(metrics.grossest->diff()) : 0,
                    metrics.maxNoisyReference.value_or(0) / 10);
}

}  // namespace

double roundingOf(const ComparedTensor& tensor) {
    const auto isOfType = [&](std::string_view type) { return tensor.dtype == type || tensor.referenceDtype == type; };
    return isOfType("bfloat16") ? 0x1p-8 : isOfType("float16") ? 0x1p-11 : 0x1p-24;
}

bool holdsWholeNumbers(const ComparedTensor& tensor) {
    return tensor.dtype == "bool" || tensor.dtype.starts_with("int") || tensor.dtype.starts_with("uint");
}

void measureSmallValues(ComparedTensor& tensor, const TensorPair& pair, const Job& job) {
    if (!tensor.metrics || tensor.metrics->maxDiff.value_or(0) <= leastLocalDiff || holdsWholeNumbers(tensor)) {
        return;
    }
    const double largest = tensor.metrics->reference.maxMagnitude;
    if (largest < (hasManyGrossErrors(*tensor.metrics) ? 10 : 256) || levelsInGaps([&] {
                                                                          std::vector<double> magnitudes =
                                                                              sampleMagnitudes(pair.reference);
                                                                          magnitudes.push_back(largest);
                                                                          return magnitudes;
                                                                      }())
                                                                          .empty()) {
        return;
    }
    for (const SmallPart& part : surveyPair(pair, {}, job).smallParts) {
        // Near-zero values that remain when a sum cancels are only noise, so they are not judged on their own scale.
        const bool hasScale = part.metrics.reference.maxMagnitude > leastLocalDiff ||
                              part.metrics.maxDiff > std::min(0.1, roundingOf(tensor) * largest);
        if (hasScale && part.metrics.maxDiff > leastLocalDiff) {
            raiseError(tensor, part.metrics.relativeL2.value_or(0), ErrorBasis::SmallValues);
        }
    }
}

void measureMisplacedInfinities(ComparedTensor& tensor, const TensorPair& pair, const Job& job) {
    if (!tensor.metrics || tensor.metrics->nonFiniteMismatches == 0 || hasUnexplainedOverflow(tensor)) {
        return;
    }
    const auto isMisplaced = [](double reference, double npu) {
        // A chip that saturates writes ±65504 instead of Inf, and later operators may scale that value.
        const bool standsForIt =
            std::signbit(reference) == std::signbit(npu) && std::min(std::abs(reference), std::abs(npu)) >= 1000;
        return (std::isinf(reference) || std::isinf(npu)) && !std::isnan(reference) && !standsForIt;
    };
    scanWhile(pair, job, [&](const PairBlock& block) {
        for (std::size_t i = 0; i < block.size(); ++i) {
            if (isMisplaced(block.reference[i], block.candidate[i])) {
                tensor.error = std::max(tensor.error.value_or(0), 1.0);
                tensor.basis = ErrorBasis::Infinities;
                return false;
            }
        }
        return true;
    });
}

bool mayHideWrongSlice(const Metrics& metrics, double noise) {
    const double grossest = grossestDiff(metrics);
    return std::min(2.5 * grossest, metrics.maxDiff.value_or(0)) > std::max(noise, leastLocalDiff) &&
           (grossest > 12 * metrics.rmse.value_or(0) || hasManyGrossErrors(metrics));
}

void measureWorstSlice(ComparedTensor& tensor, const TensorPair& pair, double noise, const Job& job) {
    constexpr double sliceLimit = 0.25;
    SliceMeasurer slices(pair.shape(), 1, std::max(noise, leastLocalDiff), false);
    measure(pair, job,
            {.onBlock = [&](const MeasuredBlock& block) { slices.add(block); },
             .width = slices.width(),
             .mostParts = slices.mostParts()});
    if (const double worst = slices.finish().relative.figure; worst >= sliceLimit) {
        raiseError(tensor, worst, ErrorBasis::Slice);
    }
}

bool measureUpdate(ComparedTensor& tensor, const TensorPair& pair, const Tensor& before, const Job& job) {
    double stepSquares = 0;
    double diffSquares = 0;
    double product = 0;
    double valueSquares = 0;
    scanWhile(pair, job, [&](const PairBlock& block) {
        const std::vector<double> old = before.values(block.first, block.size());
        for (std::size_t i = 0; i < block.size(); ++i) {
            const double step = block.reference[i] - old[i];
            const double diff = block.candidate[i] - block.reference[i];
            stepSquares += step * step;
            diffSquares += diff * diff;
            product += step * diff;
            valueSquares += old[i] * old[i];
        }
        return true;
    });
    const double rounding = roundingOf(tensor);
    if (!std::isfinite(stepSquares + diffSquares) || stepSquares <= rounding * rounding * valueSquares) {
        return false;
    }
    // Only the difference along the step counts, so that noise in the old values averages out.
    const double error = std::abs(product) / stepSquares;
    const double scatter =
        std::sqrt(std::max(0.0, diffSquares / stepSquares - error * error) / static_cast<double>(pair.count()));
    const double lostToRounding = rounding * std::sqrt(valueSquares / stepSquares) / 2;
    if (error >= std::max({dumpDriftLimit, 4 * scatter, lostToRounding})) {
        raiseError(tensor, error, ErrorBasis::Update);
        return true;
    }
    return 4 * scatter < 0.5;
}

}  // namespace npuwb
