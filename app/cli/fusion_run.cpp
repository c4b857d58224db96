#include "core/fusion/fusion_run.h"

#include <nlohmann/json.hpp>

#include "app/cli/run_options.h"
#include "core/base/strings.h"
#include "core/fusion/fusion_report.h"

namespace npuwb::cli {
namespace {

struct FusionRunArguments {
    RunArguments run;
    std::vector<std::string> cases;
    std::optional<std::string> stack;
    std::optional<std::string> dtype;
    std::optional<std::string> shape;
    std::optional<std::string> steps;
    std::optional<std::string> script;
    std::optional<std::string> original;
    std::optional<std::string> ported;
    std::optional<std::string> result;
    std::optional<std::string> record;
    std::vector<std::string> words;
    std::vector<std::string> lastWords;
    std::optional<std::string> flags;
    std::optional<std::string> mode;
    std::optional<std::string> tolerance;
};

FusionCaseOptions casesToRun(const FusionRunArguments& arguments) {
    if (arguments.script &&
        (!arguments.cases.empty() || arguments.stack || arguments.dtype || arguments.shape || arguments.steps)) {
        throw Error(msg("--case, --stack, --dtype, --shape and --steps are for the generated cases, not a script."));
    }
    FusionCaseOptions options;
    for (const std::string& list : arguments.cases) {
        for (const std::string_view id : split(list, ',')) {
            options.ids.emplace_back(trimmed(id));
        }
    }
    options.stack = arguments.stack.value_or(options.stack);
    options.dtype = arguments.dtype.value_or(options.dtype);
    if (arguments.shape) {
        options.shape = parseShape(*arguments.shape);
    }
    if (arguments.steps) {
        if (!isAllDigits(*arguments.steps) || arguments.steps->size() > 7) {
            throw Error(msg("{} takes a whole number, not {}.", "--steps", inQuotes(*arguments.steps)));
        }
        options.steps = std::stoul(*arguments.steps);
    }
    return options;
}

FusionRunRequest toFusionRunRequest(const FusionRunArguments& arguments) {
    FusionRunRequest request{.cases = casesToRun(arguments),
                             .script = arguments.script.value_or(""),
                             .arguments = arguments.words,
                             .original = arguments.original.value_or(""),
                             .ported = arguments.ported.value_or(""),
                             .result = arguments.result.value_or(""),
                             .flags = arguments.flags.value_or(""),
                             .options = arguments.run.options()};
    request.arguments.insert(request.arguments.end(), arguments.lastWords.begin(), arguments.lastWords.end());
    request.mode = arguments.mode.value_or(request.mode);
    if (arguments.record) {
        request.record = recordingFromId(*arguments.record);
    }
    if (arguments.tolerance) {
        request.tolerance = parseTolerance(*arguments.tolerance);
    }
    return request;
}

struct FusionReportArguments {
    std::optional<std::string> off;
    std::optional<std::string> on;
    std::optional<std::string> cpu;
    std::optional<std::string> tolerance;
    std::optional<std::string> pdf;
};

ExitStatus runFusionReport(const FusionReportArguments& arguments, Console& console) {
    if (!arguments.off || !arguments.on) {
        throw Error(msg("Give the folders with fusion off and on, as in: npuwb fusion report off on"));
    }
    FusionFolders folders{*arguments.off, *arguments.on, arguments.cpu.value_or("")};
    if (arguments.tolerance) {
        folders.tolerance = parseTolerance(*arguments.tolerance);
    }
    const auto pdf = console.claimPdf(arguments.pdf, {folders.off, folders.on, folders.cpu});
    const RunOutcome outcome = reportFusion(folders, console.job());
    console.wantsJson() ? console.printJson(outcome.json()) : console.print(outcome.blocks);
    if (pdf) {
        console.savePdf(outcome.document(console.job()), *pdf);
    }
    return outcome.verdict == Verdict::Pass ? ExitStatus::Fine : ExitStatus::ProblemFound;
}

}  // namespace

Subcommand fusionRunSubcommand() {
    const auto arguments = std::make_shared<FusionRunArguments>();
    return {
        .name = "fusion run",
        .summary = msg("Run cases or a script on the CPU, with fusion off and with fusion on, and compare"),
        .examples =
            "  npuwb fusion run --host npu --stack tf2 --dtype float16 --pdf fusion.pdf\n"
            "  npuwb fusion run --script eval.py --original src --ported src_npu --result scores.npy --host npu\n",
        .options = arguments->run.after({
            {"--case", &arguments->cases, "ID,...", msg("The cases to run; by default all")},
            {"--stack", &arguments->stack, "tf1|tf2", msg("The host's TensorFlow: 1.15, the default, or 2.6.5")},
            {"--dtype", &arguments->dtype, "TYPE", msg("The cases' type: float32, the default, or float16")},
            {"--shape", &arguments->shape, "N,N", msg("The shape of the cases' main input")},
            {"--steps", &arguments->steps, "N", msg("How many steps each case runs on the NPU")},
            {"--script", &arguments->script, "FILE", msg("Instead of cases, a Python script inside the trees")},
            {"--original", &arguments->original, "[host:]DIR", msg("The tree for the CPU; by default the script's")},
            {"--ported", &arguments->ported, "[host:]DIR", msg("The tree for the NPU; by default the same")},
            {"--result", &arguments->result, "PATH", msg("The file or folder that the script writes")},
            {"--record", &arguments->record, "CALLS",
             msg("Instead of a result, record the outputs of: predict, call, session or estimator")},
            {"--arg", &arguments->words, "WORD", msg("One argument of the script, as in --arg=--fast")},
            {"ARGUMENT", &arguments->lastWords, "WORD", msg("The script's arguments, after --")},
            {"--flags", &arguments->flags, "TEXT", msg("AUTOFUSE_FLAGS with fusion on, given as --flags=TEXT")},
            {"--mode", &arguments->mode, "MODE", msg("The precision mode on the NPU; by default origin")},
            {"--tol", &arguments->tolerance, "X", msg("A tolerance instead of the mode's own")},
        }),
        .run = [arguments](Console& console) {
            return arguments->run.run(planFusionRun(toFusionRunRequest(*arguments)), console);
        }};
}

Subcommand fusionReportSubcommand() {
    const auto arguments = std::make_shared<FusionReportArguments>();
    return {.name = "fusion report",
            .summary = msg("Report what was fused, the accuracy and the gain, from folders copied off a server"),
            .examples = "  npuwb fusion report off on --cpu cpu --pdf fusion.pdf\n",
            .options = {{"OFF_DIR", &arguments->off, "", msg("Graphs, profile and outputs with fusion off")},
                        {"ON_DIR", &arguments->on, "", msg("The same with fusion on")},
                        {"--cpu", &arguments->cpu, "DIR", msg("The outputs of the CPU")},
                        {"--tol", &arguments->tolerance, "X", msg("A tolerance instead of the default")},
                        {"--pdf", &arguments->pdf, "FILE", msg("Write a PDF report")}},
            .run = [arguments](Console& console) { return runFusionReport(*arguments, console); }};
}

}  // namespace npuwb::cli
