#include "core/porting/port.h"

#include "app/cli/rule_help.h"
#include "app/cli/subcommand.h"
#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/porting/output/apply.h"
#include "core/porting/output/entries.h"
#include "core/porting/output/report.h"
#include "core/project/project_file.h"
#include "core/runs/tuned_request.h"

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
    std::optional<std::string> project;
    std::vector<std::string> tuned;
    std::vector<std::string> accepted;
    std::vector<std::string> rejected;
    std::vector<std::string> excluded;
};

/// Without --project, one that holds only what was typed.
Project projectOf(const PortArguments& arguments) {
    Project project = arguments.project ? loadProject(*arguments.project) : Project();
    if (!arguments.request.input.empty()) {
        project.port = arguments.request;
    } else if (!arguments.project) {
        throw Error(msg("Give the project's folder, as in: npuwb port -i my_project."));
    } else if (arguments.request != PortRequest()) {
        throw Error(msg("With --project alone, the port's options come from that file. To give your own, add -i."));
    } else if (!project.port || !project.port->isComplete()) {
        throw Error::in(*arguments.project, msg("this project has no source folder. Give one with -i."));
    }
    return project;
}

PortRequest portRequestOf(const PortArguments& arguments, const Project& project) {
    PortRequest request = project.port.value_or(PortRequest());
    if (arguments.tuned.empty()) {
        return request;
    }
    // What is typed replaces what a project file has.
    request.mode = arguments.request.mode;
    request.kept = arguments.request.kept;
    const TunedSettings settings = joinTunedSettings(arguments.tuned);
    return withTunedSettings(request, settings.mode, settings.kept, settings.origin);
}

Decisions decisionsOf(const PortArguments& arguments, const PortResult& result, Decisions decisions) {
    decideByName(result, arguments.accepted, arguments.rejected, decisions);
    for (const std::string& given : arguments.excluded) {
        const auto file = std::ranges::find_if(result.files, [&](const PortedFile& one) {
            const std::string path = absolutePath(result.request.input + "/" + one.path);
            return path == absolutePath(given) || path == absolutePath(result.request.input + "/" + given);
        });
        if (file == result.files.end()) {
            throw Error::in(given, msg("this is not a source file of the port. Give --exclude its path in {}.",
                                       result.request.input));
        }
        decisions.excluded.try_emplace(file->path);
    }
    return decisions;
}

Blocks howToDecide(const PortEntries& entries) {
    constexpr std::size_t mostListed = 12;
    std::vector<std::string> lines;
    for (const PortEntry& entry : entries) {
        if ((entry.isUnreviewed || entry.isOffered) && lines.size() < mostListed) {
            lines.push_back("--accept " + shellWord(entry.id) + "  # " + std::to_string(entry.finding->line));
        }
    }
    if (lines.empty()) {
        return {};
    }
    return {Heading{msg("To decide on a fix")},
            Paragraph{msg("Give --accept or --reject a rule, or the id of one fix. --json lists every id.")},
            Code{msg("The first that await a decision, each with its line"), join(lines, "\n")}};
}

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
    const Project project = projectOf(arguments);
    const PortRequest request = portRequestOf(arguments, project);
    std::vector<std::string> inputs = pathsOf(request);
    inputs.insert(inputs.end(), arguments.tuned.begin(), arguments.tuned.end());
    if (arguments.project) {
        inputs.push_back(*arguments.project);
    }
    const PortDestination destination{arguments.tree, arguments.reports, arguments.files};
    if (!arguments.isDryRun) {
        requireOutsideProject(request.input, destination);
    }
    const auto patch = console.claimOutput(arguments.patch, inputs);
    console.claimOutputs(arguments.outputs, inputs);
    growHeapInLargeSteps();
    Job job = console.job();
    job.encoding = job.encoding.empty() ? project.encoding : job.encoding;
    const PortResult result = analyseProject(request, job);
    const Decisions decisions = decisionsOf(arguments, result, project.decisions);
    std::optional<WrittenPort> written;
    if (!arguments.isDryRun) {
        written = writePort(result, decisions, destination, console.job());
        console.noteWritten("tree", written->tree);
        console.noteWritten("reports", written->reports);
        if (const Message links = describeLinks(*written); !links.empty()) {
            console.remark(links);
        }
    }
    if (patch) {
        savePortPatch(result, decisions, *patch);
        console.noteWritten("patch", patch->path());
        console.remark(msg("Wrote {}", patch->path()));
    }
    const auto json = [&] {
        Json all = {{"output", written ? Json(written->tree) : Json()},
                    {"report", written ? Json(written->reports) : Json()}};
        all.update(toJson(result, decisions));
        return all;
    };
    const auto text = [&] {
        Blocks blocks = portSummary(result, decisions);
        append(blocks, howToDecide(listEntries(result, decisions)));
        blocks.push_back(written ? Block(FactList{{{msg("Ported tree"), Message::verbatim(written->tree)},
                                                   {msg("Reports"), Message::verbatim(written->reports)}}})
                                 : Paragraph{msg("This was a dry run: no tree was written.")});
        return blocks;
    };
    return console.finish({assessPort(result, decisions), json, text, [&] { return portReport(result, decisions); }});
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
            "  npuwb port -i project -o ported --tuned tune_run\n"
            "  npuwb port --project migration.npuwb --reject dropout-npu\n"
            "  npuwb port --explain batch-drop-remainder\n",
        .options =
            optionsOf(arguments->request) +
            Options{{"--tuned", &arguments->tuned, "RUN",
                     msg("Write the mode and the kept operators of this tune run into the code")},
                    {"-o,--output", &arguments->tree, "DIR",
                     msg("Where the ported tree goes; by default a new folder here")},
                    {"-r,--report", &arguments->reports, "DIR", msg("Where the report folder goes; by default here")},
                    {"--accept", listValue(&arguments->accepted), "RULE|ID",
                     msg("Apply a rule's fixes, or the fix with this id")},
                    {"--reject", listValue(&arguments->rejected), "RULE|ID",
                     msg("Leave out a rule's fixes, or the fix with this id")},
                    {"--exclude", &arguments->excluded, "FILE", msg("Copy this source file unported")},
                    {"--project", &arguments->project, "FILE",
                     msg("Take the options, decisions and edits from this project file")},
                    {"--dry-run", &arguments->isDryRun, "", msg("Write neither the tree nor the reports")},
                    {"--patch", &arguments->patch, "FILE", msg("Write the changes as a patch for git apply")},
                    arguments->outputs.pdfOption()} +
            optionsOf(arguments->files) + arguments->rules.options(),
        .run = [arguments](Console& console) { return runPort(*arguments, console); }};
}

}  // namespace npuwb::cli
