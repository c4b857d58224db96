
#include <algorithm>

#include "app/cli/subcommand.h"
#include "core/base/error.h"
#include "core/fusion/flags.h"

namespace npuwb::cli {
namespace {

ExitStatus runFusionFlags(const FusionFlagsCommand& typed, Console& console) {
    const FlagCheck check = checkFusionFlags(typed.flags.value_or(suggestedFusionFlags().text()), typed.chip);
    console.recordAtEnd(fusionFlagsEntry(typed.flags.value_or(suggestedFusionFlags().text())));
    FusionEnvironment environment = typed.environment;
    environment.flags = check.flags;
    const auto countOf = [&](Level level) {
        return static_cast<std::size_t>(std::ranges::count(check.findings, level, &FlagFinding::level));
    };
    return console.finish({.assessment = assessCounts(countOf(Level::Error), countOf(Level::Warning)),
                           .json = [&] { return toJson(check, environment); },
                           .text = [&] { return flagBlocks(check, environment); }});
}

}  // namespace

Subcommand fusionFlagsSubcommand() {
    const auto arguments = std::make_shared<FusionFlagsCommand>();
    return {.name = FusionFlagsCommand::command,
            .summary = msg("Check AUTOFUSE_FLAGS, and print the environment for a run"),
            .examples =
                "  npuwb fusion flags --flags=\"$AUTOFUSE_FLAGS\" --chip 910B3\n"
                "  npuwb fusion flags --device 0 --graph-dump graphs --profile profile\n",
            .options = optionsOf(*arguments),
            .run = [arguments](Console& console) { return runFusionFlags(*arguments, console); }};
}

}  // namespace npuwb::cli
