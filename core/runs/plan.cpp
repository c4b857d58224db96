#include "core/runs/plan.h"

#include <cstdlib>
#include <filesystem>

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/io/files.h"

namespace npuwb {

std::string placeOnHost(RunPlan& plan, const std::string& path, bool isSourceTree) {
    if (path.starts_with(onHostPrefix)) {
        std::string there = path.substr(onHostPrefix.size());
        there.erase(0, there.starts_with("~/") ? 2 : 0);
        return (there.starts_with('/') ? "" : "\"$HOME\"/") + shellWord(there);
    }
    if (!pathExists(path)) {
        throw Error::in(path, msg("there is no such file or folder. If it is on the host, write host:PATH."));
    }
    const std::string source = absolutePath(path);
    auto upload = std::ranges::find_if(
        plan.uploads, [&](const Upload& other) { return other.path == source && other.isSourceTree == isSourceTree; });
    if (upload == plan.uploads.end()) {
        upload = plan.uploads.insert(
            upload, {source, std::to_string(plan.uploads.size()) + "/" + fileName(source), isSourceTree});
    }
    return "\"$NPUWB_FILES\"/" + shellWord(upload->name);
}

std::string storedPath(const std::string& path) {
    return path.empty() || path.starts_with(onHostPrefix) ? path : absolutePath(path);
}

Options optionsOf(RunOptions& options) {
    return Options{{"--device", &options.device, "N", msg("The logical id of the NPU to run on"), "device"},
                   {"--time-limit", &options.timeLimit, "SECONDS",
                    msg("End any process of the run that takes longer than this"), "time_limit"}} +
           optionsOf(options.files);
}

std::vector<std::string> pathsInRequest(const std::string& request) {
    std::vector<std::string> paths;
    for (const Json& value : Json::parse(request).flatten()) {
        std::string text = value.is_string() ? value.get<std::string>() : "";
        if (const char* home = std::getenv("HOME"); text.starts_with(onHostPrefix)) {
            // The host may be this machine, or share its disks.
            text.erase(0, onHostPrefix.size() + (text.starts_with("host:~/") ? 2 : 0));
            text = std::filesystem::path(home != nullptr ? home : "") / text;
        }
        // The path may be the whole text, follow "NAME=", or come before ":function".
        for (const std::string& path : {text, text.substr(text.find('=') + 1), text.substr(0, text.find(':'))}) {
            if (path.starts_with('/') && pathExists(path) && !isAmong(path, paths)) {
                paths.push_back(path);
            }
        }
    }
    return paths;
}

}  // namespace npuwb
