#include "core/accuracy/metrics/eigen_kernels.h"

#include <Eigen/Core>

namespace npuwb {
namespace {

using Values = EigenKernels::Values;

Eigen::Map<const Eigen::VectorXd> asVector(Values values) {
    return {values.data(), std::ssize(values)};
}

/// Eigen would start the sum of a plain vector at an aligned address, so its last digit would depend on that address.
template <typename Vector>
auto sumOf(const Vector& vector) {
    return (vector * typename Vector::Scalar(1)).sum();
}

double maxDiffOf(Values reference, Values candidate) {
    return (asVector(candidate) - asVector(reference)).cwiseAbs().maxCoeff();
}

template <typename Number>
PairSums<Number> pairSumsOf(Values reference, Values candidate) {
    const auto references = asVector(reference);
    const auto candidates = asVector(candidate);
    const auto& r = references.cast<Number>();
    const auto& c = candidates.cast<Number>();
    const auto d = c - r;
    return {d.sum(), d.cwiseAbs().sum(), d.squaredNorm(), sumOf(r), r.squaredNorm(), c.squaredNorm(), r.dot(c)};
}

SliceSums sliceSumsOf(Values reference, Values candidate) {
    const auto r = asVector(reference);
    const auto c = asVector(candidate);
    std::size_t nonZero = 0;
    for (const double value : reference) {
        nonZero += value != 0 ? 1 : 0;
    }
    return {.count = static_cast<double>(r.size()),
            .nonZero = static_cast<double>(nonZero),
            .sum = sumOf(r),
            .squares = r.squaredNorm(),
            .largest = r.cwiseAbs().maxCoeff(),
            .errorSquares = (c - r).squaredNorm(),
            .largestError = maxDiffOf(reference, candidate)};
}

}  // namespace

const EigenKernels* NPUWB_KERNELS_NAME() {
    static constexpr EigenKernels kernels{maxDiffOf, pairSumsOf<double>, pairSumsOf<long double>, sliceSumsOf};
    return &kernels;
}

}  // namespace npuwb
