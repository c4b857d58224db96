#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/job.h"
#include "core/io/bytes.h"
#include "core/tensor/shape.h"

namespace npuwb {

/// One row of a statistics dump. The user chooses the columns, so any can be missing. Padding is included.
struct TensorStatistics {
    bool isOutput = false;
    std::size_t index = 0;
    /// As the file names them: "DT_FLOAT16", "NC1HWC0".
    std::string dtype;
    std::string layout;
    /// As stored.
    Shape shape;
    std::optional<std::uint64_t> bytes;
    std::optional<std::uint64_t> count;
    std::optional<double> maximum;
    std::optional<double> minimum;
    std::optional<double> mean;
    std::optional<double> l2Norm;
    std::optional<std::uint64_t> nanCount;
    std::optional<std::uint64_t> negativeInfCount;
    std::optional<std::uint64_t> positiveInfCount;

    /// By the counts, or else by the other columns.
    bool hasNan() const;
    bool hasInf() const;
    /// A float16 tensor reaches ±65504.
    bool isSaturated() const;
};

/// The CSV that `dump_data="stats"` writes for one operator. Throws `Error` with the line.
std::vector<TensorStatistics> readDumpStatistics(const Bytes& file, const Job& job = {});

}  // namespace npuwb
