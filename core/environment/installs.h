#pragma once

#include "core/environment/host_facts.h"

namespace npuwb {

/// What an install info, `version.info` or `version.cfg` file says. What it does not say is empty.
struct VersionFile {
    std::string version;
    std::string innerVersion;
    std::string arch;
    /// Release trains, such as "V100R001C20".
    std::vector<std::string> compatible;
};

VersionFile parseVersionFile(std::string_view text);

struct CannInstall {
    /// With links resolved.
    std::string root;
    /// Empty if it has none.
    std::string script;
    VersionFile release;
    bool hasOperators = false;
};

/// The likeliest first.
std::vector<CannInstall> cannInstalls(const HostFacts& facts);
/// The one that the loaded environment names, or else the likeliest.
std::optional<CannInstall> activeCann(const HostFacts& facts);

/// The user's choice, or the script of the likeliest install.
std::string chooseCannScript(const HostFacts& facts);
/// The user's choice, or the first interpreter among those that have the most of the stack.
std::string choosePython(const HostFacts& facts, std::optional<Stack> stack);
/// The interpreters that the search found, each with its version of TensorFlow.
std::map<std::string, std::string> pythonsWithTensorFlow(const HostFacts& facts);
/// Lists the interpreters and says how to choose one, or says that there is none.
Message pythonAdvice(const std::map<std::string, std::string>& pythons);

/// From package metadata; empty if it is not installed.
std::string installedTensorFlow(const HostFacts& facts);
Stack installedStack(const HostFacts& facts);

}  // namespace npuwb
