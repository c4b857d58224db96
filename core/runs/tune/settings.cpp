#include "core/runs/tune/settings.h"

#include "core/runs/tune/result.h"

namespace npuwb {

TunedSettings readTunedSettings(const std::string& folder) {
    const RunRecord run = loadRun(folder);
    if (run.kind != TuneRequest::command) {
        throw Error::in(folder, msg("it is not a run of npuwb tune. Give the folder of a tune run."));
    }
    if (run.state == RunState::Running) {
        throw Error::in(folder, msg("the search has not ended. Rejoin it with npuwb runs, or cancel it."));
    }
    const std::optional<TuneSummary> summary = readTuneSummary(run);
    if (!summary || !summary->kept || summary->isFloat32() || summary->hasFailedOnDevice) {
        throw Error::in(folder, msg("the search found no settings that pass. Open it with npuwb runs to see why."));
    }
    TunedSettings settings{.mode = summary->mode, .chip = summary->chip.id};
    const ModelRequest model = requestOf<TuneRequest>(run).model;
    if (!summary->kept->empty() && model.recorded.script.empty()) {
        settings.origin = model.builder.empty() ? NameOrigin::File : NameOrigin::Builder;
    }
    for (const KeptOperator& kept : *summary->kept) {
        settings.kept.push_back(kept.name);
    }
    return settings;
}

}  // namespace npuwb
