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
    /// The log of its run does not show that an NPU computed it, so it is suspect at best.
    bool unproven = false;
    /// Its run had missing files or found the result of an earlier run, so it is suspect at best.
    bool doubtful = false;
    /// It may be identical to the reference without being suspect, as in a fusion test.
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
    /// Every output is compared with or without this. It only adds the main output's key to the names of its problems.
    bool allKeys = false;
    std::map<std::string, OutputRule> outputs;
    std::optional<std::string> dtype;
    std::optional<Shape> shape;
    /// Replaces the tolerance of each mode.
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

/// The settings by which a sweep or a preview judges its results.
struct RunJudging {
    std::optional<double> tolerance;
    /// Only their tolerances are used.
    std::map<std::string, OutputRule> outputs;
    std::optional<std::string> labels;
    std::optional<std::string> labelsKey;
    Standards standards;

    bool operator==(const RunJudging&) const = default;

    /// A request with these settings and no files yet.
    CompareRequest comparison() const;
    /// Throws `Error` for labels that cannot be read, so that the user learns this before the run and not after it.
    void requireUsable() const;
};

Options optionsOf(RunJudging& judging);

/// The built-in sample, which is emulated on CPU.
CompareRequest sampleCompareRequest();

}  // namespace npuwb
