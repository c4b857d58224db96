#include "core/runs/report.h"

#include <fmt/chrono.h>

#include <array>
#include <cmath>

#include "core/base/error.h"
#include "core/base/secrets.h"
#include "core/base/strings.h"
#include "core/base/unicode.h"
#include "core/base/window_hint.h"
#include "core/environment/installs.h"
#include "core/io/bytes.h"
#include "core/io/files.h"
#include "core/logs/doctor.h"
#include "core/runs/log_secrets.h"

namespace npuwb {
namespace {

std::string lastLogLine(const std::string& path) {
    const Bytes log = openFile(path);
    const std::string tail = maskSecrets(log->slice(log->size() - std::min<std::uint64_t>(log->size(), 2048), 2048));
    const std::string_view text = trimmed(tail);
    return displayable(text.substr(text.find_last_of("\r\n") + 1));
}

/// An interpreter without any packages fails on NumPy before it reaches TensorFlow.
bool showsNoTensorFlow(const RunRecord& run, std::string_view line) {
    return contains(line, "No module named 'tensorflow'") ||
           (contains(line, "No module named 'numpy'") && !run.versions.contains("tensorflow"));
}

std::vector<Message> adviceOnLog(const RunRecord& run, const std::string& log) {
    const LogDiagnosis diagnosis = diagnoseLogs({log});
    const LogFinding* cause = diagnosis.primary();
    if (cause == nullptr || cause->level > LogLevel::Consequence) {
        return {};
    }
    if (showsNoTensorFlow(run, cause->first.line.text)) {
        const auto python = run.versions.find("interpreter");
        return {python == run.versions.end() ? cause->cause : msg("{} does not have TensorFlow.", python->second),
                pythonAdvice(run.otherPythons)};
    }
    std::vector<Message> lines;
    if (const LogLine& line = cause->first.line; !cause->isKnown && trimmed(line.text) != lastLogLine(log)) {
        lines.push_back(
            msg("It failed at line {} of its log: {}", line.number, maskSecrets(line.text, secretsOf(run))));
    }
    lines.push_back(cause->isKnown ? joinMessages({cause->cause, cause->remedy}) : cause->remedy);
    return lines;
}

}  // namespace

Message runStateWord(RunState state) {
    return std::array{msg("running"), msg("finished"), msg("cancelled"), msg("lost")}.at(
        static_cast<std::size_t>(state));
}

Message stepOutcomeWord(StepOutcome outcome) {
    return std::array{msg("waiting"),   msg("running"), msg("done"),   msg("failed"),
                      msg("timed out"), msg("skipped"), msg("stopped")}
        .at(static_cast<std::size_t>(outcome));
}

Tone toneOf(StepOutcome outcome) {
    return std::array{Tone::Muted, Tone::Info, Tone::Good, Tone::Bad, Tone::Bad, Tone::Muted, Tone::Warning}.at(
        static_cast<std::size_t>(outcome));
}

Message describeDuration(double seconds) {
    const auto whole = std::llround(std::clamp(seconds, 0.0, 1e9));
    const auto minutes = std::llround(std::clamp(seconds, 0.0, 1e9) / 60);
    return seconds < 59.95 ? msg("{} s", fmt::format("{:.{}f}", seconds, seconds < 1 ? 3 : 1))
           : whole < 3600  ? msg("{} min {} s", whole / 60, fmt::format("{:02}", whole % 60))
                           : msg("{} h {} min", minutes / 60, fmt::format("{:02}", minutes % 60));
}

FactList runFacts(const RunRecord& run) {
    std::vector<std::string> versions;
    for (const auto& [key, name] :
         std::initializer_list<std::pair<const char*, const char*>>{{"python", "Python"},
                                                                    {"tensorflow", "TensorFlow"},
                                                                    {"npu_device", "npu_device"},
                                                                    {"npu_bridge", "npu_bridge"},
                                                                    {"cann", "CANN"}}) {
        if (const auto version = run.versions.find(key); version != run.versions.end()) {
            versions.push_back(join({name, version->second}, " "));
        }
    }
    const std::time_t start = std::chrono::system_clock::to_time_t(run.startedAt);
    return {{{msg("Host"), run.options.device ? msg("{}, device {}", hostLabel(run.host), *run.options.device)
                                              : hostLabel(run.host)},
             {msg("Started"), Message::verbatim(fmt::format("{:%Y-%m-%d %H:%M:%S}", fmt::localtime(start)))},
             {msg("Duration"), describeDuration(run.seconds())},
             {msg("Versions"), listOf(versions)},
             {msg("Folder"), Message::verbatim(run.folder)}}};
}

Table stepTable(const RunRecord& run) {
    Table table{{{msg("Step"), Align::Left}, {msg("Outcome"), Align::Left}, {msg("Time")}}};
    for (const StepRecord& step : run.steps) {
        Cell outcome = Cell::of(stepOutcomeWord(step.outcome), toneOf(step.outcome));
        outcome.isStatus = true;
        Cell time = step.seconds > 0 ? Cell::of(describeDuration(step.seconds)) : Cell();
        time.value = step.seconds > 0 ? std::optional(step.seconds) : std::nullopt;
        table.rows.push_back({Cell::verbatim(step.name), outcome, time});
    }
    return table;
}

std::vector<Message> explainLog(const RunRecord& run, const std::string& log) {
    if (stampOf(log).size == 0) {
        return {};
    }
    std::vector<Message> lines = {msg("Its last output: {}", lastLogLine(log))};
    try {
        std::ranges::copy(adviceOnLog(run, log), std::back_inserter(lines));
    } catch (const Error& error) {
        lines.push_back(error.message());
    }
    lines.push_back(msg("The log is {}", log));
    return lines;
}

std::optional<Callout> explainFailure(const RunRecord& run, const StepRecord& step) {
    if (step.outcome == StepOutcome::Stopped) {
        return Callout{Tone::Warning,
                       run.state == RunState::Cancelled
                           ? msg("{} was cancelled", step.name)
                           : msg("{} ended without recording an outcome; the host may have restarted", step.name)};
    }
    if (step.outcome != StepOutcome::Failed && step.outcome != StepOutcome::TimedOut) {
        return std::nullopt;
    }
    constexpr int signalBase = 128;
    Callout callout{Tone::Bad,
                    step.outcome == StepOutcome::TimedOut
                        ? msg("{} was stopped at its time limit, after {}", step.name, describeDuration(step.seconds))
                    : step.status > signalBase ? msg("{} was ended by signal {}", step.name, step.status - signalBase)
                                               : msg("{} failed with status {}", step.name, step.status)};
    callout.lines = explainLog(run, run.logOf(step.name));
    return callout;
}

bool lackedTensorFlow(const RunRecord& run) try {
    return std::ranges::any_of(run.steps, [&](const StepRecord& step) {
        return step.outcome == StepOutcome::Failed && showsNoTensorFlow(run, lastLogLine(run.logOf(step.name)));
    });
} catch (const Error&) {
    // `explainFailure` reports a log that cannot be read.
    return false;
}

Blocks runProblems(const RunRecord& run) {
    Blocks blocks;
    for (const StepRecord& step : run.steps) {
        if (const std::optional<Callout> failure = explainFailure(run, step)) {
            blocks.emplace_back(*failure);
        }
    }
    append(blocks, fileNotes(run));
    return blocks;
}

Blocks fileNotes(const RunRecord& run) {
    constexpr std::size_t most = 20;
    std::map<LeftOutReason, std::vector<std::string>> paths;
    for (const LeftOut& entry : run.leftOut) {
        paths[entry.reason].push_back(entry.path);
    }
    Callout gaps{Tone::Warning, msg("The run cannot pass, because files that may be weights or data were left out")};
    Callout others{Tone::Info, msg("Some files were left out of the run")};
    for (const auto& [reason, names] : paths) {
        const Message list = listOf(names, most);
        const std::array lines = {msg("As you asked: {}", list),
                                  msg("They may contain secrets: {}", list),
                                  msg("Hidden, and ignored by git: {}", list),
                                  msg("Hidden, ignored by git, and perhaps data: {}", list),
                                  msg("Links that lead out of the source folder: {}", list),
                                  msg("Too large to upload: {}", list)};
        (mayBeData(reason) ? gaps : others).lines.push_back(lines.at(static_cast<std::size_t>(reason)));
    }
    Blocks blocks;
    const auto add = [&](Callout callout, const Message& advice) {
        if (!callout.lines.empty() && !callout.lines.front().empty()) {
            callout.lines.push_back(advice);
            blocks.emplace_back(std::move(callout));
        }
    };
    add(gaps, joinMessages({msg("Name each with --copy PATH to copy it, with --share PATH to link to it, or with "
                                "--leave-out PATH if the run does not need it."),
                            windowHint(msg("In the window, use the Files section of the form."))}));
    add({Tone::Warning,
         msg("The run cannot pass, because its result contained files from an earlier run or from another program"),
         {listOf(run.earlierResults, most)}},
        msg("These files may have been used instead of what the script computes. Move them away, or make the script "
            "write to a new folder inside its source folder."));
    add({Tone::Warning,
         msg("Your files at the result path were overwritten during the run"),
         {listOf(run.keptCopies, most)}},
        msg("These are copies of the earlier files. They were not restored, because another job may have written the "
            "new files."));
    add(others, joinMessages({msg("To add one back, name it with --copy PATH."),
                              windowHint(msg("In the window, use the Files section of the form."))}));
    return blocks;
}

std::string maskedCommandLine(const RunRecord& run) {
    return maskSecrets(commandLine(run), secretsOf(run));
}

std::string commandLine(const RunRecord& run) {
    return run.command + argumentsOf(run.host) + shellOption("--encoding", run.encoding);
}

}  // namespace npuwb
