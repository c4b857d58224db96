#include "core/host/ssh_faults.h"

#include "core/base/strings.h"
#include "core/base/unicode.h"

namespace npuwb {
namespace {

/// The last lines that a program printed, on one line.
std::string lastWords(std::string_view text) {
    std::vector<std::string> lines;
    for (const std::string_view line : split(text, '\n')) {
        // When a jump host fails, ssh prints these lines after the real reason.
        const bool isEcho = contains(line, "UNKNOWN port 65535") || contains(line, "Connection closed by remote host");
        if (!trimmed(line).empty() && (!isEcho || lines.empty())) {
            lines.push_back(displayable(wholeCharacters(trimmed(line), 300)));
        }
    }
    lines.erase(lines.begin(), lines.end() - std::min<std::ptrdiff_t>(std::ssize(lines), 2));
    return join(lines, " ");
}

std::string sshLine(const std::string& program, const HostSpec& spec) {
    return program + (spec.sshConfig.empty() ? "" : " -F " + shellWord(spec.sshConfig)) + " " + shellWord(spec.ssh);
}

/// Debian's ssh prints the exact command, with the right file and port.
std::string forgetKeyCommand(const HostSpec& spec, std::string_view errors) {
    for (const std::string_view line : split(errors, '\n')) {
        if (trimmed(line).starts_with("ssh-keygen -f ")) {
            return displayable(trimmed(line));
        }
    }
    constexpr std::string_view lead = "Host key for ";
    const std::size_t start = errors.find(lead);
    const std::string_view name =
        start == std::string_view::npos ? spec.ssh : split(errors.substr(start + lead.size()), ' ').front();
    return "ssh-keygen -R " + shellWord(name);
}

}  // namespace

HostError connectionError(const HostSpec& spec, const CommandResult& ssh) {
    const std::string& said = ssh.errors;
    const std::string login = sshLine("ssh", spec);
    if (contains(said, "IDENTIFICATION HAS CHANGED") || contains(said, "REVOKED HOST KEY")) {
        const std::string forget = forgetKeyCommand(spec, said);
        return {HostFault::ChangedHostKey,
                msg("The host key of {} has changed, so nothing was sent. The server may have been reinstalled, or "
                    "another machine may be pretending to be it. Ask its administrator. Only if the administrator "
                    "confirms the change, run: {}",
                    spec.ssh, forget),
                forget};
    }
    if (contains(said, "Host key verification failed")) {
        return {HostFault::UnknownHostKey,
                msg("The host key of {} is not known yet. Connect once in a terminal, check the fingerprint and "
                    "confirm it: {}",
                    spec.ssh, login),
                login};
    }
    if (contains(said, "Permission denied (") || contains(said, "Permission denied, please") ||
        contains(said, "Too many authentication failures")) {
        const std::string copyKey = sshLine("ssh-copy-id", spec);
        return {HostFault::PasswordNeeded,
                msg("{} asks for a password or another key, and NPU Workbench never prompts for one. Unlock your key "
                    "with ssh-add, or install your public key on the host: {}",
                    spec.ssh, copyKey),
                copyKey};
    }
    if (contains(said, "config file") || contains(said, "configuration option")) {
        return {HostFault::Unreachable,
                msg("ssh cannot use its configuration ({}). Correct that file, then try: {}", lastWords(said), login),
                login};
    }
    if (ssh.timedOut || contains(said, "timed out")) {
        return {HostFault::TimedOut,
                msg("{} did not answer in time. Check your VPN, the firewall and any jump host, then try: {}", spec.ssh,
                    login),
                login};
    }
    return {HostFault::Unreachable,
            msg("Cannot reach {} ({}). Check the name and port, and that the server is up, then try: {}", spec.ssh,
                lastWords(said), login),
            login};
}

HostError droppedError(const HostSpec& spec) {
    return {
        HostFault::Dropped,
        msg("The connection to {} was lost. Try again; the connection is reopened automatically.", hostLabel(spec))};
}

HostError shellError(const HostSpec& spec, const CommandResult& attempt) {
    const std::string said = lastWords(attempt.output + "\n" + attempt.errors);
    if (attempt.timedOut) {
        return {HostFault::TimedOut, msg("No shell started on {} in time. Check the command prefix, and check that "
                                         "your shell's start-up files on the host do not wait for anything.",
                                         hostLabel(spec))};
    }
    if (spec.prefix.empty()) {
        return {HostFault::NoShell, msg("Cannot start bash on {} ({}). Check that it is installed, and that your "
                                        "account may run commands.",
                                        hostLabel(spec), said)};
    }
    return {HostFault::NoShell,
            msg("The command prefix {} did not start bash ({}). Check that the container is running, and leave out "
                "-t, as in: docker exec -i NAME",
                inQuotes(spec.prefix), said)};
}

}  // namespace npuwb
