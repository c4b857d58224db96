#include "core/host/host.h"

#include <fmt/format.h>

#include <utility>

#include "core/base/strings.h"
#include "core/host/ssh_connection.h"
#include "core/host/ssh_faults.h"

namespace npuwb {
namespace {

// Start-up files and prefixes may print anything, so these marks enclose the script's own output.
constexpr std::string_view startMark = "@@npuwb-start ";
constexpr std::string_view endMark = "@@npuwb-end ";
/// How long to wait, after a script's time limit, for the host to report the timeout.
constexpr std::chrono::seconds answerGrace{10};
constexpr int killedStatus = 137;

/// `timeout` also gives the script a process group of its own, whose id follows the start mark.
std::string supervised(const HostCommand& command) {
    const std::string marked = fmt::format("echo \"{0}$PPID\"; echo '{0}' >&2\n{1}", startMark, command.script);
    return fmt::format(
        "command -v timeout >/dev/null || timeout() {{ shift 3; \"$@\"; }}\n"
        "{{ timeout -s KILL {} bash --norc -c {} 2>&3 3>&-; }} 3>&2 2>/dev/null\n"
        "echo \"{}$?\" >&2",
        command.timeLimit.value_or(std::chrono::seconds(0)).count(), shellWord(marked), endMark);
}

/// Drops what comes before the start mark, and hands on the rest.
class MarkedOutput {
public:
    explicit MarkedOutput(const HostCommand& command) : command_(command) {}

    void take(std::string_view piece) {
        if (processGroup.empty()) {
            text += piece;
            const std::size_t mark = text.find(startMark);
            const std::size_t end = text.find('\n', mark);
            if (end != std::string::npos) {
                processGroup = text.substr(mark + startMark.size(), end - mark - startMark.size());
                take(std::exchange(text, {}).substr(end + 1));
            }
        } else if (command_.onOutput && !piece.empty()) {
            command_.onOutput(piece);
        } else {
            text += piece;
        }
    }

    std::string processGroup;
    std::string text;

private:
    const HostCommand& command_;
};

class LiveHost : public Host {
public:
    explicit LiveHost(const HostSpec& spec) : spec_(spec), connection_(spec) {}

    const HostSpec& spec() const override { return spec_; }

    CommandResult run(const HostCommand& command, const Job& job) override {
        Command process = bashCommand(supervised(command), job);
        process.input += command.input;
        if (command.timeLimit) {
            process.timeLimit = *command.timeLimit + answerGrace;
        }
        MarkedOutput output(command);
        process.onOutput = [&](std::string_view piece) { output.take(piece); };
        const auto start = std::chrono::steady_clock::now();
        CommandResult result;
        try {
            result = runProcess(process, job);
        } catch (const std::exception&) {
            endGroup(output.processGroup);
            throw;
        }
        result.output = std::move(output.text);
        if (output.processGroup.empty()) {
            failToStart(result);
        }
        unwrap(result);
        result.timedOut = command.timeLimit && result.status == killedStatus &&
                          std::chrono::steady_clock::now() - start >= *command.timeLimit;
        return result;
    }

private:
    Command bashCommand(const std::string& script, const Job& job) {
        // Not `exec`, so that a prefix may begin with NAME=VALUE.
        const std::string line = spec_.prefix + " bash --norc -c " + shellWord(script);
        if (spec_.ssh.empty()) {
            return {.arguments = {"sh", "-c", line}};
        }
        // The login shell may be csh or fish, which quote differently. So the login shell gets only this fixed text,
        // and the command follows as the first line of the input.
        Command client = connection_.client(R"(sh -c 'IFS= read -r line; eval "$line"')", job);
        client.input = R"(nl=$(printf '\n.'); nl=${nl%.}; eval )";
        for (const char c : shellWord(line)) {
            client.input += c == '\n' ? std::string(R"('"$nl"')") : std::string(1, c);
        }
        client.input += '\n';
        return client;
    }

    /// Processes on the host keep running when ssh or docker is closed, so they must be ended explicitly.
    void endGroup(const std::string& group) {
        if (!isAllDigits(group) || group == "0" || group == "1") {
            return;
        }
        try {
            Command kill = bashCommand("kill -KILL -- -" + group, {});
            kill.timeLimit = std::chrono::seconds(2);
            runProcess(kill);
        } catch (const Error&) {
            // The host is gone; the script ends at its time limit.
        }
    }

    [[noreturn]] void failToStart(const CommandResult& result) {
        if (spec_.ssh.empty() || result.status != 255) {
            throw shellError(spec_, result);
        }
        connection_.forget();
        throw trimmed(result.errors).empty() ? droppedError(spec_) : connectionError(spec_, result);
    }

    /// Takes the marks off the error output; the end mark has the script's status.
    void unwrap(CommandResult& result) {
        std::string& errors = result.errors;
        if (const std::size_t end = errors.rfind(endMark); end != std::string::npos) {
            result.status = std::atoi(errors.c_str() + end + endMark.size());
            errors.erase(end);
        } else if (!result.timedOut) {
            connection_.forget();
            throw droppedError(spec_);
        }
        if (const std::size_t start = errors.find(startMark); start != std::string::npos) {
            errors.erase(0, start + startMark.size() + 1);
        }
    }

    HostSpec spec_;
    SshConnection connection_;
};

class SnapshotHost : public Host {
public:
    explicit SnapshotHost(HostSpec spec) : spec_(std::move(spec)) {}

    const HostSpec& spec() const override { return spec_; }
    CommandResult run(const HostCommand& /*command*/, const Job& /*job*/) override {
        throw Error::in(spec_.snapshot, msg("nothing can run on a snapshot. Choose the real host instead."));
    }

private:
    HostSpec spec_;
};

}  // namespace

std::shared_ptr<Host> openHost(const HostSpec& spec) {
    requireUsable(spec);
    if (spec.isSnapshot()) {
        return std::make_shared<SnapshotHost>(spec);
    }
    return std::make_shared<LiveHost>(spec);
}

}  // namespace npuwb
