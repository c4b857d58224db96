#include "core/project/recording.h"

#include <unistd.h>

#include <filesystem>

#include "core/base/error.h"
#include "core/base/secrets.h"
#include "core/base/strings.h"
#include "core/io/files.h"
#include "core/io/owners_copy.h"
#include "core/project/project_file.h"
#include "core/project/project_inputs.h"
#include "core/project/project_json.h"
#include "core/project/project_lock.h"
#include "core/project/project_paths.h"

namespace npuwb {
namespace {

/// A save holds the lock for a much shorter time.
constexpr std::chrono::seconds patienceForLock(5);
constexpr std::string_view ownHostName = "typed-host";

Project loadWhenUnlocked(const std::string& path, Job job) {
    std::stop_source giveUp;
    job.stop = giveUp.get_token();
    job.onProgress = [&, end = std::chrono::steady_clock::now() + patienceForLock](const Message&, double) {
        if (std::chrono::steady_clock::now() > end) {
            giveUp.request_stop();
        }
    };
    try {
        const ProjectLock lock(path, job);
        return loadProject(path);
    } catch (const Cancelled&) {
        throw Error::in(path, msg("another program has locked this project. Try again when it has finished."));
    }
}

void requireWritableProject(const std::string& path) {
    using std::filesystem::perms;
    constexpr perms anyWrite = perms::owner_write | perms::group_write | perms::others_write;
    if ((std::filesystem::status(path).permissions() & anyWrite) == perms::none || ::access(path.c_str(), W_OK) != 0 ||
        ::access(parentFolder(realPath(path)).c_str(), W_OK) != 0) {
        throw Error::in(path, msg("this project or its folder is read-only. Make it writable, or give a copy."));
    }
}

/// An input that another step also reads keeps its record, because nobody has reviewed that step since the change.
void forgetRecordsOf(const ProjectEntry& entry, Project& project) {
    for (const std::string& input : entry.inputs) {
        std::optional<InputRecord> kept;
        Words spellings = {absolutePath(input)};
        forEachPath(project, [&](const std::string& path, PathUse use) {
            const auto record = project.inputs.find(path);
            if (record == project.inputs.end() || (path != spellings.front() && !isSameFile(path, input))) {
                return;
            }
            if (use.step == entry.step) {
                spellings.push_back(path);
            } else {
                kept = record->second;
            }
        });
        for (const std::string& path : spellings) {
            project.inputs.erase(path);
            if (kept) {
                project.inputs[path] = *kept;
            }
        }
    }
}

Json identityOfHost(HostSpec host) {
    host.sshConfig = host.sshConfig.empty() ? "" : realPath(host.sshConfig);
    return toJson(host);
}

}  // namespace

void requireExistingProject(const std::string& path) {
    if (!pathExists(path)) {
        throw Error::in(path,
                        msg("there is no such project. To create it: {}", "npuwb project --new " + shellWord(path)));
    }
}

Project openForRecording(const std::string& path, const Job& job) {
    requireExistingProject(path);
    Project project = loadWhenUnlocked(path, job);
    requireWritableProject(path);
    return project;
}

void requireLastingInputs(const Words& paths) {
    for (const std::string& path : paths) {
        const std::string place = absolutePath(path);
        std::error_code ignored;
        // A file that the shell opened for this process is gone when the process ends.
        if (path == "-" || place == "/dev/stdin" || liesWithin(place, "/dev/fd") || liesWithin(place, "/proc") ||
            std::filesystem::is_other(std::filesystem::status(place, ignored))) {
            throw Error::in(path, msg("a project reads its inputs again for each report, so it cannot use standard "
                                      "input or a pipe. Save the content to a file, and give that file."));
        }
    }
}

Message recordInProject(const std::string& path, const ProjectEntry& entry, const std::optional<std::string>& encoding,
                        const Job& job) {
    const ProjectLock lock(path, job);
    const std::string before = projectFileDigest(path);
    Project project = loadProject(path);
    if (const Message why = entry.whyLeftOut ? entry.whyLeftOut(project) : Message(); !why.empty()) {
        return msg("Nothing is recorded in {}. {}", path, why);
    }
    const std::map<std::string, InputRecord> earlier = project.inputs;
    std::vector<Message> sentences = {msg("Recorded in {}: {}.", path, entry.what), entry.putInto(project, job)};
    if (encoding && std::exchange(project.encoding, *encoding) != *encoding) {
        sentences.push_back(
            msg("All the project's text files are read as {}.", encoding->empty() ? "UTF-8" : *encoding));
    }
    project = withMappedPaths(std::move(project), absolutePath);
    forgetRecordsOf(entry, project);
    const Words kept = recordedPaths(project);
    if (saveProject(withRenewedInputs(std::move(project), kept, earlier, job), path) == before) {
        return msg("{} already contains {}.", path, entry.what);
    }
    return joinMessages(sentences);
}

Project withoutStep(const Project& project, WorkStep step) {
    Json json = projectToJson(project);
    json.erase("version");
    Project blank;
    for (const Option& option : definitionOf(step).optionsIn(blank)) {
        json.erase(option.key.substr(0, option.key.find('.')));
    }
    Project cleared = projectFromJson(json);
    cleared.host = project.host;
    cleared.chosenMode = project.chosenMode;
    cleared.accepted.erase(step);
    if (step == WorkStep::Environment) {
        cleared.environment.clear();
        cleared.devices = {};
    }
    return cleared;
}

HostSpec withLastingPaths(HostSpec host) {
    for (std::string* program : {&host.python, &host.cannScript}) {
        if (host.isThisMachine() && contains(*program, "/") && !program->starts_with('/') && pathExists(*program)) {
            *program = absolutePath(*program);
        }
    }
    host.sshConfig = absolutePath(host.sshConfig);
    host.snapshot = absolutePath(host.snapshot);
    return host;
}

void setOwnHost(Project& project, const HostSpec& host) {
    requireValid(host);
    project.host = withLastingPaths(host);
    if (host != HostSpec() && !host.isSnapshot()) {
        keepOwnersCopy(ownHostName, identityOfHost(project.host));
    }
}

void requireOwnHost(const HostSpec& host, const std::string& projectPath) {
    const Json identity = identityOfHost(host);
    if (host == HostSpec() || host.isSnapshot() || findOwnersCopy(ownHostName, withoutSecrets(identity)) == identity) {
        return;
    }
    throw Error::in(projectPath,
                    msg("this project's host settings decide which commands are run, and you have not entered that "
                        "host on this machine, so nothing was run. If you trust the settings, confirm them once: {}",
                        "npuwb project " + shellWord(projectPath) + maskSecrets(argumentsOf(host))));
}

}  // namespace npuwb
