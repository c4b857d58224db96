#pragma once

#include <optional>
#include <string>

#include "core/environment/check.h"
#include "core/environment/setup/plan.h"
#include "core/request/command_line.h"

namespace npuwb {

struct EnvCommand {
    static constexpr std::string_view command = "env";

    HostSpec host;
    EnvRequest request;
    bool isSample = false;
};

struct DevicesCommand {
    static constexpr std::string_view command = "devices";

    HostSpec host;
    /// A file with the output of npu-smi, or "-".
    std::string from;
    bool isSample = false;
};

/// A member that is not set takes its value from the host.
struct SetupCommand {
    static constexpr std::string_view command = "setup";

    HostSpec host;
    std::optional<Arch> arch;
    std::optional<Stack> stack;
    std::string workDir;
    std::string adapter;
    std::string mirror;
    bool wantsNewEnvironment = false;
    /// The file to write.
    std::optional<std::string> script;
};

Options optionsOf(EnvCommand& command);
Options optionsOf(DevicesCommand& command);
Options optionsOf(SetupCommand& command);

/// Throws `Error` for an architecture that has no set-up plan.
Arch parseArch(const std::string& id);

}  // namespace npuwb
