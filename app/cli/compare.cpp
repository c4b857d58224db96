#include "core/accuracy/compare.h"

#include "app/cli/subcommand.h"
#include "core/accuracy/dropped_files.h"
#include "core/accuracy/report/document.h"
#include "core/accuracy/report/json.h"
#include "core/accuracy/report/tables.h"
#include "core/accuracy/report/text.h"
#include "core/base/error.h"
#include "core/report/table_export.h"

namespace npuwb::cli {
namespace {

struct CompareArguments {
    CompareRequest request;
    OutputPaths outputs;
    bool isSample = false;
    std::optional<std::string> name;
};

ExitStatus runCompare(const CompareArguments& arguments, Console& console) {
    const CompareRequest request = withPatternsRestored(arguments.request);
    if (!request.isComplete() || (arguments.isSample && request.reference != sampleCompareRequest().reference)) {
        throw Error(
            msg("Give a reference and at least one candidate, as in: npuwb compare cpu.json npu.json. To see the "
                "built-in sample, give --sample without files."));
    }
    if (request.key && request.allKeys) {
        throw Error(msg("--key chooses one array, and --all-keys chooses all arrays. Give only one of the two."));
    }
    if (request.labelsKey && !request.labels) {
        throw Error(msg("--labels-key chooses an array in the labels file. Give that file with --labels too."));
    }
    if (arguments.name && !console.project()) {
        throw Error(msg("--name names a comparison in a project. Give --project FILE too."));
    }
    console.recordAtEnd(comparisonEntry(arguments.name, request));
    console.claimOutputs(arguments.outputs, request.paths());
    const CompareResult result = compare(request, console.job());
    return console.finish({.assessment = result.assessment(),
                           .json = [&] { return toJson(result); },
                           .text = [&] { return terminalReport(result); },
                           .report = [&] { return compareReport(result, console.job()); },
                           .saveTable = [&](const OutputFile& file) { saveTable(exportTable(result), file); }});
}

}  // namespace

Subcommand compareSubcommand() {
    const auto arguments = std::make_shared<CompareArguments>();
    // --sample is read first, so that --mode finds the sample's candidates.
    Value sample(&arguments->isSample);
    sample.take = [arguments](const std::string& /*word*/, const std::string& /*option*/) {
        arguments->isSample = true;
        arguments->request = sampleCompareRequest();
    };
    return {.name = CompareRequest::command,
            .summary = msg("Compare NPU predictions with a CPU or GPU reference"),
            .examples =
                "  npuwb compare cpu_pred_scores.json npu_pred_scores.json\n"
                "  npuwb compare cpu.npy allow_fp32=a.npy mixed_float16=b.npy --pdf report.pdf\n"
                "  npuwb compare cpu.npz npu.npz --tol boxes=0.05 --exclude features\n"
                "  npuwb compare 'cpu_*.json' 'npu_*.json' --criterion 'cosine>=0.999' --criterion changed=0\n"
                "  npuwb compare cpu.npy mixed_float16=npu.npy --project model.npuwb --name 'Test set'\n",
            .options = Options{{"--sample", sample, "", msg("Compare the built-in sample, which is emulated on CPU")}} +
                       optionsOf(arguments->request) +
                       Options{arguments->outputs.pdfOption(),
                               {"--csv", &arguments->outputs.csv, "FILE",
                                msg("Write the metrics as CSV, or as a workbook if FILE ends in .xlsx")},
                               {"--name", &arguments->name, "NAME",
                                msg("With --project, the name of the comparison to add or replace; by default main")}},
            .run = [arguments](Console& console) { return runCompare(*arguments, console); }};
}

}  // namespace npuwb::cli
