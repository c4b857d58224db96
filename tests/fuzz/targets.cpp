#include "tests/fuzz/targets.h"

#include <filesystem>
#include <fstream>
#include <stdexcept>

#include "core/accuracy/compare.h"
#include "core/accuracy/report/json.h"
#include "core/accuracy/report/text.h"
#include "core/adapter/mixlist.h"
#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/dumps/read/debugger_file.h"
#include "core/dumps/read/layouts.h"
#include "core/dumps/read/overflow_record.h"
#include "core/environment/devices/report.h"
#include "core/fusion/profile/report.h"
#include "core/fusion/profile/table.h"
#include "core/graph/graph_report.h"
#include "core/io/json_file.h"
#include "core/io/workbook_reader.h"
#include "core/logs/report.h"
#include "core/loss/read/arrays.h"
#include "core/loss/read/event_file.h"
#include "core/loss/read/log.h"
#include "core/porting/output/entries.h"
#include "core/porting/port.h"
#include "core/project/lossless_json.h"
#include "core/project/project_json.h"
#include "core/project/run_kinds.h"
#include "core/report/document_json.h"
#include "core/report/document_text.h"
#include "core/report/picture_shades.h"
#include "core/source/notebook.h"
#include "core/tensor/hdf5_reader.h"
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

std::string workbookOf(const std::string& input) {
    std::vector<std::string_view> parts = split(input, partMark);
    parts.resize(4);
    return input.starts_with("PK") ? input
                                   : storedZip({{"xl/workbook.xml", parts[0]},
                                                {"xl/_rels/workbook.xml.rels", parts[1]},
                                                {"xl/sharedStrings.xml", parts[2]},
                                                {"xl/s.xml", parts[3]}});
}

void fuzzWorkbook(const std::string& input) {
    readFirstSheet(bytesInMemory("input.xlsx", workbookOf(input)));
}

void fuzzHdf5(const std::string& input) {
    static const TemporaryFolder folder;
    std::ofstream(folder.path("input.h5")) << input;
    const Bytes file = openFile(folder.path("input.h5"));
    openArrays(readHdf5File(file, input.size() % 2 == 0));
    readHdf5Text(file, "model_config");
}

void comparePair(const std::string& input) {
    const std::vector<std::string_view> sides = split(input, partMark);
    const MemoryFile reference(sides.front());
    const MemoryFile candidate(sides.back());
    const CompareResult result = compare({.reference = reference.path(), .candidates = {{.path = candidate.path()}}});
    toText(toJson(result));
    toTerminalText(terminalReport(result));
}

/// The first line names the form of the rest.
void fuzzResults(const std::string& input) {
    const std::string form = input.substr(0, input.find('\n'));
    std::string content = input.substr(std::min(input.size(), form.size() + 1));
    if (form == "pair") {
        comparePair(content);
    } else if (form == "loss") {
        readLog(content);
    } else if (form == "doctor") {
        toTerminalText(logBlocks(diagnoseText(content)));
    } else {
        content = form == "xlsx" ? workbookOf(content) : form == "safetensors" ? safetensorsOf(content) : content;
        const TensorFile file = readTensorFile(bytesInMemory("input." + form, content));
        openArrays(file);
        if (file.withEveryKey) {
            mayRefuse([&] { openArrays(file.withEveryKey({})); });
        }
        LossLog log;
        readLossArrays(file, log, {});
    }
}

/// `files` has the content of each file under its name. The digits of an `.npz` file are its values.
void openRun(const Json& files) {
    const TemporaryFolder folder;
    for (const std::string_view name :
         {"run.json", "tune/out/tune.json", "tune/out/model.json", "tune/out/reference.npz", "tune/out/tuned.npz",
          "preview/out/preview.json", "preview/out/reference.npz", "preview/out/mixed_float16.npz", "cpu/out/cpu.json",
          "check/log", "force_fp16/log", "force_fp16/out/force_fp16.json", "force_fp16/out/timing.json"}) {
        if (const auto content = files.find(name); content != files.end()) {
            const std::string text = content->is_string() ? content->get<std::string>() : toText(*content, -1);
            std::filesystem::create_directories(parentFolder(folder.path(name)));
            std::ofstream(folder.path(name)) << (name.ends_with(".npz") ? npzOf(text) : text);
        }
    }
    const RunRecord run = loadRun(folder.path());
    const RunOutcome outcome = assessRun(run);
    toText(outcome.json());
    toTerminalText(outcome.blocks);
    runState(run, outcome);
}

void openReport(const ByteSource& file) {
    const Document document = parseDocument(file);
    toTerminalText(document.blocks);
    for (const Block& block : document.blocks) {
        const auto* row = std::get_if<ChartRow>(&block);
        for (const ChartData& chart : row != nullptr ? row->charts : std::vector<ChartData>()) {
            if (chart.picture) {
                withFaultsWidened(*chart.picture, 1, 2);
            }
        }
    }
    serialise(document);
}

/// Files that NPU Workbench saves, and mix lists. No path in a project is followed, and no host is asked.
void fuzzSaved(const std::string& input) {
    const Bytes file = bytesInMemory("input.json", input);
    const Json json = parseLosslessText(file);
    if (json.contains("run.json")) {
        openRun(json);
    } else if (isSavedDocument(*file)) {
        openReport(*file);
    } else if (json.contains("format")) {
        const Json saved = projectToJson(projectFromJson(json));
        try {
            projectFromJson(parseLosslessText(bytesInMemory("saved.npuwb", toLosslessText(saved))));
        } catch (const Error& error) {
            throw std::logic_error(std::string("a project that opens can be saved: ") + error.what());
        }
    } else if (whyMixlistIsRefused(json).empty()) {
        mixlistWarnings(json, {"Conv2D", "Softmax"});
    }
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

void portSource(unsigned choice, const std::string& path, const std::string& source) {
    const PortRequest request{.target = static_cast<Target>(choice % 3),
                              .distributed = static_cast<Distributed>(choice / 3 % 3),
                              .mode = choice / 9 % 2 == 1 ? std::optional("mixed_float16") : std::nullopt,
                              .lintOnly = choice / 18 % 4 == 2};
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

/// The first byte chooses the request.
void fuzzPorter(const std::string& input) {
    const unsigned choice = input.empty() ? 0 : static_cast<unsigned char>(input.front());
    portSource(choice, choice / 18 % 4 == 3 ? "main.cpp" : "train.py", input.substr(input.empty() ? 0 : 1));
}

void fuzzNotebook(const std::string& input) {
    const Notebook notebook(input);
    require(notebook.code().size() == notebook.script().size(), "a notebook's code has the offsets of its script");
    require(notebook.withScript(notebook.script()) == input, "a notebook without edits keeps its bytes");
    portSource(static_cast<unsigned>(input.size()), "train.ipynb", input);
}

}  // namespace

const std::map<std::string, FuzzTarget, std::less<>>& fuzzTargets() {
    static const std::map<std::string, FuzzTarget, std::less<>> targets = {
        {"csv", fuzzCsv},         {"dump", fuzzDump},      {"events", fuzzEvents},
        {"graph", fuzzGraph},     {"npu-smi", fuzzNpuSmi}, {"npy", fuzzNpy},
        {"npz", fuzzNpz},         {"porter", fuzzPorter},  {"tensor-text", fuzzTensorText},
        {"xlsx", fuzzWorkbook},   {"hdf5", fuzzHdf5},      {"notebook", fuzzNotebook},
        {"results", fuzzResults}, {"saved", fuzzSaved}};
    return targets;
}

void feed(FuzzTarget target, std::string_view input) {
    mayRefuse([&] { target(std::string(input)); });
}

}  // namespace npuwb::test
