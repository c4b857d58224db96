#include "core/environment/probing.h"

#include <fmt/format.h>

#include <future>

#include "core/base/resources.h"
#include "core/base/strings.h"
#include "core/environment/checks/checks.h"
#include "core/environment/installs.h"
#include "core/environment/requirements.h"
#include "core/io/files.h"

namespace npuwb {
namespace {

using Seconds = std::chrono::seconds;

struct ProbePlan {
    std::string name;
    std::string script;
    Seconds limit;
};

/// A script's last test may be false, so its exit status is ignored.
std::string shellProbe(const std::string& file, const std::string& argument = "") {
    return fmt::format("set -- {}\n{}\ntrue", shellWord(argument), resource("probes/" + file));
}

/// Runs in a temporary folder, where no `tensorflow` folder shadows the package and CANN can leave its caches.
/// With NPU_ENABLE_PERF, npu_device logs each graph that it has run on the device.
std::string pythonProbe(const std::string& python, const std::string& arguments) {
    return fmt::format(
        "folder=$(mktemp -d) && trap 'rm -rf \"$folder\"' EXIT && cd \"$folder\" || cd /\n"
        "KERAS_HOME=${{KERAS_HOME:-$folder}} TF_CPP_MIN_LOG_LEVEL=0 NPU_ENABLE_PERF=1 {} -B -c {} {}",
        shellWord(python), shellWord(resource("python/env_probe.py")), arguments);
}

class Prober {
public:
    Prober(Host& host, const EnvRequest& request, const Job& job, HostFacts& facts)
        : host_(host),
          request_(request),
          job_(job),
          facts_(facts),
          limit_(request.probeLimit.value_or(requirements().probeLimit)) {}

    void search() {
        const HostSpec& spec = host_.spec();
        announce(msg("Looking for CANN and Python on {}", hostLabel(spec)), 0);
        runTogether(
            {{"system", shellProbe("system.sh"), limit_},
             {"cann", shellProbe("find_cann.sh", spec.cannScript == noCannScript ? "" : spec.cannScript), limit_},
             {"pythons", shellProbe("find_python.sh", spec.python), limit_}});
        facts_.cannScript = chooseCannScript(facts_);
        facts_.python = choosePython(facts_, request_.stack);
    }

    void loadCann() {
        announce(msg("Loading CANN's environment"), 0.1);
        preamble_ = environmentPreamble(facts_.cannScript, facts_.python);
        runTogether({{"loaded", shellProbe("loaded.sh"), limit_}});
        if (facts_.probe("loaded").state != ProbeState::Done) {
            // A CANN script that hangs or exits must not stop the other probes.
            facts_.probes["cann-script"] = facts_.probe("loaded");
            preamble_ = environmentPreamble("", facts_.python);
            runTogether({{"loaded", shellProbe("loaded.sh"), limit_}});
        } else if (!facts_.host.cannScript.empty()) {
            runTogether({{"loaded-cann", shellProbe("find_cann.sh"), limit_}});
        }
    }

    void listPackages() {
        announce(msg("Reading package versions"), 0.2);
        if (!facts_.python.empty()) {
            runTogether({{"python", shellWord(facts_.python) + " -V", limit_},
                         {"packages", pythonProbe(facts_.python, "packages"), limit_}});
        }
        facts_.stack = request_.stack.value_or(installedStack(facts_));
    }

    void probeImports() {
        if (facts_.probe("packages").state != ProbeState::Done) {
            return;
        }
        announce(request_.openDevice ? msg("Importing TensorFlow and opening a device") : msg("Importing TensorFlow"),
                 0.3);
        const Seconds import = request_.probeLimit.value_or(requirements().importLimit);
        const Seconds device =
            request_.openDevice ? request_.probeLimit.value_or(requirements().deviceLimit) : Seconds();
        std::string modules = fmt::format("modules {}", import.count());
        for (const auto& entry : requirements().cannModules) {
            modules += " " + entry.first;
        }
        const std::string tensorflow =
            fmt::format("tensorflow {} {} {}", import.count(), requirements().of(facts_.stack).adapter, device.count());
        // Each stage has its own limit; these only catch an interpreter that ignores it.
        runTogether(
            {{"modules", pythonProbe(facts_.python, modules), limit_ + import * std::ssize(requirements().cannModules)},
             {"imports", pythonProbe(facts_.python, tensorflow), limit_ + 4 * import + device}});
    }

    void probeBuildTools() {
        if (needsSourceBuild(facts_, facts_.stack)) {
            announce(msg("Looking for build tools"), 0.9);
            // The checks read bash's "command not found", which other locales translate.
            runTogether({{"gcc", "LC_ALL=C; gcc -dumpfullversion -dumpversion", limit_},
                         {"bazel",
                          fmt::format("LC_ALL=C; cd / && PATH=$HOME/npu-setup/build-{}/bin:$PATH bazel version",
                                      stackId(facts_.stack)),
                          limit_}});
        }
    }

private:
    void announce(const Message& stage, double done) const {
        if (job_.onProgress) {
            job_.onProgress(stage, done);
        }
    }

    void runTogether(const std::vector<ProbePlan>& plans) {
        std::vector<std::future<CommandResult>> answers;
        for (const ProbePlan& plan : plans) {
            const HostCommand command{
                .script = "exec 2>&1\n" + preamble_ + std::string(resource("probes/records.sh")) + plan.script,
                .timeLimit = plan.limit};
            answers.push_back(std::async(std::launch::async, [this, command] { return host_.run(command, job_); }));
        }
        for (std::size_t i = 0; i < plans.size(); ++i) {
            for (auto& [name, probe] : parseProbes(plans[i].name, answers[i].get())) {
                facts_.probes[name] = std::move(probe);
            }
        }
    }

    Host& host_;
    const EnvRequest& request_;
    const Job& job_;
    HostFacts& facts_;
    Seconds limit_;
    std::string preamble_;
};

}  // namespace

std::string environmentPreamble(const std::string& cannScript, const std::string& python) {
    std::string lines;
    if (!cannScript.empty()) {
        // The CANN script's exit status is meaningless, and the script may leave the shell in strict mode.
        lines += fmt::format("[[ -f {0} && -r {0} ]] || {{ head -c 1 -- {0}; exit 1; }}\n. {0} </dev/null\nset +eu\n",
                             shellWord(cannScript));
    }
    if (python.starts_with('/')) {
        lines += fmt::format("export PATH={}:$PATH\n", shellWord(parentFolder(python)));
    }
    return lines;
}

HostFacts searchHost(Host& host, const EnvRequest& request, const Job& job) {
    HostFacts facts{.host = host.spec(), .takenAt = std::chrono::system_clock::now()};
    Prober(host, request, job, facts).search();
    return facts;
}

HostFacts probeInterpreter(Host& host, const Job& job) {
    const EnvRequest request;
    HostFacts facts = searchHost(host, request, job);
    Prober prober(host, request, job, facts);
    prober.loadCann();
    prober.listPackages();
    return facts;
}

HostFacts probeHost(Host& host, const EnvRequest& request, const Job& job) {
    HostFacts facts = searchHost(host, request, job);
    auto devices = std::async(std::launch::async, [&] { return readDevices(host, job.silent(), request.probeLimit); });
    Prober prober(host, request, job, facts);
    prober.loadCann();
    if (request.openDevice) {
        // Otherwise the reading would show our own process.
        devices.wait();
    }
    prober.listPackages();
    prober.probeImports();
    prober.probeBuildTools();
    facts.devices = devices.get();
    return facts;
}

}  // namespace npuwb
