#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/accuracy/compare_request.h"
#include "core/accuracy/diagnosis/diagnoses.h"
#include "core/accuracy/input.h"
#include "core/accuracy/metrics/details.h"
#include "core/report/assessment.h"

namespace npuwb {

/// The part of a comparison that no tolerance or mode changes.
struct MeasuredPair {
    AlignedPair aligned;
    Metrics metrics;
};

enum class ModeSource { Given, FileName, Default };

/// One output of one candidate against the reference.
struct Comparison {
    /// Its place in the request's candidates.
    std::size_t candidate = 0;
    InputPointer input;
    /// Short, and different for different candidates.
    std::string name;
    /// The key; empty where neither side has one.
    std::string output;
    /// Its colour and line style in charts.
    int style = 0;

    /// As its candidate's request says.
    std::optional<double> seconds;
    bool isUnproven = false;
    bool isDoubtful = false;

    /// As the user spelled it.
    std::string modeName;
    const PrecisionMode* mode = nullptr;
    ModeSource modeSource = ModeSource::Default;
    double tolerance = 0;
    bool toleranceIsUsers = false;

    std::shared_ptr<const MeasuredPair> measured;
    Assessment assessment;
    Message reason;
    std::vector<Message> warnings;

    /// These follow the verdict, and are missing from a preliminary result.
    std::optional<Failures> failures;
    std::vector<Diagnosis> diagnoses;
    std::optional<Classification> classification;
    std::shared_ptr<const Details> details;

    Verdict verdict() const { return assessment.verdict(); }
    const Metrics& metrics() const { return measured->metrics; }
    const AlignedPair& aligned() const { return measured->aligned; }
    const TensorPair& tensors() const { return measured->aligned.tensors; }
    bool isEmulated() const { return input->content && input->content->emulated; }
    Message toleranceSource() const;
};

struct NotCompared {
    enum class Why {
        /// Makes the whole result suspect.
        MissingFromCandidate,
        MissingFromReference,
        Excluded,
        NotChosen,
    };

    std::string candidateName;
    std::string output;
    Why why = Why::NotChosen;
    std::size_t candidate = 0;
};

struct CompareResult {
    CompareRequest request;
    InputPointer reference;
    std::string referenceName;
    std::vector<InputPointer> candidates;
    InputPointer labels;
    /// The keys that can be chosen.
    std::vector<std::string> availableKeys;
    std::vector<Comparison> comparisons;
    std::vector<NotCompared> notCompared;

    Assessment assessment() const;
    Verdict verdict() const { return assessment().verdict(); }
    /// The part of that for one candidate. With several outputs, they are its subjects.
    Assessment assessmentOf(std::size_t candidate) const;
    bool isEmulated() const;
    bool hasSeveralOutputs() const;
    /// If the request asks for one: a comparison of the fastest candidate whose outputs all pass. Otherwise null.
    const Comparison* recommended() const;
    /// The name of the candidate, with the output where there are several.
    std::string titleOf(const Comparison& comparison) const;
    /// The reference, the candidates, then the labels.
    std::vector<InputPointer> inputs() const;
};

/// For a run with one candidate for each mode. A mode without a result fails.
Assessment assessMode(const std::optional<CompareResult>& compared, const std::string& mode);

}  // namespace npuwb
