#include "core/runs/tuned_request.h"

#include "core/base/error.h"

namespace npuwb {

TunedSettings joinTunedSettings(const std::vector<std::string>& folders) {
    TunedSettings all;
    for (const std::string& folder : folders) {
        const TunedSettings settings = readTunedSettings(folder);
        if (all.mode.empty()) {
            all = settings;
        } else if (settings.mode != all.mode) {
            throw Error::in(
                folder, msg("this run was tuned for {}, but {} was tuned for {}. Tune every model in the same mode.",
                            settings.mode, folders.front(), all.mode));
        }
        for (const std::string& name : settings.kept) {
            if (!isAmong(name, all.kept)) {
                all.kept.push_back(name);
            }
        }
        all.origin = std::max(all.origin, settings.origin);
    }
    return all;
}

}  // namespace npuwb
