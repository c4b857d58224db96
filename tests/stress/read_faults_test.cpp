
#include <filesystem>

#include "core/accuracy/compare.h"
#include "core/accuracy/report/json.h"
#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/dumps/report/report.h"
#include "core/fusion/profile/report.h"
#include "core/graph/graph_report.h"
#include "core/logs/report.h"
#include "core/loss/compare.h"
#include "core/loss/report.h"
#include "tests/support/dump_writer.h"

namespace npuwb::test {
namespace {

/// An analysis, and the one of its inputs that comes to harm.
struct Reading {
    std::string name;
    std::string file;
    std::function<std::string()> content;
    std::function<Json(const Scratch& scratch, const std::string& path, const Job& job)> analyse;
};

std::ostream& operator<<(std::ostream& out, const Reading& reading) {
    return out << reading.name;
}

constexpr std::size_t valueCount = 400'000;

const Values& someValues() {
    static const Values values = uniformValues(valueCount);
    return values;
}

std::string someNpy() {
    return npyBytes({valueCount / 10, 10}, someValues());
}

/// `#` stands for the line's number.
std::string numberedLines(const std::string& line) {
    std::string text;
    for (std::size_t i = 1; i <= 100'000; ++i) {
        text += std::string(line).replace(line.find('#'), 1, std::to_string(i)) + "\n";
    }
    return text;
}

Json compared(const Scratch& scratch, const std::string& path, const Job& job) {
    return toJson(compare({.reference = scratch.write("cpu.npy", someNpy()), .candidates = {{path}}}, job))
        .at("comparisons");
}

const MadeDump& someDump() {
    static const MadeDump dump = {.name = "conv", .outputs = {{.shape = {valueCount}, .values = someValues()}}};
    return dump;
}

std::vector<Reading> readings() {
    return {
        {"npy", "npu.npy", someNpy, compared},
        {"npz", "npu.npz",
         [] {
             return zipBytes({{"a.npy", someNpy()}});
         },
         compared},
        {"gzip", "npu.npy.gz", [] { return gzipBytes(someNpy()); }, compared},
        {"json", "npu.json", [] { return jsonRows(someValues(), 10); }, compared},
        {"loss", "npu.log", [] { return numberedLines("INFO:tensorflow:loss = 0.5, step = #"); },
         [](const Scratch& scratch, const std::string& path, const Job& job) {
             return toJson(compareLoss({path, scratch.write("gpu.log", "step 1 loss=0.5\n")}, job));
         }},
        {"doctor", "plog.log", [] { return numberedLines("[INFO] GE(1,python): step # has ended") + "EL0004\n"; },
         [](const Scratch&, const std::string& path, const Job& job) { return toJson(diagnoseLogs({path}, job)); }},
        {"graph", "graph.txt", [] { return "graph {\n" + numberedLines(R"(op { name: "n#" type: "Add" })") + "}\n"; },
         [](const Scratch&, const std::string& path, const Job& job) {
             return toJson(readGraph(openFile(path), job));
         }},
        {"profile", "op_summary.csv",
         [] { return "Op Name,OP Type,Task Duration(us)\n" + numberedLines("model/layer/add,Add,#"); },
         [](const Scratch&, const std::string& path, const Job& job) { return toJson(readProfile(path, job)); }},
        {"dumps", "npu/" + dumpFileName({.name = "conv"}), [] { return dumpBytes(someDump()); },
         [](const Scratch& scratch, const std::string& path, const Job& job) {
             writeReference(scratch, "cpu", "conv", {valueCount}, someValues());
             writeReference(scratch, "cpu", "relu", {1}, {1});
             writeDump(scratch, "npu", {.name = "relu", .outputs = {{.shape = {1}, .values = {1}}}, .task = 1});
             return toJson(compareDumps({.reference = scratch.path("cpu"), .npu = parentFolder(path)}, job));
         }},
    };
}

class ReadFaults : public testing::TestWithParam<Reading> {
protected:
    /// The result as text, or the error. `harm` comes when progress is reported for the time that `moment` says.
    std::string outcome(int moment, const std::function<void(const std::string& path)>& harm) {
        const std::string path = scratch.write(GetParam().file, content);
        stop = {};
        reports = 0;
        const Job job{stop.get_token(), [&](const Message&, double) {
                          if (reports++ == moment) {
                              harm(path);
                          }
                      }};
        try {
            return toText(GetParam().analyse(scratch, path, job));
        } catch (const Cancelled&) {
            return "cancelled";
        } catch (const Error& error) {
            return "error: " + error.message().text();
        }
    }

    /// What `harm` gave, at moments spread over the analysis, where that is not the unharmed result.
    std::vector<std::string> changedOutcomes(const std::function<void(const std::string& path)>& harm) {
        const std::string clean = outcome(-1, {});
        EXPECT_THAT(clean, Not(testing::StartsWith("error")));
        std::vector<std::string> changed;
        for (int moment = 0, moments = reports; moment < moments; moment += 1 + moments / 8) {
            if (const std::string harmed = outcome(moment, harm); harmed != clean) {
                changed.push_back(harmed);
            }
        }
        return changed;
    }

    /// With one thread, the harm comes at the same byte in every run.
    ThreadLimit oneThread{1};
    Scratch scratch;
    std::string content = GetParam().content();
    std::stop_source stop;
    std::atomic<int> reports = 0;
};

auto namesTheFile(const Reading& reading, const char* reason) {
    return testing::Each(
        AllOf(HasSubstr(fileName(reading.file)),
              testing::AnyOf(HasSubstr(reason), HasSubstr("changed after it was"), HasSubstr("changed since it was"))));
}

TEST_P(ReadFaults, AFileCutShortIsNamedOrWasAlreadyRead) {
    const auto cut = [&](const std::string& path) { std::filesystem::resize_file(path, content.size() / 2); };
    EXPECT_THAT(changedOutcomes(cut), AllOf(Not(IsEmpty()), namesTheFile(GetParam(), "truncated")));
}

TEST_P(ReadFaults, ARemovedFileIsNamedOrWasAlreadyOpen) {
    EXPECT_THAT(changedOutcomes([](const std::string& path) { std::filesystem::remove(path); }),
                namesTheFile(GetParam(), "No such file"));
}

TEST_P(ReadFaults, CancellingGivesNoOtherResult) {
    EXPECT_THAT(changedOutcomes([&](const std::string&) { stop.request_stop(); }),
                AllOf(Not(IsEmpty()), testing::Each("cancelled")));
}

INSTANTIATE_TEST_SUITE_P(Each, ReadFaults, testing::ValuesIn(readings()), testing::PrintToStringParamName());

}  // namespace
}  // namespace npuwb::test
