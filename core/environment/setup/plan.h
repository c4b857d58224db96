#pragma once

#include "core/environment/check.h"

namespace npuwb {

enum class Arch { X86, Arm };

/// "x86_64" or "aarch64".
std::string_view archId(Arch arch);
/// Also takes "amd64" and "arm64".
std::optional<Arch> findArch(std::string_view id);

constexpr std::string_view defaultWorkDir = "~/npu-setup";

/// Paths are paths on the host. A relative path starts in the home folder there.
struct SetupRequest {
    Arch arch = Arch::Arm;
    Stack stack = Stack::Tf2;
    std::string workDir = std::string(defaultWorkDir);
    /// Put before the address of each download that has a pinned hash; empty for upstream.
    std::string mirror;
    /// A wheel or a legacy .run; empty to look for one in the work folder.
    std::string adapter;
    /// As in `HostSpec`.
    std::string cannScript;
    /// An interpreter that is set up instead of a new environment; empty for a new one.
    std::string python;
};

enum class SetupStepState { Unknown, Pending, Done, NotNeeded };

struct SetupStep {
    std::string id;
    Message title;
    Message summary;
    /// The condition under which the step counts as done.
    Message needed;
    /// Its part of the script.
    std::string code;
    /// The ids of the checks that tell whether it is done.
    std::vector<std::string> checks;
    /// Only serves to build TensorFlow, so it is not needed once a good one is installed.
    bool servesBuild = false;
    /// A check that only warns still counts as done.
    bool acceptsWarning = false;
    SetupStepState state = SetupStepState::Unknown;
    /// Why the step has this state.
    Message evidence;

    bool isLeft() const { return state == SetupStepState::Unknown || state == SetupStepState::Pending; }
};

/// A variable at the top of the script.
struct SetupSetting {
    std::string name;
    std::vector<std::string> values;
    bool isList = false;
};

struct SetupPlan {
    SetupRequest request;
    std::vector<SetupStep> steps;
    /// Versions, addresses and hashes.
    std::vector<SetupSetting> settings;
    /// The limits of the stack.
    std::vector<Message> limits;
    /// The host against which the steps were checked; empty if there was none.
    Message host;
    /// Set if the states of the steps come from the built-in sample.
    Message stamp;
    /// What the user should know before running the script.
    std::vector<Message> warnings;

    std::size_t stepsLeft() const;
    /// The values of a setting, or nothing.
    std::string setting(std::string_view name) const;
};

/// A file of `resources/templates/setup`, without its line for shellcheck.
std::string setupPiece(std::string_view name);

/// With nothing ticked. Throws `Error` for an option that cannot work.
SetupPlan planSetup(const SetupRequest& request);

}  // namespace npuwb
