
#include "app/cli/subcommand.h"
#include "core/adapter/api_report.h"
#include "core/adapter/commands.h"
#include "core/base/locale.h"
#include "core/base/strings.h"

namespace npuwb::cli {
namespace {

ExitStatus runApi(const ApiCommand& typed, Console& console) {
    const std::string query = fromTerminal(join(typed.words, " "));
    const ApiMatches matches = searchApi(query, apiScopeFromId(typed.package));
    console.finish({.json = [&] { return toJson(matches); }, .text = [&] { return matchBlocks(matches, query); }});
    return matches.entries.empty() ? ExitStatus::ProblemFound : ExitStatus::Fine;
}

}  // namespace

Subcommand apiSubcommand() {
    const auto arguments = std::make_shared<ApiCommand>();
    return {.name = ApiCommand::command,
            .summary = msg("Look up the adapter's APIs and options"),
            .examples =
                "  npuwb api NPURunConfig\n"
                "  npuwb api hvd.allreduce\n"
                "  npuwb api loss scaling --package npu_device\n",
            .options = optionsOf(*arguments),
            .run = [arguments](Console& console) { return runApi(*arguments, console); }};
}

}  // namespace npuwb::cli
