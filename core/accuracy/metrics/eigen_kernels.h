#pragma once

#include <cstddef>
#include <span>

namespace npuwb {

/// With r the reference, c the candidate and d = c - r.
template <typename Number>
struct PairSums {
    Number diff = 0;
    Number absDiff = 0;
    Number diffSquared = 0;
    Number reference = 0;
    Number referenceSquared = 0;
    Number candidateSquared = 0;
    Number product = 0;
    Number maxDiff = 0;
};

/// The metrics as Eigen expressions. The values must be finite.
struct EigenKernels {
    using Values = std::span<const double>;

    PairSums<double> (*sums)(Values reference, Values candidate);
    /// For values whose squares a double cannot hold.
    PairSums<long double> (*wideSums)(Values reference, Values candidate);
};

/// The kernels for the widest vectors that this processor has.
const EigenKernels& eigenKernels();

// `eigen_kernels.cpp` is compiled once for each of these. Only they are visible outside it.
extern "C" {
const EigenKernels* eigenKernelsBaseline();
const EigenKernels* eigenKernelsAvx2();
const EigenKernels* eigenKernelsAvx512();
}

}  // namespace npuwb
