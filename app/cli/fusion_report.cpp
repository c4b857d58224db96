#include "app/cli/run_options.h"
#include "core/fusion/report.h"

namespace npuwb::cli {
namespace {

struct FusionReportArguments {
    FusionFolders folders;
    OutputPaths outputs;
};

ExitStatus runFusionReport(const FusionReportArguments& arguments, Console& console) {
    if (arguments.folders.off.empty() || arguments.folders.on.empty()) {
        throw Error(msg("Give the folders with fusion off and on, as in: npuwb fusion report off on"));
    }
    console.recordAtEnd(fusionFoldersEntry(arguments.folders));
    console.claimOutputs(arguments.outputs, pathsOf(arguments.folders));
    return printOutcome(reportFusion(arguments.folders, console.job()), nullptr, console);
}

}  // namespace

Subcommand fusionReportSubcommand() {
    const auto arguments = std::make_shared<FusionReportArguments>();
    return {.name = FusionFolders::command,
            .summary = msg("Report what was fused, the accuracy and the time saved, from folders copied from a server"),
            .examples = "  npuwb fusion report off on --cpu cpu --pdf fusion.pdf\n",
            .options = optionsOf(arguments->folders) + Options{arguments->outputs.pdfOption()},
            .run = [arguments](Console& console) { return runFusionReport(*arguments, console); }};
}

}  // namespace npuwb::cli
