
#include "app/cli/subcommand.h"
#include "core/base/error.h"
#include "core/fusion/profile/report.h"

namespace npuwb::cli {
namespace {

struct ProfileArguments {
    ProfileCommand typed;
    OutputPaths outputs;
};

ExitStatus runProfile(const ProfileArguments& arguments, Console& console) {
    const ProfileCommand& typed = arguments.typed;
    if (typed.path.empty()) {
        throw Error(msg("Give a profiling CSV or its folder, as in: npuwb profile op_summary.csv"));
    }
    console.recordAtEnd(profileEntry(typed.path));
    console.claimOutputs(arguments.outputs, {typed.path});
    const Profile profile = readProfile(typed.path, console.job());
    return console.finish(
        {.json = [&] { return toJson(profile); },
         .text = [&] { return typed.listsAll ? profileBlocks(profile, SIZE_MAX) : profileBlocks(profile); },
         .report = [&] { return profileDocument(profile); },
         .foundInputs = profile.files});
}

}  // namespace

Subcommand profileSubcommand() {
    const auto arguments = std::make_shared<ProfileArguments>();
    return {.name = ProfileCommand::command,
            .summary = msg("Show where a profiled run spends its time"),
            .examples = "  npuwb profile PROF_000001 --pdf profile.pdf\n",
            .options = optionsOf(arguments->typed) + Options{arguments->outputs.pdfOption()},
            .run = [arguments](Console& console) { return runProfile(*arguments, console); }};
}

}  // namespace npuwb::cli
