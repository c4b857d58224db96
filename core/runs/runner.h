#pragma once

#include "core/host/host.h"
#include "core/runs/record.h"

namespace npuwb {

/// Uploads the files that the host does not have yet, starts the steps there, and returns. The steps continue even if
/// the connection or this process ends. `folder` must be new or empty; without one, the run gets a `newRunFolder`.
/// Throws `Error`.
RunRecord startRun(Host& host, const RunPlan& plan, const std::optional<std::string>& folder, const Job& job = {});

/// Both are called on the thread that follows the run, and may be empty.
struct RunWatcher {
    /// Whole lines of a step's log, from its start.
    std::function<void(const std::string& step, std::string_view text)> onLog;
    /// A step began or ended.
    std::function<void(const RunRecord&)> onChange;
};

/// Streams the logs until the run ends, then fetches its results. After a dropped connection it retries for a while,
/// then throws `HostError`. In that case, and if `job` is cancelled, the run continues and can be followed again.
RunRecord followRun(Host& host, const std::string& folder, const RunWatcher& watcher = {}, const Job& job = {});

/// Ends every process of the run on the host, and brings back what there is.
RunRecord cancelRun(Host& host, const std::string& folder);

}  // namespace npuwb
