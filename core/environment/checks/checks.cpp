#include "core/environment/checks/checks.h"

#include <re2/re2.h>

#include "core/base/strings.h"
#include "core/base/unicode.h"
#include "core/environment/commands.h"
#include "core/logs/doctor.h"

namespace npuwb {
namespace {

/// Python ends a traceback with the exception, though its text may run on over more lines.
std::string errorLineOf(const std::string& output) {
    std::string_view chosen;
    bool isException = false;
    for (const std::string_view line : split(output, '\n')) {
        const std::string_view word = line.substr(0, line.find(' '));
        const bool namesException = word.ends_with("Error:") || word.ends_with("Exception:");
        if (namesException || (!isException && !trimmed(line).empty())) {
            chosen = trimmed(line);
            isException = namesException;
        }
    }
    // A line number of our own script tells the user nothing.
    static const RE2 shellPlace(R"(^(?:bash: line \d+|head): )");
    std::string error(wholeCharacters(chosen, 240));
    RE2::Replace(&error, shellPlace, "");
    return error;
}

}  // namespace

bool CheckContext::skipsWithout(std::string_view id, Check& check) const {
    const auto needed = std::ranges::find(earlier, id, &Check::id);
    if (needed->status == CheckStatus::Skip) {
        skip(check, needed->found);
    } else if (needed->status == CheckStatus::Fail) {
        skip(check, msg("Not checked until {} passes", id));
    }
    return check.status == CheckStatus::Skip;
}

std::string CheckContext::pipInstall(const std::vector<std::string>& packages) const {
    std::string command = shellWord(facts.python) + " -m pip install";
    for (const std::string& package : packages) {
        command += " " + shellWord(package);
    }
    return command;
}

std::string CheckContext::setupCommand() const {
    return commandLine(SetupCommand{.host = facts.host, .stack = stack, .script = "npu-setup.sh"});
}

void flag(Check& check, CheckStatus status, const Message& remedy, const std::string& command) {
    if (status > check.status) {
        check.status = status;
        check.remedy = remedy;
        check.command = command;
    }
}

void skip(Check& check, const Message& reason) {
    check.status = CheckStatus::Skip;
    check.found = reason;
}

void failWith(const Probe& probe, Check& check, const Message& remedy, const std::string& command) {
    check.output = probe.output;
    if (probe.state == ProbeState::TimedOut) {
        check.found = msg("No answer in time");
        flag(check, CheckStatus::Fail,
             msg("The probe hung and was stopped. Check for a stuck network folder or an overloaded machine, or raise "
                 "the time limit."));
        return;
    }
    const std::string status = probe.value("exit_status");
    const std::string line = errorLineOf(probe.output);
    check.found = !status.empty() ? msg("The process died with status {}. {}", status, line)
                  : line.empty()  ? msg("Failed without any output")
                                  : Message::verbatim(line);
    const LogDiagnosis diagnosis = diagnoseText(probe.output);
    const auto cause = std::ranges::find_if(
        diagnosis.findings, [](const LogFinding& one) { return one.isKnown && one.level == LogLevel::Error; });
    if (cause != diagnosis.findings.end()) {
        flag(check, CheckStatus::Fail, joinMessages({cause->cause, cause->remedy}), command);
    }
    flag(check, CheckStatus::Fail, remedy, command);
}

}  // namespace npuwb
