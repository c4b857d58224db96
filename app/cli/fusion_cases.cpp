
#include "app/cli/subcommand.h"
#include "core/base/error.h"
#include "core/fusion/cases.h"
#include "core/io/files.h"

namespace npuwb::cli {
namespace {

struct FusionCasesArguments {
    FusionCasesCommand typed;
    bool onlyLists = false;
};

ExitStatus runFusionCases(const FusionCasesArguments& arguments, Console& console) {
    const FusionCaseOptions& options = arguments.typed.cases;
    const std::string& folder = arguments.typed.folder;
    const std::vector<FusionCase> cases = chosenFusionCases(options);
    std::vector<std::string> paths;
    if (arguments.onlyLists) {
        console.refuseProject(nothingToRecord("--list"));
    } else {
        if (folder.empty()) {
            throw Error(msg("Give a folder for the scripts, as in: npuwb fusion cases my_cases"));
        }
        for (const FusionCase& chosen : cases) {
            const std::string path = folder + "/" + chosen.fileName();
            if (pathExists(path) && readFile(path) != fusionCaseScript(chosen, options)) {
                console.claimOutput(path, {});
            }
        }
        console.recordAtEnd(fusionCasesEntry(options));
        paths = writeFusionCases(folder, options, true);
        console.noteWritten("scripts", folder);
    }
    Json json = toJson(options);
    json["cases"] = Json::array();
    for (std::size_t i = 0; i < cases.size(); ++i) {
        json["cases"].emplace_back(toJson(cases[i]))["path"] = paths.empty() ? Json() : Json(paths[i]);
    }
    return console.finish(
        {.json = [&] { return json; },
         .text = [&] { return arguments.onlyLists ? Blocks{casesTable(cases)} : caseBlocks(folder, options); }});
}

}  // namespace

Subcommand fusionCasesSubcommand() {
    const auto arguments = std::make_shared<FusionCasesArguments>();
    return {.name = FusionCasesCommand::command,
            .summary = msg("Write small TensorFlow scripts that auto-fusion should fuse"),
            .examples =
                "  npuwb fusion cases my_cases\n"
                "  npuwb fusion cases my_cases --stack tf2 --dtype float16 --shape 1024,128 --case reduce\n",
            .options = optionsOf(arguments->typed) +
                       Options{{"--list", &arguments->onlyLists, "", msg("List the cases and write nothing")}},
            .run = [arguments](Console& console) { return runFusionCases(*arguments, console); }};
}

}  // namespace npuwb::cli
