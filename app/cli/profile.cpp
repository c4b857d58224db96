#include <nlohmann/json.hpp>

#include "app/cli/subcommand.h"
#include "core/base/error.h"
#include "core/fusion/profile_report.h"

namespace npuwb::cli {
namespace {

struct ProfileArguments {
    std::optional<std::string> path;
    std::optional<std::string> pdf;
    bool all = false;
};

ExitStatus runProfile(const ProfileArguments& arguments, Console& console) {
    if (!arguments.path) {
        throw Error(msg("Give a profiling CSV or its folder, as in: npuwb profile op_summary.csv"));
    }
    const auto pdf = console.claimPdf(arguments.pdf, {*arguments.path});
    const Profile profile = readProfile(*arguments.path, console.job());
    console.wantsJson() ? console.printJson(toJson(profile))
                        : console.print(arguments.all ? profileBlocks(profile, SIZE_MAX) : profileBlocks(profile));
    if (pdf) {
        console.savePdf(profileDocument(profile), pdf->alsoSparing(profile.files));
    }
    return ExitStatus::Fine;
}

}  // namespace

Subcommand profileSubcommand() {
    const auto arguments = std::make_shared<ProfileArguments>();
    return {.name = "profile",
            .summary = msg("Show where a profiled run spends its time"),
            .examples = "  npuwb profile PROF_000001 --pdf profile.pdf\n",
            .options = {{"FILE", &arguments->path, "",
                         msg("An op_summary, kernel_details, op_statistic or fusion_op CSV, or a folder of them")},
                        {"--all", &arguments->all, "", msg("List every row, not only the first ten")},
                        {"--pdf", &arguments->pdf, "FILE", msg("Write a PDF report")}},
            .run = [arguments](Console& console) { return runProfile(*arguments, console); }};
}

}  // namespace npuwb::cli
