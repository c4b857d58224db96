#include "core/accuracy/compare.h"

#include <nlohmann/json.hpp>

#include "app/cli/subcommand.h"
#include "core/accuracy/compare_report.h"
#include "core/accuracy/result_json.h"
#include "core/accuracy/result_tables.h"
#include "core/accuracy/result_text.h"
#include "core/base/error.h"
#include "core/base/table_export.h"

namespace npuwb::cli {
namespace {

struct CompareArguments {
    CompareRequest request;
    std::optional<std::string> reference;
    std::vector<std::string> candidates;
    std::optional<std::string> mode;
    std::optional<std::string> shape;
    std::vector<std::string> tolerances;
    std::vector<std::string> excluded;
    bool sample = false;
    std::optional<std::string> pdf;
    std::optional<std::string> csv;
};

/// "MODE=PATH", unless the whole text names a file.
CandidateRequest parseCandidate(const std::string& text) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos || text.find('/') < equals || pathExists(text)) {
        return {.path = text};
    }
    return {text.substr(equals + 1), text.substr(0, equals)};
}

CompareRequest toRequest(const CompareArguments& arguments) {
    CompareRequest request = arguments.request;
    if (arguments.sample == arguments.reference.has_value() || (arguments.reference && arguments.candidates.empty())) {
        throw Error(
            msg("Give a reference and at least one candidate, as in: npuwb compare cpu.json npu.json. Or give --sample "
                "alone."));
    }
    if (request.key && request.allKeys) {
        throw Error(msg("--key chooses one array and --all-keys all of them. Give only one of the two."));
    }
    if (request.labelsKey && !request.labels) {
        throw Error(msg("--labels-key chooses an array in the file of --labels. Give that too."));
    }
    if (arguments.sample) {
        request.reference = sampleCompareRequest().reference;
        request.candidates = sampleCompareRequest().candidates;
    } else {
        request.reference = *arguments.reference;
        std::ranges::transform(arguments.candidates, std::back_inserter(request.candidates), parseCandidate);
    }
    for (CandidateRequest& candidate : request.candidates) {
        candidate.mode = candidate.mode ? candidate.mode : arguments.mode;
    }
    if (arguments.shape) {
        request.shape = parseShape(*arguments.shape);
    }
    for (const std::string& text : arguments.tolerances) {
        const std::size_t equals = text.rfind('=');
        (equals == std::string::npos ? request.tolerance : request.outputs[text.substr(0, equals)].tolerance) =
            parseTolerance(text.substr(equals + 1));
    }
    for (const std::string& key : arguments.excluded) {
        request.outputs[key].excluded = true;
    }
    return request;
}

ExitStatus runCompare(const CompareArguments& arguments, Console& console) {
    const CompareRequest request = toRequest(arguments);
    const auto csv = console.claimOutput(arguments.csv, request.paths());
    const auto pdf = console.claimPdf(arguments.pdf, request.paths());
    const CompareResult result = compare(request, console.job());
    if (!console.wantsJson()) {
        console.print(terminalReport(result));
    }
    Json written = Json::object();
    if (csv) {
        saveTable(exportTable(result), *csv);
        console.remark(msg("Wrote {}", *arguments.csv));
        written["csv"] = *arguments.csv;
    }
    if (pdf) {
        written["report"] = console.savePdf(compareReport(result, console.job()), *pdf);
    }
    if (console.wantsJson()) {
        Json json = toJson(result);
        json["written"] = written;
        console.printJson(json);
    }
    return result.verdict() == Verdict::Pass ? ExitStatus::Fine : ExitStatus::ProblemFound;
}

}  // namespace

Subcommand compareSubcommand() {
    const auto arguments = std::make_shared<CompareArguments>();
    CompareRequest& request = arguments->request;
    return {
        .name = "compare",
        .summary = msg("Compare NPU predictions with a CPU or GPU reference"),
        .examples =
            "  npuwb compare cpu_pred_scores.json npu_pred_scores.json\n"
            "  npuwb compare cpu.npy allow_fp32=a.npy mixed_float16=b.npy --pdf report.pdf\n"
            "  npuwb compare cpu.npz npu.npz --all-keys --tol boxes=0.05 --exclude ids\n",
        .options =
            {
                {"REFERENCE", &arguments->reference, "PATH",
                 msg("The CPU or GPU result: a file, or a folder with a file for each input")},
                {"CANDIDATE", &arguments->candidates, "[MODE=]PATH",
                 msg("An NPU result; without a mode, that is guessed from its name")},
                {"--mode", &arguments->mode, "MODE", msg("The precision mode of candidates that name none")},
                {"--tol", &arguments->tolerances, "[KEY=]X",
                 msg("A tolerance instead of the mode's, for all outputs or for one")},
                {"--key", &request.key, "KEY", msg("The array to compare: a name or a dotted path")},
                {"--all-keys", &request.allKeys, "", msg("Compare every array that both sides have")},
                {"--exclude", &arguments->excluded, "KEY", msg("Leave an output out")},
                {"--dtype", &request.dtype, "TYPE", msg("The type of a file that does not state it, such as float16")},
                {"--shape", &arguments->shape, "N,M", msg("The shape of a file that does not state it")},
                {"--labels", &request.labels, "FILE", msg("True classes, to report each side's accuracy")},
                {"--labels-key", &request.labelsKey, "KEY", msg("The array to take from the labels' file")},
                {"--full", &request.full, "", msg("Add the costlier metrics: ULP, top-k, worst rows, msaccucmp's")},
                {"--pdf", &arguments->pdf, "FILE", msg("Write a PDF report")},
                {"--csv", &arguments->csv, "FILE",
                 msg("Write the metrics as CSV, or as a workbook if FILE ends in .xlsx")},
                {"--sample", &arguments->sample, "", msg("Compare the built-in sample, which is emulated on CPU")},
            },
        .run = [arguments](Console& console) { return runCompare(*arguments, console); }};
}

}  // namespace npuwb::cli
