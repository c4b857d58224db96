#pragma once

#include "core/base/job.h"
#include "core/porting/port_result.h"

namespace npuwb {

/// Reads a source folder and finds its fixes and findings. It writes nothing, and a bad file is only a finding. Throws
/// `Error` for an invalid request, and `Cancelled`.
PortResult analyseProject(const PortRequest& request, const Job& job = {});

/// The same for one file held in memory; `request.input` is not used.
PortResult analyseText(const PortRequest& request, const std::string& path, std::string_view bytes);

/// Lints Python files in the source folder `request.input`, and reads `others` for context. The paths are relative to
/// that folder.
PortResult lintFiles(const PortRequest& request, const std::vector<std::string>& judged,
                     const std::vector<std::string>& others, const Job& job = {});

/// Whether a folder has Python or C++ files near its top. This distinguishes a dropped source folder from a folder of
/// predictions.
bool looksLikeProject(const std::string& folder);

}  // namespace npuwb
