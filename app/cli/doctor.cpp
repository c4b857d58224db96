
#include "app/cli/subcommand.h"
#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/host/host.h"
#include "core/logs/report.h"

namespace npuwb::cli {
namespace {

struct DoctorArguments {
    DoctorCommand typed;
    OutputPaths outputs;
};

LogDiagnosis diagnoseArguments(const DoctorCommand& typed, const Job& job) {
    if (typed.isSample) {
        if (!typed.logs.empty() || typed.host != HostSpec()) {
            throw Error(msg("--sample cannot be used with a log or a host. Give either --sample or your own logs."));
        }
        return diagnoseLogs({std::string(sampleLogPath)}, job);
    }
    if (typed.host == HostSpec()) {
        return diagnoseLogs(typed.logs, job);
    }
    if (isAmong("-", typed.logs)) {
        throw Error(msg("Standard input is read on this machine. Leave out the host, or give a path on the host."));
    }
    return diagnoseHostLogs(*openHost(typed.host), typed.logs, job);
}

ExitStatus runDoctor(const DoctorArguments& arguments, Console& console) {
    const DoctorCommand& typed = arguments.typed;
    if (typed.host != HostSpec()) {
        console.refuseProject(
            msg("A report never connects to a host, so a project can only use logs on this machine. Copy the logs "
                "here, or leave out --project."));
    }
    console.recordAtEnd(logsEntry(typed.isSample       ? Words{std::string(sampleLogPath)}
                                  : typed.logs.empty() ? Words{localCannLogFolder()}
                                                       : typed.logs));
    std::vector<std::string> inputs = pathsOf(typed);
    inputs.push_back(typed.logs.empty() ? localCannLogFolder() : "");
    console.claimOutputs(arguments.outputs, inputs);
    const LogDiagnosis diagnosis = diagnoseArguments(typed, console.job());
    const auto text = [&] {
        Blocks blocks(diagnosis.isSample ? 1 : 0, Paragraph{logStamp(diagnosis), Tone::Warning});
        append(blocks, logBlocks(diagnosis));
        return blocks;
    };
    return console.finish({.assessment = diagnosis.assessment(),
                           .json = [&] { return console.withWritten(toJson(diagnosis)); },
                           .text = text,
                           .report = [&] { return logReport(diagnosis); }});
}

}  // namespace

Subcommand doctorSubcommand() {
    const auto arguments = std::make_shared<DoctorArguments>();
    return {.name = DoctorCommand::command,
            .summary = msg("Find the root cause of a failure in logs, and how to fix it"),
            .examples =
                "  npuwb doctor train.log\n"
                "  python3 train.py 2>&1 | tee train.log | npuwb doctor -\n"
                "  npuwb doctor --host npu-01 --pdf diagnosis.pdf\n",
            .options = optionsOf(arguments->typed) + Options{arguments->outputs.pdfOption()},
            .run = [arguments](Console& console) { return runDoctor(*arguments, console); }};
}

}  // namespace npuwb::cli
