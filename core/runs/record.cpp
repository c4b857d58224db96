#include "core/runs/record.h"

#include <fmt/chrono.h>
#include <sys/stat.h>

#include <array>
#include <numeric>

#include "core/base/enum_ids.h"
#include "core/base/json.h"
#include "core/base/limits.h"
#include "core/base/secrets.h"
#include "core/base/strings.h"
#include "core/io/bytes.h"
#include "core/io/files.h"
#include "core/io/json_file.h"
#include "core/io/owners_copy.h"
#include "core/io/text_decoding.h"
#include "core/io/user_folders.h"

namespace npuwb {
namespace {

constexpr int runFormatVersion = 1;
constexpr std::string_view runFileKind = "npu-workbench-run";
constexpr std::array<std::string_view, 4> runStateIds = {"running", "finished", "cancelled", "lost"};
constexpr std::array<std::string_view, 7> stepOutcomeIds = {"waiting",   "running", "succeeded", "failed",
                                                            "timed_out", "skipped", "stopped"};

constexpr std::array<std::string_view, 6> leftOutReasonIds = {"named",        "secret", "ignored",
                                                              "ignored_data", "link",   "too_large"};
/// Names of owner's copies. Consent to rejoin a run is stored separately, since it is not consent to repeat the run.
constexpr std::string_view ownRun = "own run";
constexpr std::string_view joinedRun = "joined run";

/// The keys of `run.json` that decide what is run or uploaded.
Json commandsOf(const Json& json) {
    Json part = Json::object();
    for (const char* key :
         {"run", "title", "id", "command", "request", "host", "work_folder", "copy", "share", "leave_out"}) {
        part[key] = json.value(key, Json());
    }
    return part;
}

std::string runFileOf(const std::string& folder) {
    return folder + "/run.json";
}

StepRecord stepFromJson(const Json& json) {
    StepRecord step{.name = json.at("name"),
                    .script = json.at("script"),
                    .environment = json.at("environment"),
                    .outcome = stepOutcomeFromId(json.at("outcome").get<std::string>()),
                    .status = json.at("status"),
                    .seconds = json.at("seconds")};
    if (!isStepName(step.name)) {
        throw Error(msg("unknown value {}", inQuotes(step.name)));
    }
    return step;
}

RunRecord runFromJson(const Json& json) {
    RunRecord run{.kind = json.at("run"),
                  .title = json.at("title"),
                  .request = toText(json.at("request"), -1),
                  .command = json.at("command"),
                  .options = fromJson<RunOptions>(json),
                  .host = fromJson<HostSpec>(json.at("host")),
                  .workFolder = json.at("work_folder"),
                  .id = json.at("id"),
                  .startedAt = std::chrono::system_clock::from_time_t(json.at("unix_time").get<std::uint32_t>()),
                  .state = enumFromId<RunState>(json.at("state").get<std::string>(), runStateIds),
                  .versions = json.at("versions"),
                  .otherPythons = json.value("other_pythons", std::map<std::string, std::string>()),
                  .earlierResults = json.value("earlier_results", std::vector<std::string>()),
                  .keptCopies = json.value("kept_copies", std::vector<std::string>()),
                  .encoding = parseEncoding(json.value("encoding", ""))};
    run.sources = runSourcesFromJson(json.value("sources", Json()));
    const Json reasons = json.value("left_out_because", Json::object());
    for (const std::string& path : json.at("left_out").get<std::vector<std::string>>()) {
        run.leftOut.push_back({path, enumFromId<LeftOutReason>(reasons.value(path, "too_large"), leftOutReasonIds)});
    }
    std::ranges::transform(json.at("steps"), std::back_inserter(run.steps), stepFromJson);
    return run;
}

}  // namespace

bool isStepName(std::string_view name) {
    return !name.empty() &&
           name.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_") ==
               std::string_view::npos;
}

Job RunRecord::withEncoding(Job job) const {
    job.encoding = job.encoding.empty() ? encoding : job.encoding;
    return job;
}

const StepRecord* RunRecord::step(std::string_view name) const {
    const auto found = std::ranges::find(steps, name, &StepRecord::name);
    return found == steps.end() ? nullptr : &*found;
}

std::string RunRecord::logOf(std::string_view step) const {
    return join({folder, std::string(step), "log"}, "/");
}

std::string RunRecord::outputOf(std::string_view step) const {
    return join({folder, std::string(step), "out"}, "/");
}

double RunRecord::seconds() const {
    return std::accumulate(steps.begin(), steps.end(), 0.0,
                           [](double sum, const StepRecord& one) { return sum + one.seconds; });
}

bool RunRecord::isDoubtful() const {
    return !earlierResults.empty() || std::ranges::any_of(leftOut, mayBeData, &LeftOut::reason);
}

bool isRunFolder(const std::string& folder) {
    try {
        return pathExists(runFileOf(folder)) && contains(openFile(runFileOf(folder))->slice(0, mebibyte), runFileKind);
    } catch (const Error&) {
        return false;
    }
}

RunRecord loadRun(const std::string& folder) {
    if (!isRunFolder(folder)) {
        throw Error::in(folder, msg("this is not the folder of a run. To list the runs, use npuwb runs."));
    }
    Json json = parseJson(*openFile(runFileOf(folder)));
    try {
        if (json.at("version").get<int>() <= runFormatVersion) {
            const std::optional<Json> own = findOwnersCopy(ownRun, commandsOf(json));
            if (const std::optional<Json> kept = own ? own : findOwnersCopy(joinedRun, commandsOf(json))) {
                json.update(*kept);
            }
            RunRecord run = runFromJson(json);
            run.isOwn = own.has_value();
            run.folder = absolutePath(folder);
            return run;
        }
    } catch (const std::exception& problem) {
        throw Error::in(
            runFileOf(folder),
            msg("it is damaged ({}). The logs and outputs beside it can still be opened.", damageOf(problem)));
    }
    throw Error::in(folder, msg("a newer NPU Workbench made this run. Upgrade to open it."));
}

void saveRun(const RunRecord& run) {
    Json json = {{"kind", runFileKind}, {"version", runFormatVersion}};
    json.update(toJson(run));
    // The folder may be moved.
    json.erase("folder");
    json["sources"] = toJson(run.sources);
    const Json commands = commandsOf(json);
    try {
        keepOwnersCopy(run.isOwn ? ownRun : joinedRun, commands);
    } catch (const Error&) {
        // Without a secret to store, the failure is harmless: with a read-only home, the user is only asked before the
        // run is repeated.
        if (!secretsIn(commands).empty()) {
            throw;
        }
    }
    json = withoutSecrets(json);
    // Masked in exactly the form that is used to look up the owner's copy.
    json.update(withoutSecrets(commands));
    writeFile(runFileOf(run.folder), toText(json) + "\n", ownerOnly);
}

std::string defaultRunsFolder() {
    return userFolder(UserFolder::Data) + "/runs";
}

std::string newRunFolder(std::string_view kind) {
    const std::string stem =
        fmt::format("{}/{:%Y%m%d-%H%M%S}-{}", defaultRunsFolder(), fmt::localtime(std::time(nullptr)), kind);
    makePrivateFolder(defaultRunsFolder());
    std::string folder = stem;
    // Creating the folder claims its name against a run that starts in the same second. `startRun` reports other
    // failures.
    for (int number = 2; ::mkdir(folder.c_str(), S_IRWXU) != 0 && errno == EEXIST; ++number) {
        folder = fmt::format("{}-{}", stem, number);
    }
    return folder;
}

std::vector<RunRecord> listRuns(const std::string& parent) {
    std::vector<RunRecord> runs;
    for (const std::string& folder : isFolder(parent) ? listFolder(parent) : std::vector<std::string>()) {
        try {
            runs.insert(runs.begin(), loadRun(folder));
        } catch (const Error&) {
            // The error is reported when the user opens this run by name.
        }
    }
    std::ranges::stable_sort(runs, std::greater(), &RunRecord::startedAt);
    return runs;
}

std::string_view runStateId(RunState state) {
    return runStateIds.at(static_cast<std::size_t>(state));
}

std::string_view stepOutcomeId(StepOutcome outcome) {
    return stepOutcomeIds.at(static_cast<std::size_t>(outcome));
}

StepOutcome stepOutcomeFromId(std::string_view id) {
    return enumFromId<StepOutcome>(id, stepOutcomeIds);
}

Json toJson(const RunRecord& run) {
    Json steps = Json::array();
    for (const StepRecord& step : run.steps) {
        steps.push_back({{"name", step.name},
                         {"outcome", stepOutcomeId(step.outcome)},
                         {"status", step.status},
                         {"seconds", step.seconds},
                         {"environment", step.environment},
                         {"script", step.script}});
    }
    Json json = {{"folder", run.folder},   {"run", run.kind},
                 {"title", run.title},     {"state", runStateId(run.state)},
                 {"id", run.id},           {"unix_time", std::chrono::system_clock::to_time_t(run.startedAt)},
                 {"command", run.command}, {"request", Json::parse(run.request)}};
    json.update(toJson(run.options));
    json.update({{"host", toJson(run.host)},
                 {"work_folder", run.workFolder},
                 {"versions", run.versions},
                 {"left_out", Json::array()},
                 {"left_out_because", Json::object()},
                 {"earlier_results", run.earlierResults},
                 {"kept_copies", run.keptCopies},
                 {"other_pythons", run.otherPythons},
                 {"encoding", run.encoding},
                 {"steps", steps}});
    for (const LeftOut& entry : run.leftOut) {
        json["left_out"].push_back(entry.path);
        json["left_out_because"][entry.path] = leftOutReasonIds.at(static_cast<std::size_t>(entry.reason));
    }
    return json;
}

}  // namespace npuwb
