#pragma once

#include "core/accuracy/compare_result.h"
#include "core/fusion/cases.h"
#include "core/fusion/profile/gain.h"
#include "core/fusion/report.h"
#include "core/report/assessment.h"

namespace npuwb {

enum class Fused {
    /// There is no graph from after the fusion pass.
    Unknown,
    No,
    /// Some of the expected group are fused, but not all into one node.
    InPart,
    Yes,
};

/// The result of one case, or of the user's script.
struct FusionCaseResult {
    std::string name;
    /// Null unless it is one of the generated cases.
    const FusionCase* expected = nullptr;
    Fused fused = Fused::Unknown;
    std::vector<std::string> fusedNodes;
    /// The graphs or the profile without fusion hold an auto-fused node too.
    bool isFusedWhenOff = false;
    bool hasGraphWhenOff = false;
    /// The outputs with fusion, against the CPU's or else against those without.
    std::optional<CompareResult> compared;
    bool isAgainstCpu = false;
    /// The CPU's outputs were asked for, and are not there.
    bool lacksCpuOutputs = false;
    /// Of the outputs without fusion against the CPU's.
    std::optional<Verdict> unfusedAccuracy;
    bool isProven = false;
    std::optional<FusionGain> gain;
    /// Set if a profile is the built-in sample.
    Message stamp;
    /// Steps that failed, and outputs that cannot be compared.
    std::vector<Callout> failures;
    /// What prevents a pass, beside the flags above.
    std::vector<Assessment::Gap> doubts;
    /// What is missing, and how to get it.
    std::vector<Message> gaps;

    /// The outputs with fusion that the reference lacks.
    std::vector<std::string> outputsWithoutReference() const;
    /// The comparison whose elements are furthest off, or null.
    const Comparison* worstOutput() const;
    Assessment assessment() const;
    Verdict verdict() const { return assessment().verdict(); }
};

struct FusionResult {
    /// Missing for folders copied off a server.
    std::optional<RunRecord> run;
    FusionFolders folders;
    std::vector<FusionCaseResult> cases;

    Assessment assessment() const;
    Verdict verdict() const { return assessment().verdict(); }
};

FusionResult readFusionFolders(const FusionFolders& folders, const Job& job);
FusionResult readFusionRun(const RunRecord& run, const Job& job);

}  // namespace npuwb
