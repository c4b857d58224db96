#include "app/cli/run_options.h"

#include <iostream>

#include "app/cli/interrupt.h"
#include "core/base/locale.h"
#include "core/base/secrets.h"
#include "core/base/strings.h"
#include "core/base/unicode.h"
#include "core/host/process.h"
#include "core/io/files.h"
#include "core/project/run_kinds.h"
#include "core/runs/log_secrets.h"
#include "core/runs/report.h"
#include "core/runs/runner.h"

namespace npuwb::cli {
namespace {

/// Line by line, so that no escape sequence of the log reaches the terminal.
void printLog(const std::string& step, std::string_view text, const std::vector<std::string>& secrets) {
    for (const std::string_view line : split(text.substr(0, text.find_last_not_of("\r\n") + 1), '\n')) {
        const std::string_view shown = line.substr(0, line.find_last_not_of('\r') + 1);
        std::cerr << forTerminal(join(
            {"[", step, "] ", displayable(maskSecrets(shown.substr(shown.find_last_of("\r\b") + 1), secrets)), "\n"},
            ""));
    }
}

void followInBackground(const RunRecord& run) {
    std::string program = realPath("/proc/self/exe");
    // In a self-contained archive, the running program is only the loader.
    if (constexpr std::string_view loader = "lib/loader/npuwb"; program.ends_with(loader)) {
        program = program.substr(0, program.size() - loader.size()) + "bin/npuwb";
    }
    runProcess({.arguments = {"bash", "-c", R"(setsid -f "$@" </dev/null &>/dev/null)", "bash", program, "runs",
                              "--quiet", run.folder}});
}

}  // namespace

Options RunOutput::options() {
    return {files.pdfOption(), {"-q,--quiet", &isQuiet, "", msg("Do not print the run's log while it runs")}};
}

RunRecord RunOutput::follow(Host& host, const RunRecord& run, Console& console) const {
    const Job job = cancelledByInterrupt(console.job());
    const auto onLog = [secrets = secretsOf(run)](const std::string& step, std::string_view text) {
        printLog(step, text, secrets);
    };
    try {
        return followRun(host, run.folder, isQuiet ? RunWatcher() : RunWatcher{onLog}, isQuiet ? job : job.silent());
    } catch (const Cancelled&) {
        console.remark(msg("Ending the run's processes"));
        cancelRun(host, run.folder);
        console.remark(msg("To see the run's results so far: {}", "npuwb runs " + shellWord(run.folder)));
        throw;
    } catch (const HostError& error) {
        throw Error(joinMessages({error.message(), msg("The run continues on the host. To rejoin it: {}",
                                                       "npuwb runs " + shellWord(run.folder))}));
    }
}

void recordRun(const RunRecord& run, Console& console) try {
    if (console.project()) {
        console.recordNow(runEntry(run));
    }
} catch (const Error& error) {
    throw Error(joinMessages({error.message(), msg("The run was not recorded. To record it later: {}",
                                                   "npuwb runs " + shellWord(run.folder) + " --project FILE")}));
}

ExitStatus printOutcome(const RunOutcome& outcome, const RunRecord* run, Console& console) {
    const auto json = [&] {
        Json all = outcome.json();
        if (run != nullptr) {
            all["run"] = toJson(*run);
        }
        return all;
    };
    return console.finish(
        {.assessment = outcome.assessment,
         .json = json,
         .text = [&] { return outcome.blocks; },
         .report = [&] { return outcome.document(run != nullptr ? run->withEncoding(console.job()) : console.job()); },
         .foundInputs = {run != nullptr ? run->folder : ""}});
}

Options RunStarter::options() {
    return Options{
               {"-o,--output-dir", &folder_, "DIR",
                msg("The folder for the run, new or empty; by default under ~/.local/share")},
               {"--detach", &detaches_, "", msg("Start the run and return at once; rejoin it later with npuwb runs")}} +
           output_.options() + optionsOf(host_);
}

ExitStatus RunStarter::run(const RunPlan& plan, Console& console) const {
    std::vector<std::string> inputs = pathsInRequest(plan.request);
    std::ranges::copy(pathsOf(host_), std::back_inserter(inputs));
    console.claimOutputs(output_.files, inputs);
    const std::optional<Project>& project = console.project();
    for (const Upload& upload : project ? plan.uploads : std::vector<Upload>()) {
        requireLastingInputs({upload.path});
    }
    // Nothing can run on a snapshot.
    const std::shared_ptr<Host> host = openHost(project && project->host.isSnapshot() ? host_ : console.hostFor(host_));
    const RunRecord started = startRun(*host, plan, folder_, console.job());
    if (detaches_ && plan.needsFollower) {
        followInBackground(started);
    }
    recordRun(started, console);
    if (!detaches_) {
        const RunRecord ended = output_.follow(*host, started, console);
        return printOutcome(assessRun(ended, console.job()), &ended, console);
    }
    Blocks blocks = fileNotes(started);
    blocks.emplace_back(
        Paragraph{msg("The run continues on the host. To rejoin it: {}", "npuwb runs " + shellWord(started.folder))});
    return console.finish({.json = [&] { return Json{{"run", toJson(started)}}; }, .text = [&] { return blocks; }});
}

}  // namespace npuwb::cli
