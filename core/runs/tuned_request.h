#pragma once

#include <utility>

#include "core/base/strings.h"
#include "core/request/options.h"
#include "core/runs/tune/settings.h"

namespace npuwb {

/// This option is not saved. A run stores the settings from that folder, so that it does not depend on the folder
/// later.
inline Option tunedOption(std::vector<std::string>* folders) {
    return {"--tuned", neverWritten(folders), "RUN",
            msg("The folder of a tune run: keep its operators in float32, and by default use its mode")};
}

/// Joins the tune runs of a script's models: their common mode, and all their kept names. Throws `Error`.
TunedSettings joinTunedSettings(const std::vector<std::string>& folders);

/// For a request with `tuned`, `modes` and `keep`. Modes and names that the user also chose are kept. Throws `Error`.
template <typename Request>
Request withTunedSettings(Request request) {
    if (request.tuned.empty()) {
        return request;
    }
    const TunedSettings settings = joinTunedSettings(std::exchange(request.tuned, {}));
    if (request.modes.empty()) {
        request.modes = {settings.mode};
    }
    for (const std::string& name : settings.kept) {
        if (!isAmong(name, request.keep)) {
            request.keep.push_back(name);
        }
    }
    if constexpr (requires { request.chip; }) {
        request.chip = request.chip.empty() ? settings.chip : request.chip;
    }
    return request;
}

}  // namespace npuwb
