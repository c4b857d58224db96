#include "app/cli/run_options.h"

#include <nlohmann/json.hpp>

#include <iostream>

#include "app/cli/file_options.h"
#include "app/cli/interrupt.h"
#include "core/base/locale.h"
#include "core/base/secrets.h"
#include "core/base/strings.h"
#include "core/base/text_encoding.h"
#include "core/runs/log_secrets.h"
#include "core/runs/run_outcome.h"
#include "core/runs/run_report.h"
#include "core/runs/runner.h"

namespace npuwb::cli {
namespace {

int wholeNumberOf(const std::string& text, const char* flag) {
    if (!isAllDigits(text) || text.size() > 7) {
        throw Error(msg("{} takes a whole number, not {}.", flag, inQuotes(text)));
    }
    return std::stoi(text);
}

/// Line by line, so that no escape sequence of the log reaches the terminal.
void printLog(const std::string& step, std::string_view text, const std::vector<std::string>& secrets) {
    for (const std::string_view line : split(text.substr(0, text.find_last_not_of("\r\n") + 1), '\n')) {
        const std::string_view shown = line.substr(0, line.find_last_not_of('\r') + 1);
        std::cerr << forTerminal(join(
            {"[", step, "] ", displayable(maskSecrets(shown.substr(shown.find_last_of("\r\b") + 1), secrets)), "\n"},
            ""));
    }
}

}  // namespace

std::vector<Option> RunOutput::after(std::vector<Option> own) {
    own.insert(own.end(), {{"--pdf", &pdf_, "FILE", msg("Write a PDF report")},
                           {"-q,--quiet", &quiet_, "", msg("Do not show the log as it is written")}});
    return own;
}

void RunOutput::claimFiles(Console& console, const std::vector<std::string>& inputs) {
    pdfFile_ = console.claimPdf(pdf_, inputs);
}

RunRecord RunOutput::follow(Host& host, const RunRecord& run, Console& console) const {
    const Job job = cancelledByInterrupt(console.job());
    const auto onLog = [secrets = secretsOf(run)](const std::string& step, std::string_view text) {
        printLog(step, text, secrets);
    };
    try {
        return followRun(host, run.folder, quiet_ ? RunWatcher() : RunWatcher{onLog}, quiet_ ? job : job.silent());
    } catch (const Cancelled&) {
        console.remark(msg("Ending the run's processes"));
        cancelRun(host, run.folder);
        throw;
    } catch (const HostError& error) {
        throw Error(joinMessages(
            {error.message(), msg("The run goes on there. To rejoin it: {}", "npuwb runs " + shellWord(run.folder))}));
    }
}

ExitStatus RunOutput::printOutcome(const RunRecord& run, Console& console) const {
    const RunOutcome outcome = assessRun(run, console.job());
    if (console.wantsJson()) {
        Json json = outcome.json();
        json["run"] = toJson(run);
        console.printJson(json);
    } else {
        console.print(outcome.blocks);
    }
    if (pdfFile_) {
        console.savePdf(outcome.document(console.job()), pdfFile_->alsoSparing({run.folder}));
    }
    return outcome.verdict == Verdict::Pass ? ExitStatus::Fine : ExitStatus::ProblemFound;
}

std::vector<Option> RunArguments::after(std::vector<Option> own) {
    own.insert(own.end(), {{"-o,--output-dir", &folder_, "DIR",
                            msg("The run's folder, new or empty; by default one under ~/.local/share")},
                           {"--device", &device_, "N", msg("The logical device to run on")},
                           {"--time-limit", &timeLimit_, "SECONDS", msg("End each process of the run after this time")},
                           {"--detach", &detach_, "", msg("Start the run and return; npuwb runs rejoins it")}});
    return host_.withInterpreterAfter(output_.after(withFileOptions(std::move(own), files_)));
}

RunOptions RunArguments::options() const {
    RunOptions options{.files = files_};
    if (device_) {
        options.device = wholeNumberOf(*device_, "--device");
    }
    if (timeLimit_) {
        options.timeLimit = std::chrono::seconds(wholeNumberOf(*timeLimit_, "--time-limit"));
    }
    return options;
}

ExitStatus RunArguments::run(const RunPlan& plan, Console& console) {
    output_.claimFiles(console, host_.withFiles(pathsInRequest(plan.request)));
    const std::shared_ptr<Host> host = openHost(host_.spec());
    const RunRecord run = startRun(*host, plan, folder_, console.job());
    if (!detach_) {
        return output_.printOutcome(output_.follow(*host, run, console), console);
    }
    if (!console.wantsJson()) {
        console.print(fileNotes(run));
    }
    console.wantsJson()
        ? console.printJson({{"run", toJson(run)}})
        : console.print(
              {Paragraph{msg("The run goes on there. To rejoin it: {}", "npuwb runs " + shellWord(run.folder))}});
    return ExitStatus::Fine;
}

}  // namespace npuwb::cli
