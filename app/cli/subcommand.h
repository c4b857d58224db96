#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "app/cli/console.h"
#include "core/request/command_line.h"

namespace npuwb::cli {

struct Subcommand {
    std::string_view name;
    Message summary;
    std::string examples;
    Options options;
    /// Keeps the options' targets alive.
    std::function<ExitStatus(Console&)> run;
};

inline Message nothingToRecord(const std::string& option) {
    return msg("With {}, there is nothing to record. Leave out either that option or --project.", option);
}

Subcommand compareSubcommand();
Subcommand lossSubcommand();
Subcommand portSubcommand();
Subcommand configSubcommand();
Subcommand lintSubcommand();
Subcommand diffSubcommand();
Subcommand previewSubcommand();
Subcommand tuneSubcommand();
Subcommand captureSubcommand();
Subcommand runsSubcommand();
Subcommand graphSubcommand();
Subcommand profileSubcommand();
Subcommand fusionCasesSubcommand();
Subcommand fusionFlagsSubcommand();
Subcommand fusionRunSubcommand();
Subcommand fusionReportSubcommand();
Subcommand sweepSubcommand();
Subcommand dumpsSubcommand();
Subcommand apiSubcommand();
Subcommand devicesSubcommand();
Subcommand doctorSubcommand();
Subcommand setupSubcommand();
Subcommand envSubcommand();
Subcommand projectSubcommand();
Subcommand reportSubcommand();
Subcommand sampleSubcommand();

}  // namespace npuwb::cli
