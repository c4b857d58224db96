#include <nlohmann/json.hpp>

#include "app/cli/host_options.h"
#include "app/cli/subcommand.h"
#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/environment/log_report.h"
#include "core/host/host.h"

namespace npuwb::cli {
namespace {

struct DoctorArguments {
    std::vector<std::string> logs;
    std::optional<std::string> pdf;
    bool sample = false;
    HostOptions host;
};

LogDiagnosis diagnoseArguments(const DoctorArguments& arguments, const Job& job) {
    if (arguments.sample) {
        if (!arguments.logs.empty() || arguments.host.isGiven()) {
            throw Error(msg("--sample takes neither a log nor a host. Give one or the other."));
        }
        return diagnoseLogs({std::string(sampleLogPath)}, job);
    }
    if (!arguments.host.isGiven()) {
        return diagnoseLogs(arguments.logs, job);
    }
    if (isAmong("-", arguments.logs)) {
        throw Error(msg("Standard input is read on this machine. Leave out the host, or name a path on it."));
    }
    return diagnoseHostLogs(*openHost(arguments.host.spec()), arguments.logs, job);
}

ExitStatus runDoctor(const DoctorArguments& arguments, Console& console) {
    const auto pdf = console.claimPdf(
        arguments.pdf,
        arguments.host.withFiles(arguments.logs.empty() ? std::vector{localCannLogFolder()} : arguments.logs));
    const LogDiagnosis diagnosis = diagnoseArguments(arguments, console.job());
    const std::string report = pdf ? console.savePdf(logReport(diagnosis), *pdf) : "";
    if (console.wantsJson()) {
        Json json = toJson(diagnosis);
        if (arguments.pdf) {
            json["report"] = report;
        }
        console.printJson(json);
    } else {
        Blocks blocks;
        if (diagnosis.isSample) {
            blocks.emplace_back(Paragraph{logStamp(diagnosis), Tone::Warning});
        }
        append(blocks, logBlocks(diagnosis));
        console.print(blocks);
    }
    return diagnosis.hasProblem() ? ExitStatus::ProblemFound : ExitStatus::Fine;
}

}  // namespace

Subcommand doctorSubcommand() {
    const auto arguments = std::make_shared<DoctorArguments>();
    return {.name = "doctor",
            .summary = msg("Find the root cause in logs, and its remedy"),
            .examples =
                "  npuwb doctor train.log\n"
                "  python3 train.py 2>&1 | tee train.log | npuwb doctor -\n"
                "  npuwb doctor --host npu-01 --pdf diagnosis.pdf\n",
            .options = arguments->host.after(
                {{"LOG", &arguments->logs, "PATH",
                  msg("Logs, folders of them, or - for standard input; CANN's log folder if not given")},
                 {"--pdf", &arguments->pdf, "FILE", msg("Write a PDF report")},
                 {"--sample", &arguments->sample, "", msg("Read the built-in sample log, which no NPU produced")}}),
            .run = [arguments](Console& console) { return runDoctor(*arguments, console); }};
}

}  // namespace npuwb::cli
