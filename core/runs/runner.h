#pragma once

#include "core/host/host.h"
#include "core/runs/record.h"

namespace npuwb {

/// Uploads the files that the host does not have yet, starts the steps there, and returns. They go on whatever
/// becomes of the connection or of this process. `folder` must be new or empty; without one, the run gets a
/// `newRunFolder`. Throws `Error`.
RunRecord startRun(Host& host, const RunPlan& plan, const std::optional<std::string>& folder, const Job& job = {});

/// Both are called on the following thread, and may be empty.
struct RunWatcher {
    /// Whole lines of a step's log, from its start.
    std::function<void(const std::string& step, std::string_view text)> onLog;
    /// A step began or ended.
    std::function<void(const RunRecord&)> onChange;
};

/// Streams the logs until the run ends, then brings its results back. It outlasts a dropped connection for a while,
/// then throws `HostError`; that, like cancelling `job`, leaves the run going, to be followed again.
RunRecord followRun(Host& host, const std::string& folder, const RunWatcher& watcher = {}, const Job& job = {});

/// Ends every process of the run on the host, and brings back what there is.
RunRecord cancelRun(Host& host, const std::string& folder);

}  // namespace npuwb
