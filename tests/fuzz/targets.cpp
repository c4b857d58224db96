#include "tests/fuzz/targets.h"

#include <stdexcept>

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/dumps/read/debugger_file.h"
#include "core/dumps/read/layouts.h"
#include "core/dumps/read/overflow_record.h"
#include "core/environment/devices/report.h"
#include "core/fusion/profile/report.h"
#include "core/fusion/profile/table.h"
#include "core/graph/graph_report.h"
#include "core/io/workbook_reader.h"
#include "core/loss/read/event_file.h"
#include "core/loss/read/log.h"
#include "core/porting/output/entries.h"
#include "core/porting/port.h"
#include "core/report/document_text.h"
#include "core/tensor/npy_reader.h"
#include "core/tensor/tensor_file.h"
#include "tests/fuzz/containers.h"

namespace npuwb::test {
namespace {

/// Separates the members of a container.
constexpr char partMark = '\x1e';

void require(bool holds, const char* promise) {
    if (!holds) {
        throw std::logic_error(promise);
    }
}

template <typename Action>
void mayRefuse(const Action& action) {
    try {
        action();
    } catch (const Error& error) {
        require(!error.message().text(Language::Chinese).empty(), "a refusal says why");
    }
}

void readEnds(const Tensor& tensor) {
    require(tensor.count() == elementCount(tensor.shape()), "a tensor has as many values as its shape says");
    const std::size_t count = std::min<std::size_t>(tensor.count(), 4096);
    tensor.values(0, count);
    tensor.values(tensor.count() - count, count);
}

void openArrays(const TensorFile& file) {
    constexpr std::size_t mostArrays = 16;
    for (const ArrayEntry& entry : std::span(file.entries).first(std::min(file.entries.size(), mostArrays))) {
        mayRefuse([&] {
            const Array array = entry.open({.dtype = DType::BFloat16}, {});
            readEnds(array.tensor);
            for (const auto& other : array.otherReadings) {
                readEnds(other({}).tensor);
            }
        });
    }
}

void readLog(const std::string& input) {
    const MemoryFile file(input);
    for (const LossSeries& series : readLossLog(file.path()).series) {
        require(series.x.size() == series.y.size() && std::ranges::is_sorted(series.x), "a series rises in x");
    }
}

void fuzzTensorText(const std::string& input) {
    openArrays(readTensorFile(bytesInMemory("input.txt", input)));
}

void fuzzNpy(const std::string& input) {
    openArrays(readNpyFile(bytesInMemory("input.npy", input)));
}

void fuzzNpz(const std::string& input) {
    const std::string archive =
        input.starts_with("PK") ? input : storedZip({{"a.npy", input}, {"emulated.npy", input}});
    openArrays(readNpzFile(bytesInMemory("input.npz", archive)));
}

void fuzzDump(const std::string& input) {
    const Bytes file = bytesInMemory("Op.name.1.2.3", input);
    mayRefuse([&] { readOverflowRecord(file); });
    mayRefuse([&] { readEnds(readDebuggerFile(file)); });
    const DumpFile dump = readDumpFile(file);
    for (const auto* side : {&dump.inputs, &dump.outputs}) {
        for (const DumpTensor& stored : *side) {
            for (const DecodedTensor& decoded :
                 {storedTensor(file, stored), decodeTensor(file, stored),
                  decodeTensor(file, stored, {.originFormat = "NHWC", .referenceShape = Shape{1, 2, 2, 3}})}) {
                require(decoded.tensor || !decoded.reason.empty(), "a tensor that is left out has a reason");
                if (decoded.tensor) {
                    readEnds(*decoded.tensor);
                }
            }
        }
    }
}

void fuzzGraph(const std::string& input) {
    const Graph graph = readGraph(bytesInMemory("ge_proto.txt", input));
    toText(toJson(graph));
    toTerminalText(graphBlocks(graph));
    if (!graph.nodes().empty()) {
        nodeDetails(graph, static_cast<NodeId>(graph.nodes().size() - 1), &graph);
    }
}

void fuzzEvents(const std::string& input) {
    std::string records;
    for (const std::string_view payload : split(input, partMark)) {
        records += eventRecord(payload);
    }
    readLog(isEventFile(input) ? input : eventRecord("\t12345678") + records);
}

void fuzzCsv(const std::string& input) {
    mayRefuse([&] { readLog(input); });
    Profile profile;
    profile.kind = addProfileTable(profile, bytesInMemory("op_summary.csv", input), {});
    toText(toJson(profile));
    toTerminalText(profileBlocks(profile));
}

void fuzzWorkbook(const std::string& input) {
    std::vector<std::string_view> parts = split(input, partMark);
    parts.resize(4);
    readFirstSheet(bytesInMemory("input.xlsx", input.starts_with("PK")
                                                   ? input
                                                   : storedZip({{"xl/workbook.xml", parts[0]},
                                                                {"xl/_rels/workbook.xml.rels", parts[1]},
                                                                {"xl/sharedStrings.xml", parts[2]},
                                                                {"xl/s.xml", parts[3]}})));
}

void fuzzNpuSmi(const std::string& input) {
    DeviceHistory history;
    history.add(readingFromBytes(bytesInMemory("npu-smi.txt", input)));
    toText(toJson(history));
    toTerminalText(deviceBlocks(history));
}

bool hasSyntaxError(const PortResult& result) {
    return std::ranges::any_of(listEntries(result, {}),
                               [](const PortEntry& entry) { return entry.rule->id == "syntax-error"; });
}

/// The first byte chooses the request.
void fuzzPorter(const std::string& input) {
    const unsigned choice = input.empty() ? 0 : static_cast<unsigned char>(input.front());
    const std::string path = choice / 18 % 4 == 3 ? "main.cpp" : "train.py";
    const PortRequest request{.target = static_cast<Target>(choice % 3),
                              .distributed = static_cast<Distributed>(choice / 3 % 3),
                              .mode = choice / 9 % 2 == 1 ? std::optional("mixed_float16") : std::nullopt,
                              .lintOnly = choice / 18 % 4 == 2};
    const std::string source = input.substr(input.empty() ? 0 : 1);
    const PortResult result = analyseText(request, path, source);
    toText(toJson(result, {}));
    for (const PortedFile& file : result.files) {
        if (file.path == path && !file.fixes.empty()) {
            require(file.source.encode(file.source.text()) == source, "a source encodes back to its bytes");
            const std::string ported = file.source.encode(portedText(file, appliedFixes(result, file, {})).text);
            require(hasSyntaxError(result) || !hasSyntaxError(analyseText(request, path, ported)),
                    "porting adds no syntax error");
        }
    }
}

}  // namespace

const std::map<std::string, FuzzTarget, std::less<>>& fuzzTargets() {
    static const std::map<std::string, FuzzTarget, std::less<>> targets = {
        {"csv", fuzzCsv},      {"dump", fuzzDump},      {"events", fuzzEvents},
        {"graph", fuzzGraph},  {"npu-smi", fuzzNpuSmi}, {"npy", fuzzNpy},
        {"npz", fuzzNpz},      {"porter", fuzzPorter},  {"tensor-text", fuzzTensorText},
        {"xlsx", fuzzWorkbook}};
    return targets;
}

void feed(FuzzTarget target, std::string_view input) {
    mayRefuse([&] { target(std::string(input)); });
}

}  // namespace npuwb::test
