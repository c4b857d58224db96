#include <nlohmann/json.hpp>

#include "app/cli/host_options.h"
#include "core/base/files.h"
#include "core/base/strings.h"
#include "core/environment/setup_progress.h"
#include "core/environment/setup_report.h"
#include "core/environment/setup_script.h"

namespace npuwb::cli {
namespace {

struct SetupArguments {
    std::optional<std::string> arch;
    std::optional<std::string> stack;
    std::optional<std::string> script;
    std::optional<std::string> workDir;
    std::optional<std::string> mirror;
    std::optional<std::string> adapter;
    std::optional<std::string> pdf;
    bool newEnvironment = false;
    HostOptions host;

    bool looksAtHost() const { return !arch || host.isGiven(); }
};

Arch requireSetupArch(const std::string& id) {
    const std::optional<Arch> arch = findArch(id);
    if (!arch) {
        throw Error(msg("There is no plan for {}. Give --arch aarch64 or --arch x86_64.", inQuotes(id)));
    }
    return *arch;
}

SetupRequest setupRequestOf(const SetupArguments& arguments) {
    // Only on this machine does a relative path start in the current folder.
    const bool isHere = arguments.looksAtHost() && arguments.host.spec().isThisMachine();
    const auto onHost = [isHere](const std::string& path) {
        return isHere && !path.empty() && !path.starts_with('~') && !contains(path, "://") ? absolutePath(path) : path;
    };
    return {.arch = arguments.arch ? requireSetupArch(*arguments.arch) : Arch::Arm,
            .stack = arguments.stack ? stackFromId(*arguments.stack) : Stack::Tf2,
            .workDir = onHost(arguments.workDir.value_or("")),
            .mirror = arguments.mirror.value_or(""),
            .adapter = onHost(arguments.adapter.value_or(""))};
}

SetupPlan setupPlanOf(const SetupArguments& arguments, const Job& job) {
    SetupRequest request = setupRequestOf(arguments);
    if (!arguments.looksAtHost()) {
        return planSetup(request);
    }
    const std::shared_ptr<Host> host = openHost(arguments.host.spec());
    const EnvResult checks =
        checkEnvironment(*host, {.stack = arguments.stack ? std::optional(request.stack) : std::nullopt}, job);
    request.stack = checks.stack;
    request.arch = requireSetupArch(arguments.arch.value_or(checks.setup.arch));
    SetupPlan plan = planSetup(fittedToHost(request, checks, arguments.newEnvironment));
    tickFromChecks(plan, checks);
    tickFromHost(plan, *host, job);
    return plan;
}

ExitStatus runSetup(const SetupArguments& arguments, Console& console) {
    const std::vector<std::string> inputs = arguments.host.withFiles({arguments.adapter.value_or("")});
    const auto script = console.claimOutput(arguments.script, inputs);
    const auto pdf = console.claimPdf(arguments.pdf, inputs);
    const SetupPlan plan = setupPlanOf(arguments, console.job());
    Json result = toJson(plan);
    if (script) {
        saveSetupScript(setupScript(plan), *script);
        result["script"] = *arguments.script;
    }
    if (pdf) {
        result["report"] = console.savePdf(setupDocument(plan), *pdf);
    }
    if (console.wantsJson()) {
        console.printJson(result);
    } else {
        console.print(terminalReport(plan, arguments.script.value_or("")));
    }
    return ExitStatus::Fine;
}

}  // namespace

Subcommand setupSubcommand() {
    const auto arguments = std::make_shared<SetupArguments>();
    return {.name = "setup",
            .summary = msg("Plan the installation of TensorFlow and the NPU adapter, and write its script"),
            .examples =
                "  npuwb setup --host npu-01 --script setup.sh\n"
                "  npuwb setup --arch aarch64 --stack tf1 --script setup.sh\n",
            .options = arguments->host.withInterpreterAfter(
                {{"--arch", &arguments->arch, "aarch64|x86_64",
                  msg("By default the host's. Without a host, nothing is probed")},
                 {"--stack", &arguments->stack, "tf1|tf2", msg("By default the host's, or else tf2")},
                 {"--script", &arguments->script, "FILE", msg("Write the script, for you to read and run on the host")},
                 {"--work-dir", &arguments->workDir, "DIR",
                  msg("The script's folder on the host; by default {}", defaultWorkDir)},
                 {"--adapter", &arguments->adapter, "FILE",
                  msg("The adapter's wheel or legacy .run installer on the host")},
                 {"--mirror", &arguments->mirror, "PREFIX",
                  msg("Put before the address of each download with a pinned hash")},
                 {"--new-env", &arguments->newEnvironment, "",
                  msg("Make a new environment even if the host's interpreter would do")},
                 {"--pdf", &arguments->pdf, "FILE", msg("Write a PDF report")}}),
            .run = [arguments](Console& console) { return runSetup(*arguments, console); }};
}

}  // namespace npuwb::cli
