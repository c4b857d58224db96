#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/porting/output/tree_copy.h"
#include "core/request/command_line.h"

namespace npuwb {

/// What every kind of run lets the user choose.
struct RunOptions {
    /// The logical device, for ASCEND_DEVICE_ID.
    std::optional<int> device;
    /// For each step.
    std::optional<std::chrono::seconds> timeLimit;
    FileChoices files;

    bool operator==(const RunOptions&) const = default;
};

/// One process of a run. Steps run one after the other, and one that fails does not stop the rest.
struct RunStep {
    /// Letters, digits, `-` and `_`. It names the step's folder.
    std::string name;
    /// For bash. It starts in an empty folder of its own, with CANN's environment loaded and these set:
    /// NPUWB_PYTHON, the host's interpreter; NPUWB_SCRIPTS, the folder of `resources/python`; NPUWB_FILES, the
    /// uploads; NPUWB_OUT, an empty folder whose content is brought back.
    std::string script;
    std::map<std::string, std::string> environment;
    /// If set, an earlier step that must have succeeded; otherwise this one is skipped.
    std::string after;
};

/// A file or folder of this machine that the steps find as `$NPUWB_FILES/name`.
struct Upload {
    std::string path;
    std::string name;
    /// The user's code runs in it and may write there, so it is copied even on this machine.
    bool isSourceTree = false;
};

/// What is known of the host when a run starts.
struct RunTarget {
    /// Empty if it is not known.
    std::string chip;
    bool isThisMachine = true;
};

struct RunPlan {
    /// "sweep", "preview", "capture" and so on.
    std::string kind;
    /// What is run, such as the model's file name.
    std::string title;
    /// As JSON text: all that is needed to make this plan again. The runner only keeps it.
    std::string request = "{}";
    /// The `npuwb` command that repeats it, without the host's flags.
    std::string command;
    RunOptions options;
    std::vector<Upload> uploads;
    /// More files for `$NPUWB_FILES`, by name.
    std::map<std::string, std::string> files;
    std::vector<RunStep> steps;
    /// If set, gives the plan that is started, with the same uploads.
    std::function<RunPlan(const RunTarget&)> forTarget;
    /// Files of this machine that went into the plan without being uploaded.
    std::vector<std::string> settingsFiles;
    /// Its steps wait for answers that `followRun` gives.
    bool needsFollower = false;
};

/// A path with this prefix is on the host, and is used there without a copy.
constexpr std::string_view onHostPrefix = "host:";

/// A shell word for a user's file or folder in a step's script. A path on this machine is added to the uploads, under a
/// name that keeps its last part. Throws `Error` if it does not exist.
std::string placeOnHost(RunPlan& plan, const std::string& path, bool isSourceTree = false);

/// Absolute, unless it is on the host: the form to keep in a request.
std::string storedPath(const std::string& path);

Options optionsOf(RunOptions& options);

template <Described Request>
Request withStoredPaths(Request request) {
    visitPaths(optionsOf(request), [](std::string& path, PathRole /*role*/) { path = storedPath(path); });
    return request;
}

/// The first word of the request's command.
template <Described Request>
std::string runKindOf() {
    return std::string(Request::command.substr(0, Request::command.find(' ')));
}

/// A plan that has no steps yet.
template <Described Request>
RunPlan planOf(const Request& request, const std::string& title) {
    const Request stored = withStoredPaths(request);
    return {.kind = runKindOf<Request>(),
            .title = title,
            .request = toText(toJson(stored)),
            .command = commandLine(stored),
            .options = stored.options};
}

/// The paths of this machine that a request, as JSON text, names.
std::vector<std::string> pathsInRequest(const std::string& request);

}  // namespace npuwb
