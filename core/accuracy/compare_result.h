#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/accuracy/checks.h"
#include "core/accuracy/compare_request.h"
#include "core/accuracy/diagnosis/diagnoses.h"
#include "core/accuracy/metrics/details.h"
#include "core/accuracy/pairing/file_pairs.h"
#include "core/accuracy/pairing/input.h"
#include "core/adapter/precision_modes.h"
#include "core/report/assessment.h"

namespace npuwb {

enum class ModeSource { Given, FileName, Default };

/// One output of one candidate against the reference.
struct Comparison {
    /// Its place in the request's candidates.
    std::size_t candidate = 0;
    InputPointer input;
    InputPointer referenceInput;
    /// Short, and different for different candidates.
    std::string name;
    /// The key; empty where neither side has one.
    std::string output;
    /// It is the main output of a single file, such as `Y_hat`.
    bool isMain = false;
    /// Its colour and line style in charts.
    int style = 0;

    /// Copied from the candidate's request.
    std::optional<double> seconds;
    bool isUnproven = false;
    bool isDoubtful = false;

    /// As the user spelled it.
    std::string modeName;
    const PrecisionMode* mode = nullptr;
    ModeSource modeSource = ModeSource::Default;
    double tolerance = 0;
    bool toleranceIsUsers = false;
    /// The criteria that apply to this output.
    std::vector<Criterion> criteria;
    bool toleranceHoldsBesideCriteria = false;

    std::shared_ptr<const MeasuredPair> measured;
    std::optional<Classification> classification;
    Judgement judgement;
    Assessment assessment;
    Message reason;
    std::vector<Message> warnings;

    /// These are computed after the verdict, so a preliminary result does not have them.
    std::optional<Failures> failures;
    std::vector<Diagnosis> diagnoses;
    std::shared_ptr<const Details> details;

    Verdict verdict() const { return assessment.verdict(); }
    const Metrics& metrics() const { return measured->survey.metrics; }
    const Survey& survey() const { return measured->survey; }
    const OutputNature& nature() const { return measured->survey.nature; }
    const AlignedPair& aligned() const { return *measured->aligned; }
    const TensorPair& tensors() const { return measured->aligned->tensors; }
    bool isEmulated() const { return input->content && input->content->emulated; }
    /// Ids and text, unless the user gave them a tolerance.
    bool mustBeEqual() const { return nature().kind == OutputKind::Ids && !toleranceIsUsers; }
    Message toleranceSource() const;
    /// Null if the output fails the usual checks at every tier.
    const ToleranceTier* strictestPassingTier() const;
};

struct NotCompared {
    std::string candidateName;
    std::string output;
    Omission why = Omission::NotChosen;
    std::size_t candidate = 0;
    /// Set if the output cannot be read.
    Message problem;
};

struct CompareResult {
    CompareRequest request;
    InputPointer reference;
    std::string referenceName;
    std::vector<InputPointer> candidates;
    InputPointer labels;
    /// For each candidate.
    std::vector<std::shared_ptr<const OutputPairs>> pairings;
    /// The keys that can be chosen.
    std::vector<std::string> availableKeys;
    std::vector<Comparison> comparisons;
    std::vector<NotCompared> notCompared;

    Assessment assessment() const;
    Verdict verdict() const { return assessment().verdict(); }
    /// The assessment of one candidate. If it has several outputs, each output is a subject.
    Assessment assessmentOf(std::size_t candidate) const;
    bool isEmulated() const;
    bool hasSeveralOutputs() const;
    /// If the request asks for one: a comparison of the fastest candidate whose outputs all pass. Otherwise null.
    const Comparison* recommended() const;
    /// The name of the candidate, with the output where there are several.
    std::string titleOf(const Comparison& comparison) const;
    /// Its candidate's mode, where that is stated and no other candidate has it. Otherwise the candidate's name.
    std::string labelOf(const Comparison& comparison) const;
    /// The first comparison of each candidate.
    std::vector<const Comparison*> firstOfEachCandidate() const;
    /// The places in `comparisons` of each candidate's result for the same output.
    std::vector<std::size_t> placesOfOutput(const Comparison& comparison) const;
    /// The reference, the candidates, then the labels.
    std::vector<InputPointer> inputs() const;
};

/// For a run with one candidate for each mode. A mode without a result fails.
Assessment assessMode(const std::optional<CompareResult>& compared, const std::string& mode);

}  // namespace npuwb
