#pragma once

#include "core/porting/port_result.h"

namespace npuwb {

constexpr const char* launchScriptName = "launch_npu.sh";

/// A new file that starts one process for each rank.
PortedFile makeLaunchScript(const std::string& entryScript);

}  // namespace npuwb
