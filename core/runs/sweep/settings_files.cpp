#include "core/runs/sweep/settings_files.h"

#include "core/base/strings.h"
#include "core/porting/kept_operators.h"
#include "core/runs/preview/preview.h"

namespace npuwb {
namespace {

constexpr const char* sweptMixlistName = "npuwb_mixlist.json";

}  // namespace

void addSettingsFiles(const SweepRequest& request, const std::vector<std::string>& modes, RunPlan& plan) {
    if (!request.keep.empty()) {
        plan.files[keepListName] = keepListText(request.keep);
    }
    if (request.blocklist.empty()) {
        return;
    }
    if (std::ranges::none_of(modes, isMixedMode)) {
        throw Error(msg("A blocklist applies only to the mixed modes. Add mixed_float16."));
    }
    plan.files[sweptMixlistName] = toText(readBlocklist(request.blocklist));
    plan.settingsFiles.push_back(storedPath(request.blocklist));
}

std::string settingsFileArguments(const SweepRequest& request, const PrecisionMode* mode) {
    std::string words;
    // A model's reference checks the names, before any time is spent on the device.
    if (!request.keep.empty() && (mode != nullptr || request.model.isGiven())) {
        words += std::string(R"( --keep "$NPUWB_FILES"/)") + keepListName;
    }
    if (!request.blocklist.empty() && mode != nullptr && isMixedMode(mode->name)) {
        words += std::string(R"( --mixlist "$NPUWB_FILES"/)") + sweptMixlistName;
    }
    return words;
}

}  // namespace npuwb
