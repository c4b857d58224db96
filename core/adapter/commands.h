#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/adapter/option_code.h"
#include "core/request/command_line.h"

namespace npuwb {

struct ApiCommand {
    static constexpr std::string_view command = "api";

    std::vector<std::string> words;
    std::string package = "all";
};

Options optionsOf(ApiCommand& command);

struct ConfigCommand {
    static constexpr std::string_view command = "config";

    OptionSettings settings;
    std::optional<OptionDialect> dialect;
    std::optional<AdapterPackage> package;
    std::vector<std::string> presets;
};

Options optionsOf(ConfigCommand& command);

/// The `npuwb config` command that prints this code.
std::string commandLine(const OptionSettings& settings, OptionDialect dialect, AdapterPackage package);

/// "tf1" or "tf2".
std::string_view stackIdOf(AdapterPackage package);

}  // namespace npuwb
