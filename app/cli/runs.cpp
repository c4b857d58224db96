
#include "app/cli/run_options.h"
#include "core/project/run_kinds.h"
#include "core/runs/report.h"
#include "core/runs/runner.h"

namespace npuwb::cli {
namespace {

struct RunsArguments {
    std::optional<std::string> folder;
    bool cancel = false;
    bool repeat = false;
    bool trust = false;
    RunOutput output;
};

ExitStatus printHistory(Console& console) {
    Table table{{{msg("Folder"), Align::Left},
                 {msg("Description"), Align::Left},
                 {msg("Host"), Align::Left},
                 {msg("State"), Align::Left}}};
    Json runs = Json::array();
    for (const RunRecord& run : listRuns()) {
        table.rows.push_back({Cell::verbatim(run.folder), Cell::verbatim(run.title), Cell::of(hostLabel(run.host)),
                              Cell::of(runStateWord(run.state))});
        runs.push_back(toJson(run));
    }
    const Block listed =
        table.rows.empty() ? Block(Paragraph{msg("There is no run in {} yet.", defaultRunsFolder())}) : table;
    return console.finish({.json = [&] { return Json{{"runs", runs}}; }, .text = [&] { return Blocks{listed}; }});
}

/// A run's folder may come from anyone, and its host's prefix is executed by a shell. `again` is null unless the run is
/// being repeated.
void requireConsent(const RunRecord& run, const RunPlan* again, bool isTrusted, Console& console) {
    if (run.isOwn) {
        return;
    }
    // Shown in full and unmasked, because a masked or cut part could hide a command.
    const auto show = [&](const Message& name, const std::string& value) {
        console.remark(msg("{}: {}", name, toText(Json(value), -1)));
    };
    console.remark(again != nullptr ? msg("You did not start this run here. Repeating it would use:")
                                    : msg("You did not start this run here. Rejoining or cancelling it would use:"));
    show(msg("Host"), run.host == HostSpec() ? hostLabel(run.host).text() : argumentsOf(run.host).substr(1));
    show(msg("Command"), again != nullptr ? again->command : run.command);
    if (again == nullptr) {
        show(msg("Its folder on the host, which is cleaned up"),
             run.host.isThisMachine() ? run.folder : run.workFolder);
    }
    for (const Upload& upload : again != nullptr ? again->uploads : std::vector<Upload>()) {
        show(msg("Upload"), upload.path);
    }
    if (again != nullptr && again->options.files != FileChoices()) {
        show(msg("Files"), argumentsOf(again->options.files).substr(1));
    }
    if (!isTrusted && !console.confirm(msg("Continue?"))) {
        throw Error::in(run.folder, msg("nothing was run or uploaded. If you trust what is shown above, add --trust."));
    }
}

ExitStatus runRuns(RunsArguments& arguments, Console& console) {
    if ((arguments.cancel && arguments.repeat) || (!arguments.folder && (arguments.cancel || arguments.repeat))) {
        throw Error(msg("Give a run's folder, and at most one of --cancel and --repeat."));
    }
    if (!arguments.folder) {
        console.refuseProject(msg("Give the folder of the run to record, as in: npuwb runs FOLDER --project FILE"));
        return printHistory(console);
    }
    RunOutput& output = arguments.output;
    RunRecord run = loadRun(*arguments.folder);
    std::vector<std::string> inputs = pathsInRequest(run.request);
    inputs.push_back(run.folder);
    console.claimOutputs(output.files, inputs);
    if (arguments.repeat) {
        const RunPlan plan = planAgain(run);
        requireConsent(run, &plan, arguments.trust, console);
        const std::shared_ptr<Host> host = openHost(run.host);
        const RunRecord started = startRun(*host, plan, std::nullopt, run.withEncoding(console.job()));
        recordRun(started, console);
        run = output.follow(*host, started, console);
    } else if (run.state == RunState::Running) {
        requireConsent(run, nullptr, arguments.trust, console);
        const std::shared_ptr<Host> host = openHost(run.host);
        run = arguments.cancel ? cancelRun(*host, run.folder) : output.follow(*host, run, console);
    }
    if (!arguments.repeat && console.project()) {
        console.recordAtEnd(runEntry(run));
    }
    if (!arguments.cancel) {
        return printOutcome(assessRun(run, console.job()), &run, console);
    }
    return console.finish({.json =
                               [&] {
                                   return Json{{"run", toJson(run)}};
                               },
                           .text = [&] { return Blocks{stepTable(run)}; }});
}

}  // namespace

Subcommand runsSubcommand() {
    const auto arguments = std::make_shared<RunsArguments>();
    return {
        .name = "runs",
        .summary = msg("List runs, or reopen, rejoin, cancel or repeat one run"),
        .examples =
            "  npuwb runs\n"
            "  npuwb runs FOLDER --pdf report.pdf\n"
            "  npuwb runs FOLDER --cancel\n",
        .options =
            Options{{"FOLDER", &arguments->folder, "", msg("A run's folder; if the run has not ended, it is rejoined")},
                    {"--cancel", &arguments->cancel, "", msg("Cancel the run and end all its processes")},
                    {"--repeat", &arguments->repeat, "", msg("Repeat the run on the same host, in a new folder")},
                    {"--trust", &arguments->trust, "",
                     msg("Agree to use the host and files of a run that you did not start")}} +
            arguments->output.options(),
        .run = [arguments](Console& console) { return runRuns(*arguments, console); }};
}

}  // namespace npuwb::cli
