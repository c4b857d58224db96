#include "core/porting/port.h"

#include "app/cli/rule_help.h"
#include "app/cli/subcommand.h"
#include "core/base/error.h"
#include "core/porting/output/apply.h"
#include "core/porting/output/entries.h"
#include "core/porting/output/report.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace npuwb::cli {
namespace {

struct PortArguments {
    PortRequest request;
    std::optional<std::string> tree;
    std::string reports = ".";
    FileChoices files;
    bool isDryRun = false;
    std::optional<std::string> patch;
    OutputPaths outputs;
    RuleHelp rules;
};

/// Syntax trees are many small blocks, for which glibc would grow each thread's heap a page at a time.
void growHeapInLargeSteps() {
#ifdef __GLIBC__
    constexpr int step = 16 << 20;
    mallopt(M_TOP_PAD, step);
    mallopt(M_MMAP_THRESHOLD, step);
#endif
}

ExitStatus runPort(const PortArguments& arguments, Console& console) {
    if (arguments.rules.isAsked()) {
        return arguments.rules.print(false, console);
    }
    const PortRequest& request = arguments.request;
    if (request.input.empty()) {
        throw Error(msg("Give the project's folder, as in: npuwb port -i my_project."));
    }
    const PortDestination destination{arguments.tree, arguments.reports, arguments.files};
    if (!arguments.isDryRun) {
        requireOutsideProject(request.input, destination);
    }
    const auto patch = console.claimOutput(arguments.patch, pathsOf(request));
    console.claimOutputs(arguments.outputs, pathsOf(request));
    growHeapInLargeSteps();
    const PortResult result = analyseProject(request, console.job());
    std::optional<WrittenPort> written;
    if (!arguments.isDryRun) {
        written = writePort(result, {}, destination, console.job());
        console.noteWritten("tree", written->tree);
        console.noteWritten("reports", written->reports);
        if (const Message links = describeLinks(*written); !links.empty()) {
            console.remark(links);
        }
    }
    if (patch) {
        savePortPatch(result, {}, *patch);
        console.noteWritten("patch", patch->path());
        console.remark(msg("Wrote {}", patch->path()));
    }
    const auto json = [&] {
        Json all = {{"output", written ? Json(written->tree) : Json()},
                    {"report", written ? Json(written->reports) : Json()}};
        all.update(toJson(result, {}));
        return all;
    };
    const auto text = [&] {
        Blocks blocks = portSummary(result, {});
        blocks.push_back(written ? Block(FactList{{{msg("Ported tree"), Message::verbatim(written->tree)},
                                                   {msg("Reports"), Message::verbatim(written->reports)}}})
                                 : Paragraph{msg("This was a dry run: no tree was written.")});
        return blocks;
    };
    return console.finish({assessPort(result, {}), json, text, [&] { return portReport(result, {}); }});
}

}  // namespace

Subcommand portSubcommand() {
    const auto arguments = std::make_shared<PortArguments>();
    return {
        .name = PortRequest::command,
        .summary = msg("Port a TensorFlow project to the NPU, into a new folder"),
        .examples =
            "  npuwb port -i bert -o ported -m run_classifier.py\n"
            "  npuwb port -i project -d horovod --mode mixed_float16 --dry-run --patch npu.patch\n"
            "  npuwb port --explain batch-drop-remainder\n",
        .options =
            optionsOf(arguments->request) +
            Options{{"-o,--output", &arguments->tree, "DIR",
                     msg("Where the ported tree goes; by default a new folder here")},
                    {"-r,--report", &arguments->reports, "DIR", msg("Where the report folder goes; by default here")},
                    {"--dry-run", &arguments->isDryRun, "", msg("Write neither the tree nor the reports")},
                    {"--patch", &arguments->patch, "FILE", msg("Write the changes as a patch for git apply")},
                    arguments->outputs.pdfOption()} +
            optionsOf(arguments->files) + arguments->rules.options(),
        .run = [arguments](Console& console) { return runPort(*arguments, console); }};
}

}  // namespace npuwb::cli
