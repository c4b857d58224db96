#pragma once

#include "core/request/command_line.h"
#include "core/runs/model_request.h"
#include "core/runs/outcome.h"

namespace npuwb {

constexpr std::string_view captureStep = "capture";
constexpr std::uint64_t defaultCaptureLimit = std::uint64_t{4} << 30;

/// Writes the CPU output of a model's operators, for its first batch, as a reference folder for `npuwb dumps`.
struct CaptureRequest {
    static constexpr std::string_view command = "capture";

    ModelRequest model;
    RunOptions options;
    /// Each is an operator type, or a part of a name in which `*` and `?` are wildcards. By default, all.
    std::vector<std::string> include;
    std::vector<std::string> exclude;
    /// Weights, and whatever else does not depend on the inputs.
    bool withConstants = true;
    bool estimateOnly = false;
    /// In bytes. A larger capture is refused before anything is written.
    std::uint64_t sizeLimit = defaultCaptureLimit;
    /// Those of the NPU runs that it gives dump settings for. The reference is float32 in every case.
    std::vector<std::string> modes;

    bool operator==(const CaptureRequest&) const = default;
};

Options optionsOf(CaptureRequest& request);

/// Bytes, or a number with K, M, G or T, in powers of 1024. Throws `Error`.
std::uint64_t parseCaptureLimit(std::string_view text);

/// Throws `Error`.
RunPlan planCapture(const CaptureRequest& request);
RunOutcome assessCapture(const RunRecord& run, const Job& job = {});

}  // namespace npuwb
