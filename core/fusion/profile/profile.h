#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/job.h"
#include "core/io/bytes.h"

namespace npuwb {

enum class ProfileKind { OpSummary, OpStatistic, FusionOp, StepTrace };

struct KernelRun {
    /// Only for ordering: a double loses the last digits.
    double start = 0;
    double microseconds = 0;
};

/// All rows with one name on one device and model. From `op_statistic`, it is a single row with a type and no name.
struct ProfiledKernel {
    std::string device;
    std::string model;
    std::string name;
    std::string type;
    /// The Task Type, such as AI_CORE.
    std::string core;
    std::size_t count = 0;
    double microseconds = 0;
    /// In order of time; empty from `op_statistic`.
    std::vector<KernelRun> runs;

    bool isCollective() const;
};

struct Profile {
    std::vector<std::string> files;
    /// Of the table that gives the times.
    ProfileKind kind = ProfileKind::OpSummary;
    std::size_t rows = 0;
    /// Their duration is N/A.
    std::size_t rowsWithoutTime = 0;
    /// In the order of their first rows.
    std::vector<ProfiledKernel> kernels;
    /// From `fusion_op`: a kernel's original operators.
    std::map<std::string, std::vector<std::string>> fusedOperators;
    /// From the column Step Id, or from `step_trace`.
    std::optional<std::size_t> steps;
    std::vector<Message> notes;

    double microseconds() const;
    double collectiveMicroseconds() const;
    bool hasAutoFusedKernels() const;
};

/// One CSV, gzipped or not; or a folder, of which it reads the latest export for each device, with its slices, its
/// `fusion_op` and its `step_trace`. Columns are found by name. Throws `Error` with the place.
Profile readProfile(const std::string& path, const Job& job = {});

bool looksLikeProfile(const Bytes& file);
/// Looks at a bounded number of names, and never throws.
bool holdsProfile(const std::string& folder);

}  // namespace npuwb
