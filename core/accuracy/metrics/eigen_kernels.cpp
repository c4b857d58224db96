#include "core/accuracy/metrics/eigen_kernels.h"

#include <Eigen/Core>

#include <array>

namespace npuwb {
namespace {

using Values = EigenKernels::Values;

Eigen::Map<const Eigen::VectorXd> asVector(Values values) {
    return {values.data(), std::ssize(values)};
}

/// Calls `reduce(r, c)` for the values as a matrix of eight rows, and then for the rest. A sum along those rows is
/// twice as fast as one over a vector, and its order is the same for any width of the processor's vectors.
template <typename Reduce>
void reduceByRows(Values reference, Values candidate, const Reduce& reduce) {
    using Rows = Eigen::Map<const Eigen::Matrix<double, 8, Eigen::Dynamic>>;
    const Eigen::Index columns = std::ssize(reference) / 8;
    reduce(Rows(reference.data(), 8, columns), Rows(candidate.data(), 8, columns));
    if (const std::size_t rest = reference.size() % 8; rest > 0) {
        std::array<double, 8> references{};
        std::array<double, 8> candidates{};
        std::ranges::copy(reference.last(rest), references.begin());
        std::ranges::copy(candidate.last(rest), candidates.begin());
        reduce(Rows(references.data(), 8, 1), Rows(candidates.data(), 8, 1));
    }
}

template <typename RowSums>
[[gnu::always_inline]] inline double totalOf(const RowSums& rowSums) {
    const Eigen::Vector<double, 8> rows = rowSums;
    return ((rows[0] + rows[1]) + (rows[2] + rows[3])) + ((rows[4] + rows[5]) + (rows[6] + rows[7]));
}

double maxDiffOf(Values reference, Values candidate) {
    return (asVector(candidate) - asVector(reference)).cwiseAbs().maxCoeff();
}

PairSums<double> pairSumsOf(Values reference, Values candidate) {
    PairSums<double> sums;
    reduceByRows(reference, candidate, [&](const auto& r, const auto& c) {
        const auto d = c - r;
        sums.diff += totalOf(d.rowwise().sum());
        sums.absDiff += totalOf(d.cwiseAbs().rowwise().sum());
        sums.diffSquared += totalOf(d.rowwise().squaredNorm());
        sums.reference += totalOf(r.rowwise().sum());
        sums.referenceSquared += totalOf(r.rowwise().squaredNorm());
        sums.candidateSquared += totalOf(c.rowwise().squaredNorm());
        sums.product += totalOf(r.cwiseProduct(c).rowwise().sum());
    });
    return sums;
}

PairSums<long double> wideSumsOf(Values reference, Values candidate) {
    const auto references = asVector(reference);
    const auto candidates = asVector(candidate);
    const auto r = references.cast<long double>();
    const auto c = candidates.cast<long double>();
    const auto d = c - r;
    return {d.sum(), d.cwiseAbs().sum(), d.squaredNorm(), r.sum(), r.squaredNorm(), c.squaredNorm(), r.dot(c)};
}

}  // namespace

const EigenKernels* NPUWB_KERNELS_NAME() {
    static constexpr EigenKernels kernels{maxDiffOf, pairSumsOf, wideSumsOf};
    return &kernels;
}

}  // namespace npuwb
