#include "core/base/limits.h"

#include <filesystem>
#include <fstream>

#include "core/base/json.h"
#include "tests/support/dump_writer.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

std::string repeated(std::string_view piece, std::size_t times) {
    std::string text;
    text.reserve(piece.size() * times);
    for (std::size_t i = 0; i < times; ++i) {
        text += piece;
    }
    return text;
}

/// The archive with another unpacked size in both headers of its one member.
std::string claiming(std::string zip, std::uint32_t size) {
    const std::string field = rawBytes<std::uint32_t>({static_cast<double>(size)});
    return zip.replace(22, 4, field).replace(zip.rfind("PK\1\2") + 24, 4, field);
}

/// The caps are far below what reading these inputs through would take, and far above what a refusal takes.
class Limits : public testing::Test {
protected:
    static CommandResult runCapped(std::vector<std::string> arguments, int memoryMebibytes = 256) {
        const std::string caps = "ulimit -t 15 -d " + std::to_string(memoryMebibytes * 1024) + " && exec \"$@\"";
        arguments.insert(arguments.begin(), {"-c", caps, "bash", findProgram("npuwb").value(), "--threads", "2"});
        return run("bash", arguments);
    }

    static void expectRefusal(const std::vector<std::string>& arguments, const std::string& reason,
                              int memoryMebibytes = 256) {
        const CommandResult done = runCapped(arguments, memoryMebibytes);
        EXPECT_EQ(done.status, 2) << arguments.front() << " " << arguments.at(1);
        EXPECT_THAT(done.errors, AllOf(HasSubstr(fileName(arguments.at(1))), HasSubstr(reason)));
    }

    /// Zero bytes follow `start`, and take no room on disk.
    std::string sparse(const std::string& name, std::string_view start, std::uint64_t size) const {
        std::filesystem::resize_file(scratch.write(name, start), size);
        return scratch.path(name);
    }

    Scratch scratch;
    std::string small = scratch.write("small.json", "[1, 2]");
};

TEST_F(Limits, DeepNestingIsRefusedInEveryFormat) {
    constexpr std::size_t depth = 1'000'000;
    expectRefusal({"compare", scratch.write("lists.json", repeated("[", depth)), small}, "256");
    expectRefusal({"compare", scratch.write("keys.json", repeated(R"({"a":)", depth)), small}, "256");
    expectRefusal({"graph", scratch.write("graph.txt", "graph {\n" + repeated("attr {\n", depth))}, "256");
    expectRefusal({"graph", scratch.write("graph.json", repeated(R"({"graph":[)", depth))}, "256");
    expectRefusal({"project", scratch.write("deep.npuwb", R"({"logs":)" + repeated("[", depth))}, "256");
}

TEST_F(Limits, ADeepExpressionStopsNeitherThePortNorTheLint) {
    constexpr std::size_t depth = 100'000;
    scratch.write("in/deep.py", "import tensorflow as tf\nx = " + repeated("f(", depth) + repeated(")", depth) + "\n");
    scratch.write("in/long.py", "import tensorflow as tf\nx = tf" + repeated(".a", depth) + "()\n");
    scratch.write("in/train.py", "import tensorflow as tf\nwith tf.Session():\n    pass\n");
    const CommandResult done = runCapped({"port", "-i", scratch.path("in"), "--dry-run", "--json"});
    ASSERT_LT(done.status, 2) << done.errors;
    EXPECT_THAT(done.output, HasSubstr("session-config"));
    EXPECT_LT(runCapped({"lint", scratch.path("in")}).status, 2);
}

TEST_F(Limits, RankOver32IsRefused) {
    const std::string npy = npyBytes("<f4", "(" + repeated("1, ", 33) + ")", rawBytes<float>({1}));
    expectRefusal({"compare", scratch.write("rank.npy", npy), small}, "limit of 32");
    expectRefusal({"compare", scratch.write("rank.json", repeated("[", 33) + "1" + repeated("]", 33)), small},
                  "limit of 32");
}

TEST_F(Limits, AHeaderThatClaimsTerabytesIsNotBelieved) {
    const std::string npy = npyBytes("<f4", "(1000000, 1000000)", rawBytes<float>({1}));
    expectRefusal({"compare", scratch.write("huge.npy", npy), small}, "header describes");
    expectRefusal({"compare", scratch.write("huge.npz", zipBytes({{"a.npy", npy}})), small}, "header describes");
    const std::string record = rawBytes<std::uint64_t>({4e12}) + std::string(64, '\0');
    expectRefusal({"loss", scratch.write("events.out.tfevents.1", record), small}, "");

    writeDump(scratch, "npu", {.name = "sound", .outputs = {{.shape = {1}, .values = {1}}}, .task = 1});
    const std::string huge = writeDump(
        scratch, "npu",
        {.name = "huge", .outputs = {{.shape = {1}, .values = {1}, .claimedSize = mebibyte * mebibyte}}, .task = 2});
    const CommandResult done = runCapped({"dumps", scratch.path("npu")});
    EXPECT_LT(done.status, 2);
    EXPECT_THAT(done.output, HasSubstr("truncated"));
}

TEST_F(Limits, ASafetensorsHeaderIsNotBelieved) {
    const auto fileWith = [&](const std::string& header) {
        return scratch.write("y.safetensors", rawBytes<std::uint64_t>({static_cast<double>(header.size())}) + header);
    };
    const std::string huge =
        R"({"y": {"dtype": "F32", "shape": [1000000, 1000000], "data_offsets": [0, 4000000000000]}})";
    expectRefusal({"compare", fileWith(huge), small}, "damaged");
    expectRefusal({"compare", fileWith(R"({"y":)" + repeated("[", 1'000'000)), small}, "damaged");
}

TEST_F(Limits, AFileThatCrashesOrHangsTheHdf5LibraryIsRefused) {
    const std::string seeds = NPUWB_TESTS_DIR "/fuzz/seeds/hdf5/";
    expectRefusal({"compare", seeds + "crashes-the-library.h5", seeds + "text.h5"}, "damaged");
    // With this size of an object in the heap of strings, libhdf5 1.10 never reaches the end of the heap.
    const std::string endless = scratch.write("endless.h5", readFile(seeds + "text.h5").replace(2105, 1, "\1"));
    expectRefusal({"compare", endless, seeds + "text.h5"}, "damaged");
}

TEST_F(Limits, ANotebookOverALimitIsNotPorted) {
    const auto notebookWith = [](const std::string& code, const std::string& outputs) {
        return R"({"nbformat": 4, "cells": [{"cell_type": "code", "source": ")" + code + R"(", "outputs": )" + outputs +
               "}]}";
    };
    scratch.write("long/a.ipynb", notebookWith(repeated("x = 1\\n", 2 * mebibyte), "[]"));
    scratch.write("deep/a.ipynb", notebookWith("x = 1", repeated("[", 1'000'000)));
    sparse("large/a.ipynb", notebookWith("x = 1", "[]"), 1024 * mebibyte + 1);
    for (const auto& [folder, reason] :
         {std::pair("long", "limit of 10"), {"deep", "a.ipynb"}, {"large", "limit of 1"}}) {
        const CommandResult done = runCapped({"port", "-i", scratch.path(folder), "--dry-run", "--json"});
        EXPECT_EQ(done.status, 1) << folder << done.errors;
        EXPECT_THAT(done.output, HasSubstr(reason));
    }
}

TEST_F(Limits, AGzipBombIsRefusedByItsStart) {
    const std::string bomb = scratch.write("bomb.gz", repeated(gzipBytes(repeated("0\n", 8 * mebibyte)), 2048));
    expectRefusal({"compare", bomb, small}, "limit of 16");
    expectRefusal({"loss", bomb, small}, "limit of 16");
    expectRefusal({"graph", bomb}, "limit of 16");
    expectRefusal({"profile", bomb}, "limit of 16");
    EXPECT_THAT(runCapped({"doctor", bomb}).output, HasSubstr("far larger than a normal log"));
}

TEST_F(Limits, AZipBombIsRefusedBeforeItIsUnpacked) {
    const std::string padding(2 * mebibyte, '\0');
    const std::string npz = zipBytes({{"a.npy", npyBytes({2}, {1, 2}) + padding}});
    expectRefusal({"compare", scratch.write("bomb.npz", claiming(npz, 4'000'000'000)), small}, "takes only");
    expectRefusal({"compare", scratch.write("lie.npz", claiming(npz, 1000)), small}, "damaged");

    scratch.write("in/train.py", "import tensorflow as tf\n");
    const std::string workbook =
        scratch.write("bomb.xlsx", claiming(zipBytes({{"xl/workbook.xml", padding}}), 4'000'000'000));
    const CommandResult done = runCapped({"port", "-i", scratch.path("in"), "--dry-run", "-l", workbook});
    EXPECT_EQ(done.status, 2);
    EXPECT_THAT(done.errors, AllOf(HasSubstr("bomb.xlsx"), HasSubstr("limit of 512")));
}

TEST_F(Limits, OneEndlessLineIsRefusedOrSearchedInParts) {
    constexpr std::uint64_t size = 8192 * mebibyte;
    constexpr int roomForALine = 1024;
    const std::string digits(mebibyte, '1');
    expectRefusal({"compare", sparse("line.csv", digits, size), small}, "limit of 256", roomForALine);
    expectRefusal({"loss", sparse("line.log", "loss = " + digits, size), small}, "limit of 256", roomForALine);
    expectRefusal({"profile", sparse("op_summary.csv", "Op Name,OP Type,Task Duration(us)\n" + digits, size)},
                  "limit of 256", roomForALine);
    expectRefusal({"graph", sparse("line.txt", "graph { name: \"" + digits, size)}, "32", roomForALine);
    expectRefusal({"compare", sparse("line.json", R"({"a": ")" + digits, size), small}, "", roomForALine);
    const std::string log = sparse("plog.log", digits + " EL0004: full", 512 * mebibyte);
    EXPECT_THAT(runCapped({"doctor", log}).output, HasSubstr("EL0004"));
}

TEST_F(Limits, ThousandsOfUnreadableKeysEachGetTheirPlace) {
    std::string records = R"([{"y": 0.5})";
    for (int record = 1; record < 5000; ++record) {
        records += ",\n" + std::string(2000, ' ') + R"({"y": 0.5, "file)" + std::to_string(record) + R"(": 0.5})";
    }
    const std::string file = scratch.write("records.json", records + "]");
    const CommandResult done = runCapped({"compare", file, file, "--json"});
    EXPECT_EQ(done.status, 1) << done.errors;
    EXPECT_THAT(done.output, HasSubstr("line 5000, column 2012"));
}

TEST_F(Limits, ALogWithAllItsLossesInOneLineIsRead) {
    const std::string log = scratch.write("line.log", repeated("step 1, loss: 0.5; ", 100'000));
    EXPECT_EQ(runCapped({"loss", log, log}).status, 1);
}

TEST_F(Limits, TextOver16GibibytesIsRefusedUnread) {
    const auto huge = [&](const std::string& name, const std::string& start, std::string_view line) {
        return sparse(name, start + repeated(line, 100'000), limits::textBytes + 1);
    };
    expectRefusal({"compare", huge("huge.csv", "", "1,2\n"), small}, "limit of 16");
    expectRefusal({"compare", huge("huge.json", "[", "1,2,"), small}, "limit of 16");
    expectRefusal({"loss", huge("huge.log", "", "loss = 1\n"), small}, "limit of 16");
    expectRefusal({"graph", huge("huge.txt", "graph {\n", "op { }\n")}, "limit of 16");
    expectRefusal({"profile", huge("op_summary.csv", "Op Name,OP Type,Task Duration(us)\n", "a,b,1\n")}, "limit of 16");
    expectRefusal({"project", huge("huge.npuwb", "{", "\n")}, "64");
}

TEST_F(Limits, TextWhoseValuesWillNotFitSaysSoFirst) {
    expectRefusal({"compare", sparse("big.csv", repeated("1,2\n", 4 * mebibyte), 8192 * mebibyte), small}, "of memory");
    expectRefusal({"compare", sparse("big.json", "[" + repeated("1,", 8 * mebibyte), 8192 * mebibyte), small},
                  "of memory");
}

TEST_F(Limits, ASourceOver10MebibytesIsCopiedUnported) {
    const std::string source = "import tensorflow as tf\ntf.Session()\n" + repeated("x = 1\n", 2 * mebibyte);
    scratch.write("in/big.py", source);
    const CommandResult done = runCapped(
        {"port", "-i", scratch.path("in"), "-o", scratch.path("out"), "-r", scratch.path("report"), "--json"});
    EXPECT_EQ(done.status, 1);
    EXPECT_THAT(done.output, AllOf(HasSubstr("file-not-ported"), HasSubstr("limit of 10")));
    EXPECT_TRUE(readFile(Json::parse(done.output).at("output").get<std::string>() + "/big.py") == source);
}

TEST_F(Limits, APairOfArraysLargerThanMemoryIsCompared) {
    constexpr std::uint64_t count = 150'000'000;
    const auto endingIn = [&](const std::string& name, double last) {
        const std::string header = npyBytes("<f4", "(" + std::to_string(count) + ",)", "");
        std::ofstream(sparse(name, header, header.size() + (count - 1) * sizeof(float)), std::ios::app)
            << rawBytes<float>({last});
        return scratch.path(name);
    };
    const CommandResult done = runCapped({"compare", endingIn("cpu.npy", 1), endingIn("npu.npy", 4), "--json"}, 96);
    ASSERT_EQ(done.status, 1) << done.errors;
    const Json result = Json::parse(done.output).at("comparisons").at(0);
    EXPECT_EQ(result.at("count"), count);
    EXPECT_EQ(result.at("max_diff"), 3);
    EXPECT_DOUBLE_EQ(result.at("mean_diff"), 3.0 / count);
    EXPECT_EQ(result.at("max_diff_index").at(0), count - 1);
}

}  // namespace
}  // namespace npuwb::test
