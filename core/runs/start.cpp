#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <future>
#include <random>

#include "core/base/resources.h"
#include "core/base/secrets.h"
#include "core/base/strings.h"
#include "core/base/version.h"
#include "core/environment/devices/reading.h"
#include "core/environment/installs.h"
#include "core/environment/probing.h"
#include "core/io/files.h"
#include "core/io/user_folders.h"
#include "core/runs/host_scripts.h"
#include "core/runs/runner.h"
#include "core/runs/uploads.h"

namespace npuwb {
namespace {

std::string newRunId() {
    std::random_device random;
    return fmt::format("{:08x}{:08x}", random(), random());
}

Error notEmpty(const std::string& folder) {
    return Error::in(folder, msg("it is not empty, and results of different runs must not mix. Name a new folder."));
}

void requireFreeFolder(const std::string& folder) {
    std::error_code ignored;
    if (pathExists(folder) && !(isFolder(folder) && std::filesystem::is_empty(folder, ignored))) {
        throw notEmpty(folder);
    }
}

/// If two runs name the same folder at the same time, only one gets it.
void claimFolder(const std::string& folder) {
    makePrivateFolder(folder);
    if (::mkdir((folder + "/.work").c_str(), S_IRWXU) != 0) {
        throw errno == EEXIST
            ? notEmpty(folder)
            : Error::in(folder, msg("it cannot be created: {}. Choose another folder.", systemReason(errno)));
    }
}

/// Cleans up after a failed start. Removes only what this run created.
void removeUnstarted(Host& host, const RunRecord& run, bool madeFolder) {
    std::error_code ignored;
    std::filesystem::remove_all(run.folder + "/.work", ignored);
    for (const StepRecord& step : run.steps) {
        std::filesystem::remove_all(run.folder + "/" + step.name, ignored);
    }
    if (madeFolder) {
        ::rmdir(run.folder.c_str());
    }
    try {
        if (!run.host.isThisMachine()) {
            host.run({.script = "rm -rf -- " + shellWord(run.workFolder), .timeLimit = std::chrono::seconds(20)});
        }
    } catch (const Error&) {
        // The host is out of reach, which the caller is about to report.
    }
}

RunOptions settledOptions(const RunPlan& plan) {
    if (isAmong(secretMask, secretsIn(Json::parse(plan.request)))) {
        throw Error(msg("An argument has {} in place of a secret. Give your own value.", secretMask));
    }
    std::vector<std::string> folders;
    for (const Upload& upload : plan.uploads) {
        if (isFolder(upload.path)) {
            folders.push_back(upload.path);
        }
    }
    RunOptions options = plan.options;
    options.files = settledChoices(options.files, folders);
    return options;
}

std::map<std::string, std::string> versionsOf(const HostFacts& facts, const std::string& chip) {
    std::map<std::string, std::string> versions = {
        {"npu_workbench", std::string(productVersion())}, {"interpreter", facts.python}, {"chip", chip}};
    const std::optional<CannInstall> cann = activeCann(facts);
    versions["python"] = split(facts.probe("python").output, ' ').back();
    versions["cann"] = cann ? cann->release.version : "";
    versions["cann_script"] = facts.cannScript;
    versions["tensorflow"] = installedTensorFlow(facts);
    for (const char* package : {"numpy", "npu_device", "npu_bridge"}) {
        versions[package] = facts.probe("packages").value(package);
    }
    std::erase_if(versions, [](const auto& entry) { return entry.second.empty(); });
    return versions;
}

std::map<std::string, std::string> pythonsToOffer(const HostFacts& facts) {
    std::map<std::string, std::string> pythons;
    if (installedTensorFlow(facts).empty()) {
        pythons = pythonsWithTensorFlow(facts);
        pythons.erase(facts.python);
    }
    return pythons;
}

std::string chipNameOf(Host& host, const Job& job) {
    const DeviceReading reading = readDevices(host, job.silent());
    return reading.status.chips.empty() ? "" : reading.status.chips.front().name;
}

void requireUsableHost(const HostFacts& facts) {
    if (const Probe& script = facts.probe("cann-script"); script.state != ProbeState::NotRun) {
        throw Error(msg("{} cannot be loaded. Name the host's set_env.sh as its CANN script.", facts.cannScript));
    }
    if (facts.probe("packages").state != ProbeState::Done) {
        throw Error(joinMessages({msg("{} has no working Python 3.7 or later at {}.", hostLabel(facts.host),
                                      facts.python.empty() ? "python3" : facts.python),
                                  pythonAdvice(pythonsToOffer(facts))}));
    }
}

std::string stepFile(const RunStep& step, const RunRecord& run, const HostFacts& facts) {
    std::map<std::string, std::string> variables = {{"NPUWB_PYTHON", facts.python},
                                                    {"NPUWB_SCRIPTS", run.workFolder + "/.work/python"},
                                                    {"NPUWB_FILES", run.workFolder + "/.work/files"},
                                                    {"PYTHONUNBUFFERED", "1"},
                                                    {"PYTHONDONTWRITEBYTECODE", "1"}};
    if (run.options.device) {
        variables["ASCEND_DEVICE_ID"] = std::to_string(*run.options.device);
    }
    for (const auto& [name, value] : step.environment) {
        variables[name] = value;
    }
    std::string text = environmentPreamble(facts.cannScript, facts.python);
    for (const auto& [name, value] : variables) {
        text += fmt::format("export {}={}\n", name, shellWord(value));
    }
    return fmt::format("{}cd -- {} || exit\n{}\n", text, shellWord(run.workFolder + "/.work/cwd/" + step.name),
                       step.script);
}

std::map<std::string, std::string> workTexts(const RunPlan& plan, const RunRecord& run, const HostFacts& facts) {
    std::map<std::string, std::string> texts;
    for (const Resource& file : allResources()) {
        if (file.name.starts_with("python/")) {
            texts[".work/" + std::string(file.name)] = file.bytes;
        }
    }
    for (const auto& [name, text] : plan.files) {
        texts[".work/files/" + name] = text;
    }
    std::string driver = runScript("processes.sh") + runScript("driver.sh");
    for (const RunStep& step : plan.steps) {
        texts[".work/" + step.name + ".sh"] = stepFile(step, run, facts);
        texts[step.name + "/status"] = "waiting 0 0\n";
        driver += fmt::format("step {} {} {}\n", step.name,
                              plan.options.timeLimit.value_or(std::chrono::seconds(0)).count(), shellWord(step.after));
    }
    texts[".work/driver.sh"] = driver + "touch .work/finished\n";
    texts[".work/id"] = run.id;
    return texts;
}

}  // namespace

RunRecord startRun(Host& host, const RunPlan& plan, const std::optional<std::string>& folder, const Job& job) {
    if (folder) {
        requireFreeFolder(*folder);
    }
    const RunOptions options = settledOptions(plan);
    // Lists while the host is probed, and before the run's folder exists, since that folder may be inside the source
    // folder.
    std::future<UploadList> listing = std::async(std::launch::async, [&] {
        return listUploads(plan.uploads, options.files, host.spec().isThisMachine(), job.silent());
    });
    const HostFacts facts = probeInterpreter(host, job);
    UploadList list = listing.get();
    requireUsableHost(facts);
    const std::string chip = plan.forTarget ? chipNameOf(host, job) : "";
    const RunPlan fitted = plan.forTarget ? plan.forTarget({chip, host.spec().isThisMachine()}) : plan;
    const std::string cache = facts.probe("system").value("home") + "/.cache/npu-workbench";
    RunRecord run{.kind = fitted.kind,
                  .title = fitted.title,
                  .request = fitted.request,
                  .command = fitted.command,
                  .options = options,
                  .host = host.spec(),
                  .id = newRunId(),
                  .startedAt = std::chrono::system_clock::now(),
                  .versions = versionsOf(facts, chip),
                  .otherPythons = pythonsToOffer(facts),
                  .leftOut = list.leftOut,
                  .isOwn = true,
                  .encoding = job.encoding};
    for (const RunStep& step : fitted.steps) {
        if (!isStepName(step.name) || run.step(step.name) != nullptr) {
            throw Error(msg("The step {} is not allowed in a run, or appears twice.", inQuotes(step.name)));
        }
        run.steps.push_back({step.name, step.script, step.environment});
    }
    const bool makesFolder = !folder || !pathExists(*folder);
    run.folder = absolutePath(folder ? *folder : newRunFolder(fitted.kind));
    run.workFolder = host.spec().isThisMachine() ? run.folder : cache + "/runs/" + run.id;
    claimFolder(run.folder);
    try {
        run.sources = recordSources(fitted, list, run.folder, job);
        sendFiles(host, facts, run, std::move(list), workTexts(fitted, run, facts), cache, job);
        saveRun(run);
    } catch (const std::exception&) {
        removeUnstarted(host, run, makesFolder);
        throw;
    }
    // Not cancelled with the job: after the run is saved, the caller must learn that it has started.
    runOrThrow(
        host,
        {.script = fmt::format("cd -- {} || exit\nexport NPUWB_UMASK=$(umask)\numask 077\n"
                               "NPUWB_RUN={} setsid bash --norc .work/driver.sh </dev/null >.work/driver.log 2>&1 &\n"
                               "until [[ -s .work/driver ]]; do sleep 0.01; done",
                               shellWord(run.workFolder), run.id),
         .timeLimit = std::chrono::seconds(20)},
        msg("cannot start the run. It needs setsid, from util-linux."), {});
    return run;
}

}  // namespace npuwb
