#include <nlohmann/json.hpp>

#include "app/cli/subcommand.h"
#include "core/base/error.h"
#include "core/base/table_export.h"
#include "core/dumps/dump_report.h"
#include "core/dumps/vendor_csv.h"

namespace npuwb::cli {
namespace {

struct DumpArguments {
    std::vector<std::string> folders;
    DumpRequest request;
    std::optional<std::string> graph;
    std::optional<std::string> csv;
    std::optional<std::string> pdf;
    bool sample = false;
};

DumpRequest dumpRequestOf(const DumpArguments& arguments) {
    if (arguments.sample ? !arguments.folders.empty() : arguments.folders.empty() || arguments.folders.size() > 2) {
        throw Error(
            msg("Give the reference and the NPU dump, or the NPU dump alone, as in: npuwb dumps tf_dump npu_dump"));
    }
    if (arguments.graph && arguments.request.withoutGraph) {
        throw Error(msg("Give either --graph or --no-graph."));
    }
    if (arguments.sample) {
        return sampleDumpRequest();
    }
    DumpRequest request = arguments.request;
    request.reference = arguments.folders.size() == 2 ? arguments.folders.front() : "";
    request.npu = arguments.folders.back();
    request.graph = arguments.graph.value_or("");
    if (arguments.csv && request.reference.empty()) {
        throw Error(msg("The CSV compares two sides. Give a reference too, or leave out --csv."));
    }
    return request;
}

ExitStatus runDumps(const DumpArguments& arguments, Console& console) {
    const DumpRequest request = dumpRequestOf(arguments);
    const std::vector<std::string> inputs = {request.graph, request.npu, request.reference};
    const auto csv = console.claimOutput(arguments.csv, inputs);
    const auto pdf = console.claimPdf(arguments.pdf, inputs);
    const DumpResult result = compareDumps(request, console.job());
    console.wantsJson() ? console.printJson(toJson(result)) : console.print(terminalReport(result));
    if (csv) {
        saveTable(vendorTable(result, console.job()), csv->alsoSparing({result.graphFile}));
        console.remark(msg("Wrote {}", *arguments.csv));
    }
    if (pdf) {
        console.savePdf(dumpDocument(result, console.job()), pdf->alsoSparing({result.graphFile}));
    }
    return result.verdict == Verdict::Pass ? ExitStatus::Fine : ExitStatus::ProblemFound;
}

}  // namespace

Subcommand dumpsSubcommand() {
    const auto arguments = std::make_shared<DumpArguments>();
    DumpRequest& request = arguments->request;
    return {
        .name = "dumps",
        .summary = msg("Find the operator that goes wrong, from operator dumps"),
        .examples =
            "  npuwb dumps tf_dump npu_dump --graph ge_proto_00001_Build.txt --pdf operators.pdf\n"
            "  npuwb dumps npu_dump\n",
        .options = {{"FOLDER", &arguments->folders, "",
                     msg("The reference, then the NPU dump; the dump alone is searched for overflow")},
                    {"--graph", &arguments->graph, "FILE",
                     msg("The Build graph; by default one that lies beside the dump")},
                    {"--no-graph", &request.withoutGraph, "", msg("Pair through the dumps' headers alone")},
                    {"--time", &request.npuStep.time, "FOLDER",
                     msg("The run's time stamp, where the dump has several")},
                    {"--reference-time", &request.referenceStep.time, "FOLDER",
                     msg("The same, where the reference is an NPU dump")},
                    {"--device", &request.npuStep.device, "ID", msg("The device, where the dump has several")},
                    {"--model", &request.npuStep.graph, "NAME", msg("The graph's folder, where the dump has several")},
                    {"--step", &request.npuStep.step, "N", msg("The step, where the dump has several")},
                    {"--reference-device", &request.referenceStep.device, "ID",
                     msg("The same, where the reference is an NPU dump")},
                    {"--reference-model", &request.referenceStep.graph, "NAME",
                     msg("The same, where the reference is an NPU dump")},
                    {"--reference-step", &request.referenceStep.step, "N",
                     msg("The same, where the reference is an NPU dump")},
                    {"--csv", &arguments->csv, "FILE", msg("Write a table with msaccucmp's columns")},
                    {"--pdf", &arguments->pdf, "FILE", msg("Write a PDF report")},
                    {"--sample", &arguments->sample, "", msg("Compare the built-in synthetic set")}},
        .run = [arguments](Console& console) { return runDumps(*arguments, console); }};
}

}  // namespace npuwb::cli
