#pragma once

#include "core/accuracy/compare_result.h"
#include "core/report/assessment.h"
#include "core/runs/preview/preview.h"

namespace npuwb {

constexpr std::string_view previewStep = "preview";

/// By their main names, each once.
std::vector<std::string> requestedModes(const PreviewRequest& request);

bool isMixedMode(std::string_view mode);

struct EmulatedMode {
    std::string name;
    /// The operators that it rounds.
    std::size_t rewritten = 0;
    /// The operators at which a finite value left float16's range, in running order.
    std::vector<std::string> overflowed;
    /// What TensorFlow said, if it failed.
    std::string error;
};

/// An operator whose float32 values fit float16 badly.
struct RangeFinding {
    enum class Kind { Exceeds, Approaches, Underflows };

    std::string name;
    std::string type;
    Kind kind = Kind::Exceeds;
    /// The largest magnitude of the tensor concerned.
    double peak = 0;
    bool isOutput = false;
    /// Under mixed_float16 it stays in float32 anyway.
    bool isBlocked = false;
    /// The tensor does not depend on the inputs.
    bool isConstant = false;
};

struct PreviewResult {
    RunRecord run;
    PreviewRequest request;
    ChipFamily chip;
    std::vector<EmulatedMode> modes;
    std::vector<std::string> lackingModes;
    /// Missing if no mode gave an output.
    std::optional<CompareResult> compared;
    std::size_t emulatedOperators = 0;
    /// How many there are of each type.
    std::map<std::string, std::size_t> unemulated;
    /// In running order.
    std::vector<RangeFinding> ranges;
    /// What `Rules.lists_used` returned. Null for a run that had only an approximation of CANN's lists.
    Json lists;
    /// About the entries of the user's blocklist that have no effect.
    std::vector<Message> blocklistWarnings;
    /// The user's blocklist, plus the operator types whose values do not fit float16. Null unless mixed_float16 passes
    /// only with this list.
    Json advisedBlocklist;
    /// The builder drew random weights, and loaded no others.
    bool isUntrained = false;
    /// Outputs that are empty, or whose shape a mode changes. They make the preview suspect.
    std::vector<std::string> unpairedOutputs;

    Assessment assessment() const;
    Verdict verdict() const { return assessment().verdict(); }
    /// The worst of its outputs.
    Verdict verdictOf(const EmulatedMode& mode) const { return assessMode(compared, mode.name).verdict(); }
    /// That mode was emulated, and did not pass.
    bool misses(std::string_view name) const;
    std::size_t unemulatedCount() const;
    /// Reasons why the model may not pass even if every mode passes.
    std::vector<Message> doubts() const;
    /// The tune command for the most useful 16-bit mode that does not pass; empty if there is none.
    std::string tuneCommand() const;
};

PreviewResult readPreview(const RunRecord& run, const Job& job);
Json toJson(const PreviewResult& result);

}  // namespace npuwb
