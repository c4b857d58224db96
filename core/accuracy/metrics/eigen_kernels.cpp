#include "core/accuracy/metrics/eigen_kernels.h"

#include <Eigen/Core>

#include <algorithm>

namespace npuwb {
namespace {

using Values = EigenKernels::Values;

Eigen::Map<const Eigen::VectorXd> asVector(Values values) {
    return {values.data(), std::ssize(values)};
}

/// Four values at a time, whatever the width of the processor's vectors, so that the order of the sums is fixed.
using Lanes = Eigen::Array4d;

double totalOf(const Lanes& lanes) {
    return (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]);
}

/// All in one pass, which is twice as fast as a reduction for each.
PairSums<double> pairSumsOf(Values reference, Values candidate) {
    const Lanes zero = Lanes::Zero();
    PairSums<Lanes> sums{zero, zero, zero, zero, zero, zero, zero, zero};
    const auto add = [&](const Lanes& r, const Lanes& c) __attribute__((always_inline)) {
        const Lanes d = c - r;
        sums.diff += d;
        sums.absDiff += d.abs();
        sums.diffSquared += d.square();
        sums.reference += r;
        sums.referenceSquared += r.square();
        sums.candidateSquared += c.square();
        sums.product += r * c;
        sums.maxDiff = sums.maxDiff.max(d.abs());
    };
    const Eigen::Index rest = std::ssize(reference) % Lanes::SizeAtCompileTime;
    for (Eigen::Index i = 0; i < std::ssize(reference) - rest; i += Lanes::SizeAtCompileTime) {
        add(Lanes::Map(reference.data() + i), Lanes::Map(candidate.data() + i));
    }
    const auto lastOf = [&](Values values) {
        Lanes last = zero;
        std::ranges::copy(values.last(static_cast<std::size_t>(rest)), last.data());
        return last;
    };
    add(lastOf(reference), lastOf(candidate));
    return {totalOf(sums.diff),      totalOf(sums.absDiff),          totalOf(sums.diffSquared),
            totalOf(sums.reference), totalOf(sums.referenceSquared), totalOf(sums.candidateSquared),
            totalOf(sums.product),   sums.maxDiff.maxCoeff()};
}

PairSums<long double> wideSumsOf(Values reference, Values candidate) {
    const auto references = asVector(reference);
    const auto candidates = asVector(candidate);
    const auto r = references.cast<long double>();
    const auto c = candidates.cast<long double>();
    const auto d = c - r;
    return {d.sum(),         d.cwiseAbs().sum(), d.squaredNorm(), r.sum(),
            r.squaredNorm(), c.squaredNorm(),    r.dot(c),        d.cwiseAbs().maxCoeff()};
}

}  // namespace

const EigenKernels* NPUWB_KERNELS_NAME() {
    static constexpr EigenKernels kernels{pairSumsOf, wideSumsOf};
    return &kernels;
}

}  // namespace npuwb
