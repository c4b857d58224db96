#pragma once

#include <optional>

#include "core/project/migration.h"

namespace npuwb {

/// What the steps of one migration learn from each other.
struct StepContext {
    /// For a project without predictions of its own.
    struct LentComparison {
        CompareRequest request;
        Message run;
        Assessment ofRun;
    };

    Migration& migration;
    Job job;
    std::optional<Target> target;
    std::optional<LentComparison> lent;

    const Project& project() const { return migration.project; }
    void noteStamp(const Message& stamp) { migration.holdsUnrealData |= !stamp.empty(); }
};

// The steps that are more than one request, or that depend on others.
std::optional<StepReport> assessEnvironmentStep(StepContext& context);
std::optional<StepReport> assessPortStep(StepContext& context);
std::optional<StepReport> assessConfigureStep(StepContext& context);
std::optional<StepReport> assessPredictionsStep(StepContext& context);
std::optional<StepReport> assessFusionStep(StepContext& context);
std::optional<StepReport> assessRunsStep(StepContext& context);

}  // namespace npuwb
