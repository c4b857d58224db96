#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/fusion/fusion_report.h"
#include "core/fusion/fusion_run.h"
#include "core/runs/capture.h"
#include "core/runs/preview.h"
#include "core/runs/run_outcome.h"
#include "core/runs/sweep.h"

namespace npuwb {
namespace {

struct RunKind {
    std::string_view id;
    RunPlan (*planAgain)(const RunRecord&);
    RunOutcome (*assess)(const RunRecord&, const Job&);
};

const RunKind& kindOfRun(const RunRecord& run) {
    static const std::vector<RunKind> kinds = {
        {"capture", planCaptureAgain, assessCapture},
        {"fusion", planFusionRunAgain, assessFusionRun},
        {"preview", planPreviewAgain, assessPreview},
        {"sweep", planSweepAgain, assessSweep},
    };
    const auto kind = std::ranges::find(kinds, run.kind, &RunKind::id);
    if (kind == kinds.end()) {
        throw Error::in(run.folder,
                        msg("this version knows no run of the kind {}. Upgrade to open it.", inQuotes(run.kind)));
    }
    return *kind;
}

}  // namespace

RunOutcome assessRun(const RunRecord& run, const Job& job) {
    return kindOfRun(run).assess(run, job);
}

RunPlan planAgain(const RunRecord& run) {
    RunPlan plan = kindOfRun(run).planAgain(run);
    // These no longer depend on the folder that the run was started from.
    plan.options.files = run.options.files;
    return plan;
}

}  // namespace npuwb
