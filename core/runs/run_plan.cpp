#include "core/runs/run_plan.h"

#include <nlohmann/json.hpp>

#include <array>
#include <cstdlib>
#include <filesystem>

#include "core/base/bytes.h"
#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/strings.h"

namespace npuwb {
namespace {

struct FileChoiceField {
    const char* key;
    const char* flag;
    std::vector<std::string> FileChoices::*paths;
};

constexpr std::array<FileChoiceField, 3> fileChoiceFields = {{{"copy", " --copy=", &FileChoices::copied},
                                                              {"share", " --share=", &FileChoices::shared},
                                                              {"leave_out", " --leave-out=", &FileChoices::omitted}}};

}  // namespace

std::string placeOnHost(RunPlan& plan, const std::string& path, bool isSourceTree) {
    if (path.starts_with(onHostPrefix)) {
        std::string there = path.substr(onHostPrefix.size());
        there.erase(0, there.starts_with("~/") ? 2 : 0);
        return (there.starts_with('/') ? "" : "\"$HOME\"/") + shellWord(there);
    }
    if (!pathExists(path)) {
        throw Error::in(path, msg("there is no such file or folder. For one that is on the host, write host:PATH."));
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

std::string runFlags(const RunOptions& options) {
    std::string flags = (options.device ? " --device " + std::to_string(*options.device) : "") +
                        (options.timeLimit ? " --time-limit " + std::to_string(options.timeLimit->count()) : "");
    for (const FileChoiceField& field : fileChoiceFields) {
        for (const std::string& path : options.files.*field.paths) {
            flags += field.flag + shellWord(path);
        }
    }
    return flags;
}

Json toJson(const RunOptions& options) {
    Json json = {{"device", options.device ? Json(*options.device) : Json()},
                 {"time_limit", options.timeLimit ? Json(options.timeLimit->count()) : Json()}};
    for (const FileChoiceField& field : fileChoiceFields) {
        json[field.key] = options.files.*field.paths;
    }
    return json;
}

RunOptions runOptionsFromJson(const Json& json) {
    RunOptions options;
    if (const Json& device = json.at("device"); !device.is_null()) {
        options.device = device.get<int>();
    }
    if (const Json& limit = json.at("time_limit"); !limit.is_null()) {
        options.timeLimit = std::chrono::seconds(limit.get<int>());
    }
    for (const FileChoiceField& field : fileChoiceFields) {
        options.files.*field.paths = json.value(field.key, std::vector<std::string>());
    }
    return options;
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
        // As it stands, after "NAME=", and before ":function".
        for (const std::string& path : {text, text.substr(text.find('=') + 1), text.substr(0, text.find(':'))}) {
            if (path.starts_with('/') && pathExists(path) && !isAmong(path, paths)) {
                paths.push_back(path);
            }
        }
    }
    return paths;
}

}  // namespace npuwb
