#pragma once

#include "core/accuracy/compare_result.h"
#include "core/report/assessment.h"
#include "core/runs/preview/preview.h"

namespace npuwb {

constexpr std::string_view previewStep = "preview";

/// By their main names, each once.
std::vector<std::string> requestedModes(const PreviewRequest& request);

struct EmulatedMode {
    std::string name;
    /// The operators that it rounds.
    std::size_t rewritten = 0;
    /// Those at which a finite value left float16's range, in running order.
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
    /// The mixed modes keep it in float32 anyway.
    bool isBlocked = false;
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
    /// Those of the user's blocklist that the model has no operator of.
    std::vector<std::string> unusedTypes;
    /// Outputs that are empty, or whose shape a mode changes. They make the preview suspect.
    std::vector<std::string> unpairedOutputs;

    Assessment assessment() const;
    Verdict verdict() const { return assessment().verdict(); }
    /// The worst of its outputs.
    Verdict verdictOf(const EmulatedMode& mode) const { return assessMode(compared, mode.name).verdict(); }
    std::size_t unemulatedCount() const;
    /// For `modify_mixlist`; null if no operator needs it.
    Json blocklist() const;
};

Message whyNothingIsEmulated();

PreviewResult readPreview(const RunRecord& run, const Job& job);
Json toJson(const PreviewResult& result);

}  // namespace npuwb
