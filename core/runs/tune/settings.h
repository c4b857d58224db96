#pragma once

#include <string>
#include <vector>

#include "core/base/job.h"
#include "core/porting/port_request.h"

namespace npuwb {

/// What a search found, for a sweep, a preview or a port.
struct TunedSettings {
    /// The main name of the precision mode.
    std::string mode;
    /// Whole names of operators. Empty if the mode passes as it is.
    std::vector<std::string> kept;
    /// The id of the chip family that was emulated.
    std::string chip;
    NameOrigin origin = NameOrigin::Script;
};

/// From the folder of a run of `npuwb tune`. Throws `Error` for another folder, and if no trial passed.
TunedSettings readTunedSettings(const std::string& folder);

}  // namespace npuwb
