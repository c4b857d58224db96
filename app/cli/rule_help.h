#pragma once

#include <optional>
#include <string>

#include "app/cli/subcommand.h"

namespace npuwb::cli {

/// --explain and --rules, which `port` and `lint` share.
struct RuleHelp {
    std::optional<std::string> explained;
    bool listsRules = false;

    bool isAsked() const { return explained || listsRules; }
    Options options();
    ExitStatus print(bool isForLint, Console& console) const;
};

}  // namespace npuwb::cli
