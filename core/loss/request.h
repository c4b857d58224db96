#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/json.h"
#include "core/request/command_line.h"

namespace npuwb {

struct LossRequest {
    static constexpr std::string_view command = "loss";

    std::string reference;
    std::string candidate;
    /// Without one, each log's main loss.
    std::optional<std::string> series;
    /// A regular expression that finds the values, in place of the built-in forms.
    std::optional<std::string> pattern;
    /// The user says that randomness was fixed, so the runs must agree point by point.
    bool seeded = false;
    /// How far a point of a seeded run may be off, as a share.
    std::optional<double> tolerance;
    std::vector<std::string> moreReferences;
    std::vector<std::string> moreCandidates;

    /// The references, then the candidates.
    std::vector<std::string> paths() const;
    bool isComplete() const { return !reference.empty() && !candidate.empty(); }
    bool isSample() const;
    bool operator==(const LossRequest&) const = default;
};

Options optionsOf(LossRequest& request);
LossRequest sampleLossRequest();

/// Dropping two or more logs starts a new comparison. One log fills or replaces a side. Names such as "gpu" and "npu"
/// decide the side.
LossRequest withDroppedLogs(LossRequest request, const std::vector<std::string>& paths);

}  // namespace npuwb
