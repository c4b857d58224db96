
#include "app/cli/interrupt.h"
#include "app/cli/subcommand.h"
#include "core/environment/commands.h"
#include "core/environment/report.h"
#include "core/environment/snapshot.h"
#include "core/host/host.h"

namespace npuwb::cli {
namespace {

struct EnvArguments {
    EnvCommand typed;
    OutputPaths outputs;
};

ExitStatus runEnv(const EnvArguments& arguments, Console& console) {
    const EnvCommand& typed = arguments.typed;
    if (typed.isSample && typed.host != HostSpec()) {
        throw Error(msg("Give either --sample or a host."));
    }
    console.claimOutputs(arguments.outputs, pathsOf(typed));
    const HostSpec host =
        typed.isSample ? HostSpec{.snapshot = "sample:environment/snapshot.json"} : console.hostFor(typed.host);
    const EnvResult result = checkEnvironment(*openHost(host), typed.request, cancelledByInterrupt(console.job()));
    if (console.project()) {
        console.recordAtEnd(checksEntry(result, typed.isSample ? std::nullopt : std::optional(host)));
    }
    return console.finish({.assessment = result.assessment(),
                           .json = [&] { return toJson(result); },
                           .text = [&] { return terminalReport(result); },
                           .report = [&] { return envDocument(result); }});
}

}  // namespace

Subcommand envSubcommand() {
    const auto arguments = std::make_shared<EnvArguments>();
    return {.name = EnvCommand::command,
            .summary = msg("Check a host's driver, CANN, TensorFlow and adapter"),
            .examples =
                "  npuwb env --host npu-01\n"
                "  npuwb env --host npu-01 --prefix 'docker exec -i train' --stack tf1 --pdf env.pdf\n"
                "  npuwb env --json > env.json\n",
            .options = optionsOf(arguments->typed) + Options{arguments->outputs.pdfOption()},
            .run = [arguments](Console& console) { return runEnv(*arguments, console); }};
}

}  // namespace npuwb::cli
