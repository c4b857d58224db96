
#include "app/cli/subcommand.h"
#include "core/base/error.h"
#include "core/io/sample_files.h"

namespace npuwb::cli {
namespace {

ExitStatus runSample(const std::optional<std::string>& folder, Console& console) {
    if (!folder || folder->empty()) {
        throw Error(msg("Give the name of a new folder, as in: npuwb sample demo"));
    }
    exportSample(*folder);
    console.noteWritten("folder", *folder);
    return console.finish({.json = [] { return Json::object(); },
                           .text =
                               [&] {
                                   return Blocks{Paragraph{
                                       msg("The built-in sample is in {}. None of its data is from an NPU.", *folder)}};
                               }});
}

}  // namespace

Subcommand sampleSubcommand() {
    const auto folder = std::make_shared<std::optional<std::string>>();
    return {.name = "sample",
            .summary = msg("Write the files of the built-in sample, to try the other commands"),
            .examples = "  npuwb sample demo\n",
            .options = {{"FOLDER", folder.get(), "DIR", msg("A folder that does not exist yet")}},
            .run = [folder](Console& console) { return runSample(*folder, console); }};
}

}  // namespace npuwb::cli
