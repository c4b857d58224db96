#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/accuracy/standards.h"
#include "core/base/json.h"
#include "core/request/command_line.h"
#include "core/tensor/shape.h"

namespace npuwb {

struct CandidateRequest {
    std::string path;
    /// Without one, it is guessed from the path.
    std::optional<std::string> mode;
    /// How long the run that made it took.
    std::optional<double> seconds;
    /// Its run's log does not show that an NPU computed it, so at best it is suspect.
    bool unproven = false;
    /// Its run lacked files, or met an earlier result, so at best it is suspect too.
    bool doubtful = false;
    /// Its run may rightly give the reference's very bits, as a fusion test does.
    bool mayBeEqual = false;

    bool operator==(const CandidateRequest&) const = default;
};

struct OutputRule {
    std::optional<double> tolerance;
    bool excluded = false;

    bool operator==(const OutputRule&) const = default;
};

/// All that a comparison depends on, apart from the content of its files.
struct CompareRequest {
    static constexpr std::string_view command = "compare";

    std::string reference;
    std::vector<CandidateRequest> candidates;
    std::optional<std::string> key;
    /// Every output is compared anyway. This also puts the main one's key into the names of its problems.
    bool allKeys = false;
    std::map<std::string, OutputRule> outputs;
    std::optional<std::string> dtype;
    std::optional<Shape> shape;
    /// Replaces the modes' own.
    std::optional<double> tolerance;
    std::optional<std::string> labels;
    std::optional<std::string> labelsKey;
    /// Name the fastest candidate that passes.
    bool recommend = false;
    /// Also compute `Details`.
    bool full = false;
    Standards standards;

    bool operator==(const CompareRequest&) const = default;

    bool isComplete() const { return !reference.empty() && !candidates.empty(); }
    /// The reference, the candidates, then the labels.
    std::vector<std::string> paths() const;
};

Options optionsOf(CompareRequest& request);

/// What a sweep or a preview is told about how to judge its results.
struct RunJudging {
    std::optional<double> tolerance;
    /// Only their tolerances are used.
    std::map<std::string, OutputRule> outputs;
    std::optional<std::string> labels;
    std::optional<std::string> labelsKey;
    Standards standards;

    bool operator==(const RunJudging&) const = default;

    /// A request that lacks only its files.
    CompareRequest comparison() const;
    /// Throws `Error` for labels that cannot be read, which should not wait until the run has ended.
    void requireUsable() const;
};

Options optionsOf(RunJudging& judging);

/// The built-in sample, which is emulated on CPU.
CompareRequest sampleCompareRequest();

}  // namespace npuwb
