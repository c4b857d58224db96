#include "core/host/host_spec.h"

#include "core/base/error.h"
#include "core/base/secrets.h"
#include "core/base/strings.h"
#include "core/io/files.h"

namespace npuwb {

Message hostLabel(const HostSpec& spec) {
    if (spec.isSnapshot()) {
        return msg("Snapshot {}", fileName(spec.snapshot));
    }
    const Message machine = spec.ssh.empty() ? msg("This machine") : Message::verbatim(spec.ssh);
    return spec.prefix.empty() ? machine : msg("{} ({})", machine, maskSecrets(spec.prefix));
}

void requireValid(const HostSpec& spec) {
    // ssh puts the name into the shell commands of ProxyCommand and Match exec.
    const bool isPlainName = std::ranges::none_of(spec.ssh, [](unsigned char c) {
        return c <= ' ' || c == 0x7F || contains("'\"`$\\;&|<>(){}", std::string(1, static_cast<char>(c)));
    });
    if (spec.ssh.starts_with('-') || contains(spec.ssh, "@-") || !isPlainName) {
        throw Error(
            msg("{} is not a host name. Give an alias of your ssh configuration, user@name or "
                "ssh://user@name:port; options belong in ~/.ssh/config.",
                inQuotes(spec.ssh)));
    }
    if (contains(spec.prefix, "\n")) {
        throw Error(msg("The command prefix must be one line, such as: docker exec -i NAME"));
    }
    if (spec.isSnapshot() && (!spec.ssh.empty() || !spec.prefix.empty())) {
        throw Error(msg("A snapshot is used instead of a host. Give either the snapshot or the host."));
    }
}

void requireUsable(const HostSpec& spec) {
    requireValid(spec);
    if (isAmong(secretMask, secretsIn(toJson(spec)))) {
        throw Error(
            msg("The host's settings have {} in place of a secret. Enter them again with your own value.", secretMask));
    }
}

Options connectionOptions(HostSpec& spec) {
    return {{"--host", &spec.ssh, "NAME", msg("Work on this host, using your own ssh and its configuration"), "ssh"},
            {"--ssh-config", pathValue(&spec.sshConfig, PathRole::Setting), "FILE",
             msg("Use this ssh configuration file instead of ~/.ssh/config"), "ssh_config"},
            {"--prefix", &spec.prefix, "WORDS",
             msg("A prefix for every command on the host, such as 'docker exec -i NAME'"), "prefix"},
            {"--snapshot", pathValue(&spec.snapshot), "FILE",
             msg("Use this snapshot, saved by npuwb env --json, instead of a host"), "snapshot"}};
}

Options optionsOf(HostSpec& spec) {
    return connectionOptions(spec) +
           Options{{"--cann-script", pathValue(&spec.cannScript, PathRole::OnHost), "PATH",
                    msg("The path of CANN's set_env.sh on the host, or none; by default it is searched for"),
                    "cann_script"},
                   {"--python", pathValue(&spec.python, PathRole::OnHost), "PATH",
                    msg("The Python interpreter on the host; by default it is searched for"), "python"}};
}

Json toJson(const HostSpec& spec) {
    return toJsonWithoutDefaults(spec);
}

}  // namespace npuwb
