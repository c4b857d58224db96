#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "app/cli/subcommand.h"

namespace npuwb::cli {

struct HelpEntry {
    std::string name;
    Message summary;
};

/// The help of one command.
struct CommandHelp {
    /// As it is typed: "npuwb fusion flags".
    std::string command;
    Message summary;
    std::vector<Option> options;
    std::vector<HelpEntry> subcommands;
    std::string examples;
    bool hasVersion = false;
};

/// The help of a subcommand, of a group such as "fusion", or of npuwb itself if `name` is empty.
CommandHelp helpOf(const std::string& name, const std::vector<Subcommand>& subcommands,
                   const std::vector<Option>& common);

std::string helpText(const CommandHelp& help);

}  // namespace npuwb::cli
