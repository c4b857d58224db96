#include "core/porting/port.h"

#include "app/cli/heap.h"
#include "app/cli/rule_help.h"
#include "app/cli/subcommand.h"
#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/porting/output/apply.h"
#include "core/porting/output/entries.h"
#include "core/porting/output/report.h"
#include "core/runs/tuned_request.h"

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
    std::vector<std::string> tuned;
    std::vector<std::string> accepted;
    std::vector<std::string> rejected;
    std::vector<std::string> excluded;
};

/// Without -i, the project's saved options are used, and options on the command line override them.
PortRequest typedOrSavedRequest(const PortArguments& arguments, const std::optional<Project>& project) {
    if (!arguments.request.input.empty()) {
        return arguments.request;
    }
    if (!project) {
        throw Error(msg("Give the source folder, as in: npuwb port -i my_code."));
    }
    if (!project->port || !project->port->isComplete()) {
        throw Error(msg("The project has no source folder yet. Give one with -i."));
    }
    const PortRequest& saved = *project->port;
    PortRequest request = saved;
    loadOptions(optionsOf(request), toJsonWithoutDefaults(arguments.request));
    request.lintOnly = false;
    // A list of operators that was tuned for one mode is not valid for another mode.
    const bool keepsTuning = saved.isTuned && saved.mode && arguments.tuned.empty();
    return keepsTuning ? withTunedSettings(request, *saved.mode, {}) : request;
}

PortRequest portRequestOf(const PortArguments& arguments, const std::optional<Project>& project) {
    PortRequest request = typedOrSavedRequest(arguments, project);
    if (arguments.tuned.empty()) {
        return request;
    }
    // The command line overrides the project file.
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
            throw Error::in(given, msg("this is not a source file of the port. Give --exclude a file's path inside {}.",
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
    return {Heading{msg("To approve or reject a fix")},
            Paragraph{msg("Use --accept to approve and --reject to reject. Both take a rule, or the id of one fix. "
                          "--json lists every id.")},
            Code{msg("The first fixes that need a decision, with their lines"), join(lines, "\n")}};
}

ExitStatus runPort(const PortArguments& arguments, Console& console) {
    if (arguments.rules.isAsked()) {
        console.refuseProject(nothingToRecord("--explain, --rules"));
        return arguments.rules.print(false, console);
    }
    const std::optional<Project>& project = console.project();
    const PortRequest request = portRequestOf(arguments, project);
    std::vector<std::string> inputs = pathsOf(request);
    inputs.insert(inputs.end(), arguments.tuned.begin(), arguments.tuned.end());
    const PortDestination destination{arguments.tree, arguments.reports, arguments.files};
    if (!arguments.isDryRun) {
        requireOutsideProject(request.input, destination);
    }
    const auto patch = console.claimOutput(arguments.patch, inputs);
    console.claimOutputs(arguments.outputs, inputs);
    growHeapInLargeSteps();
    const auto analysed = std::make_shared<const PortResult>(analyseProject(request, console.job()));
    const PortResult& result = *analysed;
    const auto decide = [&](Decisions earlier) { return decisionsOf(arguments, result, std::move(earlier)); };
    const Decisions decisions = decide(project ? project->decisions : Decisions());
    std::optional<WrittenPort> written;
    if (!arguments.isDryRun) {
        written = writePort(result, decisions, destination, console.job());
        console.noteWritten("tree", written->tree);
        console.noteWritten("reports", written->reports);
        if (const Message links = describeLinks(*written); !links.empty()) {
            console.remark(links);
        }
    }
    console.recordAtEnd(portEntry({analysed, decide, decisions, written ? written->tree : ""}));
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
        blocks.push_back(written ? Block(FactList{{{msg("Ported folder"), Message::verbatim(written->tree)},
                                                   {msg("Reports"), Message::verbatim(written->reports)}}})
                                 : Paragraph{msg("This was a dry run: no ported folder was written.")});
        return blocks;
    };
    return console.finish({assessPort(result, decisions), json, text, [&] { return portReport(result, decisions); }});
}

}  // namespace

Subcommand portSubcommand() {
    const auto arguments = std::make_shared<PortArguments>();
    return {
        .name = PortRequest::command,
        .summary = msg("Port TensorFlow code to the NPU, and write it to a new folder"),
        .examples =
            "  npuwb port -i bert -o ported -m run_classifier.py\n"
            "  npuwb port -i src -d horovod --mode mixed_float16 --dry-run --patch npu.patch\n"
            "  npuwb port -i src -o ported --tuned tune_run\n"
            "  npuwb port --project migration.npuwb --reject dropout-npu\n"
            "  npuwb port --explain batch-drop-remainder\n",
        .options = optionsOf(arguments->request) +
                   Options{{"--tuned", &arguments->tuned, "RUN",
                            msg("Write this tune run's precision mode and float32 operators into the code")},
                           {"-o,--output", &arguments->tree, "DIR",
                            msg("Where to write the ported code; by default a new folder in the current folder")},
                           {"-r,--report", &arguments->reports, "DIR",
                            msg("Where to create the report folder; by default in the current folder")},
                           {"--accept", listValue(&arguments->accepted), "RULE|ID",
                            msg("Approve all fixes of this rule, or the fix with this id")},
                           {"--reject", listValue(&arguments->rejected), "RULE|ID",
                            msg("Reject all fixes of this rule, or the fix with this id")},
                           {"--exclude", &arguments->excluded, "FILE", msg("Copy this source file without porting it")},
                           {"--dry-run", &arguments->isDryRun, "",
                            msg("Show the result, but do not write the ported code or the reports")},
                           {"--patch", &arguments->patch, "FILE", msg("Write the changes as a patch for git apply")},
                           arguments->outputs.pdfOption()} +
                   optionsOf(arguments->files) + arguments->rules.options(),
        .run = [arguments](Console& console) { return runPort(*arguments, console); }};
}

}  // namespace npuwb::cli
