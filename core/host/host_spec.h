#pragma once

#include <string>

#include "core/base/json.h"
#include "core/base/message.h"
#include "core/request/command_line.h"

namespace npuwb {

/// Where things are probed and run. A default one is this machine.
struct HostSpec {
    /// What follows `ssh`: an alias of the user's configuration, `user@name` or `ssh://user@name:port`.
    std::string ssh;
    /// For `ssh -F`; empty for the user's usual configuration.
    std::string sshConfig;
    /// Shell words put before every command there, such as `docker exec -i train`.
    std::string prefix;
    /// A file saved by `npuwb env --json`. Nothing can run on it.
    std::string snapshot;
    /// Empty to find it, `noCannScript` to load none.
    std::string cannScript;
    /// Empty to find it.
    std::string python;

    bool isSnapshot() const { return !snapshot.empty(); }
    bool isThisMachine() const { return ssh.empty() && prefix.empty() && snapshot.empty(); }
    bool operator==(const HostSpec&) const = default;
};

constexpr std::string_view noCannScript = "none";

/// "This machine", "npu-01", "npu-01 (docker exec -i train)" or "Snapshot env.json".
Message hostLabel(const HostSpec& spec);
/// Throws `Error` for a host name that ssh would take as an option, or one with blanks or control characters.
void requireValid(const HostSpec& spec);
/// The same, and also throws for a host that was loaded from a file with its secrets masked.
void requireUsable(const HostSpec& spec);
/// Leaves out the CANN script and the interpreter, which only commands that run Python need.
Options connectionOptions(HostSpec& spec);
Options optionsOf(HostSpec& spec);
/// Only what is set.
Json toJson(const HostSpec& spec);

}  // namespace npuwb
