#include <nlohmann/json.hpp>

#include "app/cli/host_options.h"
#include "app/cli/interrupt.h"
#include "core/base/strings.h"
#include "core/environment/env_report.h"
#include "core/environment/snapshot.h"

namespace npuwb::cli {
namespace {

struct EnvArguments {
    HostOptions host;
    std::optional<std::string> stack;
    std::optional<std::string> timeLimit;
    std::optional<std::string> pdf;
    bool openDevice = false;
    bool sample = false;
};

EnvRequest requestOf(const EnvArguments& arguments) {
    EnvRequest request{.openDevice = arguments.openDevice};
    if (arguments.stack) {
        request.stack = stackFromId(*arguments.stack);
    }
    if (const auto& limit = arguments.timeLimit) {
        if (!isAllDigits(*limit) || limit->size() > 5 || std::stoi(*limit) == 0) {
            throw Error(msg("{} is not a time limit. Give --time-limit a whole number of seconds.", inQuotes(*limit)));
        }
        request.probeLimit = std::chrono::seconds(std::stoi(*limit));
    }
    return request;
}

ExitStatus runEnv(const EnvArguments& arguments, Console& console) {
    const EnvRequest request = requestOf(arguments);
    if (arguments.sample && arguments.host.isGiven()) {
        throw Error(msg("Give either --sample or a host."));
    }
    const HostSpec host =
        arguments.sample ? HostSpec{.snapshot = "sample:environment/snapshot.json"} : arguments.host.spec();
    const auto pdf = console.claimPdf(arguments.pdf, arguments.host.withFiles({}));
    const EnvResult result = checkEnvironment(*openHost(host), request, cancelledByInterrupt(console.job()));
    if (console.wantsJson()) {
        console.printJson(toJson(result));
    } else {
        console.print(terminalReport(result));
    }
    if (pdf) {
        console.savePdf(envDocument(result), *pdf);
    }
    return result.verdict() == Verdict::Fail ? ExitStatus::ProblemFound : ExitStatus::Fine;
}

}  // namespace

Subcommand envSubcommand() {
    const auto arguments = std::make_shared<EnvArguments>();
    return {.name = "env",
            .summary = msg("Check a host's driver, CANN, TensorFlow and adapter"),
            .examples =
                "  npuwb env --host npu-01\n"
                "  npuwb env --host npu-01 --prefix 'docker exec -i train' --stack tf1 --pdf env.pdf\n"
                "  npuwb env --json > env.json\n",
            .options = arguments->host.withInterpreterAfter(
                {{"--stack", &arguments->stack, "tf1|tf2", msg("What to check for; by default, what is installed")},
                 {"--open-device", &arguments->openDevice, "", msg("Also open a device and compute on it")},
                 {"--time-limit", &arguments->timeLimit, "SECONDS", msg("The time limit of each probe")},
                 {"--pdf", &arguments->pdf, "FILE", msg("Write the checklist as a PDF")},
                 {"--sample", &arguments->sample, "", msg("Show a made-up host")}}),
            .run = [arguments](Console& console) { return runEnv(*arguments, console); }};
}

}  // namespace npuwb::cli
