
#include "app/cli/subcommand.h"
#include "core/base/strings.h"
#include "core/environment/commands.h"
#include "core/environment/setup/progress.h"
#include "core/environment/setup/report.h"
#include "core/environment/setup/script.h"
#include "core/host/host.h"

namespace npuwb::cli {
namespace {

struct SetupArguments {
    SetupCommand typed;
    OutputPaths outputs;
};

SetupPlan setupPlanOf(const SetupCommand& typed, const Job& job) {
    const bool looksAtHost = !typed.arch || typed.host != HostSpec();
    // A relative path starts in the current folder only if the host is this machine.
    const auto onHost = [isHere = looksAtHost && typed.host.isThisMachine()](const std::string& path) {
        return isHere && !path.empty() && !path.starts_with('~') && !contains(path, "://") ? absolutePath(path) : path;
    };
    SetupRequest request{.arch = typed.arch.value_or(Arch::Arm),
                         .stack = typed.stack.value_or(Stack::Tf2),
                         .workDir = onHost(typed.workDir),
                         .mirror = typed.mirror,
                         .adapter = onHost(typed.adapter)};
    if (!looksAtHost) {
        return planSetup(request);
    }
    const std::shared_ptr<Host> host = openHost(typed.host);
    const EnvResult checks = checkEnvironment(*host, {.stack = typed.stack}, job);
    request.stack = checks.stack;
    request.arch = typed.arch ? *typed.arch : parseArch(checks.setup.arch);
    SetupPlan plan = planSetup(fittedToHost(request, checks, typed.wantsNewEnvironment));
    tickFromChecks(plan, checks);
    tickFromHost(plan, *host, job);
    return plan;
}

ExitStatus runSetup(const SetupArguments& arguments, Console& console) {
    const SetupCommand& typed = arguments.typed;
    const auto script = console.claimOutput(typed.script, pathsOf(typed));
    console.claimOutputs(arguments.outputs, pathsOf(typed));
    const SetupPlan plan = setupPlanOf(typed, console.job());
    if (script) {
        saveSetupScript(setupScript(plan), *script);
        console.noteWritten("script", script->path());
    }
    return console.finish({.json = [&] { return console.withWritten(toJson(plan)); },
                           .text = [&] { return terminalReport(plan, typed.script.value_or("")); },
                           .report = [&] { return setupDocument(plan); }});
}

}  // namespace

Subcommand setupSubcommand() {
    const auto arguments = std::make_shared<SetupArguments>();
    return {.name = SetupCommand::command,
            .summary = msg("Plan the installation of TensorFlow and the NPU adapter, and write its script"),
            .examples =
                "  npuwb setup --host npu-01 --script setup.sh\n"
                "  npuwb setup --arch aarch64 --stack tf1 --script setup.sh\n",
            .options = optionsOf(arguments->typed) + Options{arguments->outputs.pdfOption()},
            .run = [arguments](Console& console) { return runSetup(*arguments, console); }};
}

}  // namespace npuwb::cli
