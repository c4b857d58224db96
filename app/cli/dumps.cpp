
#include "app/cli/heap.h"
#include "app/cli/subcommand.h"
#include "core/base/error.h"
#include "core/dumps/report/report.h"
#include "core/dumps/report/vendor_csv.h"
#include "core/report/table_export.h"

namespace npuwb::cli {
namespace {

struct DumpArguments {
    DumpRequest request;
    OutputPaths outputs;
    bool isSample = false;
};

ExitStatus runDumps(const DumpArguments& arguments, Console& console) {
    if (arguments.isSample == arguments.request.isComplete()) {
        throw Error(
            msg("Give the reference and the NPU dump, or the NPU dump alone, as in: npuwb dumps tf_dump npu_dump"));
    }
    if (!arguments.request.graph.empty() && arguments.request.withoutGraph) {
        throw Error(msg("Give either --graph or --no-graph."));
    }
    const DumpRequest request = arguments.isSample ? sampleDumpRequest() : arguments.request;
    if (arguments.outputs.csv && request.reference.empty()) {
        throw Error(msg("The CSV compares two sides. Give a reference too, or leave out --csv."));
    }
    console.recordAtEnd(dumpsEntry(request));
    growHeapInLargeSteps();
    console.claimOutputs(arguments.outputs, {request.graph, request.npu, request.reference});
    const DumpResult result = compareDumps(request, console.job());
    return console.finish(
        {.assessment = result.assessment(),
         .json = [&] { return toJson(result); },
         .text = [&] { return terminalReport(result); },
         .report = [&] { return dumpDocument(result, console.job()); },
         .saveTable = [&](const OutputFile& file) { saveTable(vendorTable(result, console.job()), file); },
         .foundInputs = {result.graphFile}});
}

}  // namespace

Subcommand dumpsSubcommand() {
    const auto arguments = std::make_shared<DumpArguments>();
    return {.name = DumpRequest::command,
            .summary = msg("Find the operator that causes a difference, from operator dumps"),
            .examples =
                "  npuwb dumps tf_dump npu_dump --graph ge_proto_00001_Build.txt --pdf operators.pdf\n"
                "  npuwb dumps npu_dump\n",
            .options =
                optionsOf(arguments->request) +
                Options{{"--csv", &arguments->outputs.csv, "FILE",
                         msg("Write a table with the same columns as msaccucmp's")},
                        arguments->outputs.pdfOption(),
                        {"--sample", &arguments->isSample, "", msg("Compare the built-in sample, which is synthetic")}},
            .run = [arguments](Console& console) { return runDumps(*arguments, console); }};
}

}  // namespace npuwb::cli
