#include "core/fusion/fusion_cases.h"

#include <nlohmann/json.hpp>

#include "app/cli/subcommand.h"
#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/strings.h"

namespace npuwb::cli {
namespace {

struct FusionCasesArguments {
    std::optional<std::string> folder;
    std::optional<std::string> stack;
    std::optional<std::string> dtype;
    std::optional<std::string> shape;
    std::optional<std::string> steps;
    std::vector<std::string> ids;
    bool list = false;
};

FusionCaseOptions caseOptionsOf(const FusionCasesArguments& arguments) {
    FusionCaseOptions options{.ids = arguments.ids};
    options.stack = arguments.stack.value_or(options.stack);
    options.dtype = arguments.dtype.value_or(options.dtype);
    if (arguments.shape) {
        options.shape = parseShape(*arguments.shape);
    }
    if (arguments.steps) {
        if (!isAllDigits(*arguments.steps) || arguments.steps->size() > 9) {
            throw Error(
                msg("{} is not a step count. Give --steps a whole number from 1 up.", inQuotes(*arguments.steps)));
        }
        options.steps = std::stoul(*arguments.steps);
    }
    return options;
}

ExitStatus runFusionCases(const FusionCasesArguments& arguments, Console& console) {
    const FusionCaseOptions options = caseOptionsOf(arguments);
    const std::vector<FusionCase> cases = chosenFusionCases(options);
    const std::string folder = arguments.folder.value_or("");
    std::vector<std::string> paths;
    if (!arguments.list) {
        if (folder.empty()) {
            throw Error(msg("Give a folder for the scripts, as in: npuwb fusion cases my_cases"));
        }
        for (const FusionCase& chosen : cases) {
            const std::string path = folder + "/" + chosen.fileName();
            if (pathExists(path) && readFile(path) != fusionCaseScript(chosen, options)) {
                console.claimOutput(path, {});
            }
        }
        paths = writeFusionCases(folder, options, true);
    }
    if (!console.wantsJson()) {
        console.print(arguments.list ? Blocks{casesTable(cases)} : caseBlocks(folder, options));
        return ExitStatus::Fine;
    }
    Json listed = Json::array();
    for (std::size_t i = 0; i < cases.size(); ++i) {
        listed.push_back(toJson(cases[i]));
        listed.back()["path"] = paths.empty() ? Json() : Json(paths[i]);
    }
    console.printJson({{"stack", options.stack},
                       {"dtype", options.dtype},
                       {"shape", options.shape},
                       {"steps", options.steps},
                       {"cases", listed}});
    return ExitStatus::Fine;
}

}  // namespace

Subcommand fusionCasesSubcommand() {
    const auto arguments = std::make_shared<FusionCasesArguments>();
    return {.name = "fusion cases",
            .summary = msg("Write small TensorFlow scripts that auto-fusion should fuse"),
            .examples =
                "  npuwb fusion cases my_cases\n"
                "  npuwb fusion cases my_cases --stack tf2 --dtype float16 --shape 1024,128 --case reduce\n",
            .options = {{"DIR", &arguments->folder, "", msg("The folder for the scripts")},
                        {"--stack", &arguments->stack, "tf1|tf2",
                         msg("TensorFlow 1.15 (the default), or 2.6.5 in compat mode")},
                        {"--dtype", &arguments->dtype, "float16|float32",
                         msg("The type of the inputs; float32 by default")},
                        {"--shape", &arguments->shape, "SIZES", msg("The shape of the main input; 128,192 by default")},
                        {"--case", &arguments->ids, "ID", msg("Write only this case; may be repeated")},
                        {"--steps", &arguments->steps, "N", msg("How often a script runs its graph; 100 by default")},
                        {"--list", &arguments->list, "", msg("List the cases and write nothing")}},
            .run = [arguments](Console& console) { return runFusionCases(*arguments, console); }};
}

}  // namespace npuwb::cli
