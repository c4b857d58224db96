#include "core/project/run_settings.h"

#include "core/runs/preview/preview.h"
#include "core/runs/sweep/sweep.h"
#include "core/runs/tune/settings.h"
#include "core/runs/tune/tune.h"

namespace npuwb {
namespace {

template <typename Request>
PrecisionSettings::Others withChoicesOf(const Request& request, const RunRecord& run,
                                        PrecisionSettings::Others others) {
    if (!request.blocklist.empty()) {
        others[mixlistKey] = fileSetting(mixlistKey, placeOfSource(run, request.blocklist), {""});
    }
    if (!request.keep.empty()) {
        others[keptOperatorsKey] = keptSetting(request.keep);
    }
    return others;
}

PrecisionSettings::Others otherSettingsOfTune(const RunRecord& run) try {
    return {{keptOperatorsKey, keptSetting(readTunedSettings(run.folder).kept)}};
} catch (const Error&) {
    // The search found no settings, so no code has them.
    return {{keptOperatorsKey, {"?", "?"}}};
}

}  // namespace

bool isTuneRun(const RunRecord& run) {
    return run.kind == runKindOf<TuneRequest>();
}

bool hasTunedSettings(const RunRecord& run) try {
    return isTuneRun(run) && !readTunedSettings(run.folder).mode.empty();
} catch (const std::exception&) {
    return false;
}

std::optional<PrecisionSettings::Others> otherSettingsOf(const RunRecord& run, const Job& job) {
    if (isTuneRun(run)) {
        return otherSettingsOfTune(run);
    }
    if (run.kind == runKindOf<PreviewRequest>()) {
        return withChoicesOf(requestOf<PreviewRequest>(run), run, {});
    }
    const auto request = requestOf<SweepRequest>(run);
    if (request.model.isGiven()) {
        return withChoicesOf(request, run, {});
    }
    // A sweep replaces what it is given, and keeps the script's other options.
    const std::string tree = placeOfSource(run, request.ported);
    const auto own = tree.starts_with('/') && isFolder(tree) ? settingsOfTree(tree, job).front().others : std::nullopt;
    if (!own && request.keep.empty() && request.blocklist.empty()) {
        return std::nullopt;
    }
    return withChoicesOf(request, run, own.value_or(PrecisionSettings::Others()));
}

}  // namespace npuwb
