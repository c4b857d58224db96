#pragma once

#include <vector>

#include "app/cli/subcommand.h"

namespace npuwb::cli {

/// Everything that the parser supports. The completion and the man page are generated from it, so they always match the
/// parser.
struct Interface {
    const std::vector<Subcommand>& subcommands;
    const std::vector<Option>& commonOptions;
};

Subcommand completionSubcommand(const Interface& interface);
Subcommand manualSubcommand(const Interface& interface);

}  // namespace npuwb::cli
