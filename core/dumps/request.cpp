#include "core/dumps/request.h"

#include <utility>

#include "core/io/sample_files.h"

namespace npuwb {
namespace {

/// The last folder is the NPU's dump.
Value foldersValue(DumpRequest& request) {
    Value value;
    value.takes = Value::Takes::ManyWords;
    value.words = [&] {
        return request.reference.empty() ? Words{request.npu} : Words{request.reference, request.npu};
    };
    value.take = [&](const std::string& folder, const std::string& /*option*/) {
        if (!request.reference.empty()) {
            throw Error(
                msg("Give the reference and the NPU dump, or the NPU dump alone, as in: npuwb dumps tf_dump npu_dump"));
        }
        request.reference = std::exchange(request.npu, folder);
    };
    return value;
}

}  // namespace

Options optionsOf(DumpRequest& request) {
    StepChoice& npu = request.npuStep;
    StepChoice& reference = request.referenceStep;
    const Message same = msg("The same, for a reference that is an NPU dump");
    return {{"FOLDER", foldersValue(request), "",
             msg("The reference, then the NPU dump; without a reference, the dump is searched for overflow")},
            savedAs("reference", pathValue(&request.reference)),
            savedAs("npu", pathValue(&request.npu)),
            {"--graph", pathValue(&request.graph), "FILE",
             msg("The Build graph; by default the one found next to the dump"), "graph"},
            {"--no-graph", &request.withoutGraph, "", msg("Pair tensors by the dumps' headers, without a graph"),
             "without_graph"},
            {"--time", &npu.time, "FOLDER", msg("The run's time stamp, if the dump has several runs"), "npu_step.time"},
            {"--reference-time", &reference.time, "FOLDER", same, "reference_step.time"},
            {"--device", &npu.device, "ID", msg("The device, if the dump has several"), "npu_step.device"},
            {"--reference-device", &reference.device, "ID", same, "reference_step.device"},
            {"--model", &npu.graph, "NAME", msg("The graph's folder, if the dump has several"), "npu_step.graph"},
            {"--reference-model", &reference.graph, "NAME", same, "reference_step.graph"},
            {"--step", &npu.step, "N", msg("The step, if the dump has several"), "npu_step.step"},
            {"--reference-step", &reference.step, "N", same, "reference_step.step"}};
}

DumpRequest sampleDumpRequest() {
    const std::string folder = unpackSample("dumps");
    return {.reference = folder + "/tf", .npu = folder + "/npu", .graph = folder + "/graph/ge_proto_00001_Build.txt"};
}

}  // namespace npuwb
