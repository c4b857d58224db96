#include "core/runs/tune/offer.h"

#include "core/adapter/precision_modes.h"
#include "core/runs/preview/preview.h"
#include "core/runs/sweep/sweep.h"

namespace npuwb {

std::optional<TuneRequest> tuningFor(const RunRecord& run, const Assessment& assessment) {
    const auto mode = std::ranges::find_if(tunableModes(), [&](const std::string& name) {
        return std::ranges::any_of(assessment.checks, [&](const Assessment::Check& check) {
            // Keeping operators in float32 does not help a sweep that crashed. An emulation crashes on a NaN.
            return check.subject == precisionMode(name).name && check.outcome != Verdict::Pass &&
                   (check.id != "has-result" || run.kind == runKindOf<PreviewRequest>());
        });
    });
    if (mode == tunableModes().end()) {
        return std::nullopt;
    }
    TuneRequest tune{.options = run.options, .mode = *mode};
    if (run.kind == runKindOf<PreviewRequest>()) {
        const auto preview = requestOf<PreviewRequest>(run);
        tune.model = preview.model;
        tune.chip = preview.chip;
        tune.judging = preview.judging;
    } else if (run.kind == runKindOf<SweepRequest>()) {
        const auto sweep = requestOf<SweepRequest>(run);
        tune.model = sweep.model;
        if (sweep.record) {
            tune.model.recorded = {sweep.script, sweep.arguments, sweep.original, sweep.record};
        }
        tune.judging = sweep.judging;
    }
    return tune.model.isGiven() ? std::optional(tune) : std::nullopt;
}

}  // namespace npuwb
