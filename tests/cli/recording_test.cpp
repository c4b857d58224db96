#include <filesystem>
#include <future>

#include "core/base/strings.h"
#include "core/io/bytes.h"
#include "core/io/sample_files.h"
#include "core/project/project_file.h"
#include "core/project/project_lock.h"
#include "tests/support/fixtures.h"
#include "tests/support/smi_fixtures.h"
#include "tests/support/tune_run.h"

namespace npuwb::test {
namespace {

class RecordingCommands : public testing::Test {
protected:
    void SetUp() override {
        scratch.write("work/src/train.py", code);
        scratch.write("work/cpu.json", "[1.5, 2.5, 3.5]");
        scratch.write("work/npu.json", "[1.5, 2.5, 3.5001]");
        scratch.write("work/bad.json", "[1.5, 2.5, 9]");
        for (const char* name : {"work/gpu.log", "work/npu.log"}) {
            std::string log;
            for (int step = 1; step <= 30; ++step) {
                log += "step " + std::to_string(step) + " loss: " + std::to_string(3.0 / step + name[5] * 1e-5) + "\n";
            }
            scratch.write(name, log);
        }
        ASSERT_EQ(npuwb({"project", "--new", "../p.npuwb"}).status, 0);
    }

    /// Not in the project's folder, so that each path has to be made right.
    CommandResult npuwb(Words words) const {
        words.insert(words.begin(), {"-C", scratch.path("work"), findProgram("npuwb").value()});
        return run("env", words, {{"XDG_STATE_HOME", scratch.path("state")}, {"XDG_DATA_HOME", scratch.path("data")}});
    }

    CommandResult record(Words words) const {
        words.insert(words.end(), {"--project", "../p.npuwb"});
        return npuwb(words);
    }

    CommandResult change(Words words) const {
        words.insert(words.begin(), {"project", file});
        return npuwb(words);
    }

    Json saved() const { return Json::parse(readFile(file)); }

    /// From yet another folder.
    Json reported(const std::string& step) const {
        const Json report = Json::parse(run("npuwb", {"report", file, "--json"}).output);
        for (const Json& one : report.at("steps")) {
            if (one.at("step") == step) {
                return one;
            }
        }
        return {};
    }

    Json changedInputs() const { return Json::parse(change({"--json"}).output).at("changed"); }

    Scratch scratch;
    std::string file = scratch.path("p.npuwb");
    std::string code = "import tensorflow as tf\nwith tf.Session() as session:\n    session.run(tf.ones(3))\n";
};

TEST_F(RecordingCommands, GoFromANewProjectToItsReport) {
    ASSERT_EQ(change({"--title", "Net", "--chip", "910B3", "--cann-version", "8.0"}).status, 0);
    const CommandResult ported =
        record({"port", "-i", "src", "-m", "src/train.py", "--mode", "mixed_float16", "--json"});
    ASSERT_EQ(ported.status, 0) << ported.errors;
    EXPECT_EQ(Json::parse(ported.output).at("written").at("project"), "../p.npuwb");
    EXPECT_THAT(ported.errors, HasSubstr("Recorded in ../p.npuwb: the port of src, written as src_npu_"));
    EXPECT_EQ(record({"config", "--mode", "mixed_float16"}).status, 0);
    EXPECT_EQ(record({"compare", "cpu.json", "mixed_float16=npu.json", "force_fp16=bad.json"}).status, 1);
    EXPECT_EQ(record({"loss", "gpu.log", "npu.log"}).status, 0);
    EXPECT_EQ(reported("accuracy").at("verdict"), "fail");

    ASSERT_EQ(change({"--mode", "allow_mix_precision"}).status, 0);
    const CommandResult report = run("npuwb", {"report", file, "--require", "port,configure,accuracy,loss", "--json"});
    EXPECT_EQ(report.status, 0) << report.output;
    EXPECT_THAT(Json::parse(report.output).at("chip").get<std::string>(), HasSubstr("910B3"));
    EXPECT_EQ(loadProject(file).chosenMode, "mixed_float16");
    EXPECT_EQ(saved().at("port").at("entry_scripts"), Json({"train.py"}));
    EXPECT_THAT(readFile(file), Not(HasSubstr(scratch.path())));
}

TEST_F(RecordingCommands, ANewProjectReplacesNoFileUnasked) {
    ASSERT_EQ(change({"--title", "First"}).status, 0);
    EXPECT_THAT(change({"--new"}).errors, HasSubstr("--force"));
    EXPECT_EQ(change({"--new", "--force", "--mode", "fastest"}).status, 2);
    EXPECT_EQ(loadProject(file).details.title, "First");
    EXPECT_EQ(change({"--new", "--force"}).status, 0);
    EXPECT_EQ(loadProject(file).details.title, "");
}

TEST_F(RecordingCommands, EveryOtherAnalysisReachesTheReport) {
    const std::string fusion = unpackSample("fusion");
    const std::string dumps = unpackSample("dumps");
    const std::vector<Words> commands = {{"env", "--sample"},
                                         {"doctor", "npu.log"},
                                         {"dumps", dumps + "/tf", dumps + "/npu"},
                                         {"graph", dumps + "/graph"},
                                         {"profile", fusion + "/on/classifier"},
                                         {"fusion", "report", fusion + "/off/classifier", fusion + "/on/classifier"},
                                         {"fusion", "cases", "cases", "--dtype", "float16"},
                                         {"fusion", "flags", "--flags=--enable_autofuse=true"},
                                         {"runs", makeTuneRun(scratch, "tuned", {"m/a"})}};
    for (const Words& words : commands) {
        EXPECT_THAT(record(words).errors, HasSubstr("Recorded in ")) << join(words, " ");
        EXPECT_THAT(record(words).errors, HasSubstr("already contains")) << join(words, " ");
    }
    for (const char* step : {"environment", "operators", "fusion", "runs"}) {
        EXPECT_TRUE(reported(step).at("verdict").is_string()) << step;
    }
    const FusionInputs held = loadProject(file).fusion;
    EXPECT_EQ(std::tuple(held.graphs.size(), held.profiles.size(), held.form.value().cases.dtype, held.form->flags),
              std::tuple(1U, 1U, "float16", "--enable_autofuse=true"));

    ASSERT_EQ(change({"--clear", "fusion", "--clear", "environment", "--remove-run", "../tuned"}).status, 0);
    for (const char* key : {"fusion", "environment", "logs", "runs"}) {
        EXPECT_FALSE(saved().contains(key)) << key;
    }
    EXPECT_TRUE(saved().contains("operators"));
}

TEST_F(RecordingCommands, ComparisonsAreAddedReplacedAndRemovedByName) {
    record({"compare", "cpu.json", "npu.json", "--name", "Small"});
    record({"compare", "cpu.json", "bad.json", "--name", "Large"});
    EXPECT_EQ(reported("accuracy").at("verdict"), "fail");
    EXPECT_THAT(record({"compare", "cpu.json", "bad.json", "--tol", "1e-4", "--name", "Large"}).errors,
                HasSubstr("It replaces the comparison “Large” of cpu.json, bad.json."));
    EXPECT_EQ(change({"--remove-comparison", "Huge"}).status, 2);
    EXPECT_EQ(change({"--remove-comparison", "Large"}).status, 0);
    EXPECT_EQ(reported("accuracy").at("verdict"), "pass");
    EXPECT_EQ(npuwb({"compare", "cpu.json", "npu.json", "--name", "Small"}).status, 2);
}

TEST_F(RecordingCommands, APortKeepsTheDecisions) {
    scratch.write("work/src/train.py", code + "    a = tf.nn.dropout(x, 0.9)\n");
    record({"port", "-i", "src", "--reject", "dropout-npu", "--dry-run"});
    record({"port", "-i", "src", "--mode", "mixed_float16"});
    const std::string tree = loadProject(file).portedTree;
    EXPECT_THAT(readFile(tree + "/train.py"), HasSubstr("tf.nn.dropout"));
    record({"port", "--dry-run"});
    EXPECT_EQ(loadProject(file).portedTree, tree);
    EXPECT_THAT(record({"port", "--accept", "dropout-npu", "--dry-run"}).errors, HasSubstr(fileName(tree)));
    EXPECT_EQ(loadProject(file).portedTree, tree);
    EXPECT_EQ(loadProject(file).port.value().mode, "mixed_float16");
    EXPECT_THAT(record({"lint", "src"}).errors, HasSubstr("has a port"));
    scratch.write("work/src/train.py", code + "    b = tf.nn.dropout(y, 0.5)\n");
    record({"port", "-o", "again"});
    EXPECT_THAT(reported("port").at("next_step").get<std::string>(), HasSubstr("Approve or reject"));
}

TEST_F(RecordingCommands, ALintIsJudgedWithoutItsFixes) {
    scratch.write("work/src/train.py",
                  "import npu_device\nnpu_device.global_options().precision_mod = 'force_fp16'\n"
                  "npu_device.open().as_default()\n");
    EXPECT_EQ(record({"lint", "src"}).status, 1);
    EXPECT_EQ(reported("port").at("verdict"), "fail");
    EXPECT_EQ(record({"lint", "src", "--fix"}).status, 0);
    EXPECT_EQ(reported("port").at("verdict"), "pass");
}

TEST_F(RecordingCommands, StaleResultsStayStale) {
    const auto age = [&](const char* name, int hours) {
        std::filesystem::last_write_time(scratch.path(name),
                                         std::filesystem::file_time_type::clock::now() - std::chrono::hours(hours));
    };
    age("work/npu.json", 2);
    record({"port", "-i", "src", "-o", "first"});
    record({"compare", "cpu.json", "npu.json"});
    EXPECT_EQ(reported("accuracy").at("verdict"), "pass");
    scratch.write("work/src/train.py", code + "    session.run(tf.ones(4))\n");
    for (const Words& words : std::vector<Words>{
             {"loss", "gpu.log", "npu.log"}, {"compare", "cpu.json", "npu.json"}, {"port", "--dry-run"}, {"port"}}) {
        record(words);
        EXPECT_THAT(reported("accuracy").at("summary").get<std::string>(), HasSubstr("stale")) << words.front();
    }
    age("work/npu.json", -1);
    record({"compare", "cpu.json", "npu.json"});
    EXPECT_EQ(reported("accuracy").at("verdict"), "suspect");
    scratch.write("work/npu.json", "[1.5, 2.5, 3.5002]");
    age("work/npu.json", -1);
    EXPECT_EQ(reported("accuracy").at("verdict"), "pass");
}

TEST_F(RecordingCommands, APortWithOtherNumericsMakesResultsStale) {
    record({"port", "-i", "src", "-o", "first", "--mode", "mixed_float16"});
    record({"compare", "cpu.json", "mixed_float16=npu.json"});
    record({"port", "-o", "same"});
    EXPECT_EQ(reported("accuracy").at("verdict"), "pass");
    EXPECT_THAT(record({"port", "-o", "other", "--option", "op_select_implmode=high_performance"}).errors,
                HasSubstr("are stale"));
    EXPECT_EQ(reported("accuracy").at("verdict"), "suspect");
    change({"--update"});
    EXPECT_EQ(reported("accuracy").at("verdict"), "pass");
}

TEST_F(RecordingCommands, ADryRunHidesNoFailureOfTheWrittenTree) {
    record({"port", "-i", "src", "--dry-run"});
    EXPECT_THAT(reported("port").at("summary").get<std::string>(), HasSubstr("not written"));
    record({"port", "-i", "src", "--mode", "mixed_float16"});
    writeFile(loadProject(file).portedTree + "/train.py", code);
    const Json before = saved();
    const Json failing = reported("port");
    EXPECT_NE(failing.at("verdict"), "pass");
    EXPECT_THAT(record({"port", "-i", "src", "--dry-run"}).errors, HasSubstr("Nothing is recorded"));
    EXPECT_THAT(record({"port", "--dry-run", "--disable", "dropout-npu"}).errors, HasSubstr("Nothing is recorded"));
    EXPECT_THAT(record({"port", "--dry-run"}).errors, HasSubstr("already contains"));
    EXPECT_EQ(saved(), before);
    EXPECT_EQ(reported("port"), failing);
}

TEST_F(RecordingCommands, OnlyTheInputsThatWereReadAreTakenAsTheyAre) {
    record({"compare", "cpu.json", "npu.json"});
    record({"loss", "gpu.log", "npu.log"});
    scratch.write("work/npu.json", "[1.5, 2.5, 3.5002]");
    scratch.write("work/npu.log", readFile(scratch.path("work/npu.log")) + "done\n");
    record({"doctor", "../work/npu.log"});
    EXPECT_EQ(changedInputs(), 2);
    record({"compare", "../work/cpu.json", "npu.json"});
    EXPECT_EQ(changedInputs(), 1);
}

TEST_F(RecordingCommands, WhatCannotRunOrBeReadAgainChangesNothing) {
    record({"compare", "cpu.json", "npu.json"});
    const std::string before = readFile(file);
    ASSERT_EQ(::mkfifo(scratch.path("work/pipe").c_str(), ownerOnly), 0);
    const std::vector<std::pair<Words, std::string>> cases = {
        {{"compare", "cpu.json", "gone.json"}, "gone.json"},
        {{"doctor", "-"}, "standard input or a pipe"},
        {{"doctor", "/dev/stdin"}, "standard input or a pipe"},
        {{"loss", "gpu.log", "pipe"}, "standard input or a pipe"},
        {{"devices", "--watch"}, "one reading"},
        {{"config", "--list"}, "nothing to record"},
        {{"preview", "--model", "gone.h5", "--input", "gone.npy"}, "gone"},
        {{"loss", "gpu.log", "npu.log", "--force", "--csv", file}, "never overwritten"},
        {{"loss", "gpu.log", "npu.log", "--force", "--csv", "cpu.json"}, "never overwritten"}};
    for (const auto& [words, reason] : cases) {
        const CommandResult done = record(words);
        EXPECT_EQ(done.status, 2) << reason;
        EXPECT_THAT(done.errors, HasSubstr(reason));
    }
    EXPECT_EQ(readFile(file), before);
}

TEST_F(RecordingCommands, AnUnusableProjectIsRefusedBeforeTheWork) {
    const auto refusal = [&] {
        const CommandResult done = record({"port", "-i", "src", "-o", "out"});
        EXPECT_EQ(done.status, 2);
        EXPECT_FALSE(pathExists(scratch.path("work/out")));
        return done.errors;
    };
    {
        const ProjectLock lock(file, {});
        EXPECT_THAT(refusal(), HasSubstr("has locked"));
    }
    std::filesystem::permissions(file, std::filesystem::perms::owner_read);
    EXPECT_THAT(refusal(), HasSubstr("read-only"));
    std::filesystem::remove(file);
    EXPECT_THAT(refusal(), HasSubstr("project --new"));
    writeFile(file, R"({"format": "npu-workbench-project", "version": 7})");
    EXPECT_THAT(refusal(), HasSubstr("version 7"));
    writeFile(file, R"({"format": "npu-workbench-project", "ver)");
    EXPECT_THAT(refusal(), HasSubstr("p.npuwb"));
}

TEST_F(RecordingCommands, CommandsAtTheSameTimeLoseNothing) {
    std::vector<std::future<CommandResult>> commands;
    for (const char* name : {"one", "two", "three", "four", "five", "six"}) {
        commands.push_back(std::async(std::launch::async, [this, name] {
            return record({"compare", "cpu.json", "npu.json", "--name", name});
        }));
    }
    for (auto& command : commands) {
        EXPECT_EQ(command.get().status, 0);
    }
    EXPECT_THAT(readFile(file), AllOf(HasSubstr("\"one\""), HasSubstr("\"two\""), HasSubstr("\"three\""),
                                      HasSubstr("\"four\""), HasSubstr("\"five\""), HasSubstr("\"six\"")));
}

TEST_F(RecordingCommands, TheEncodingIsKeptAndUsed) {
    scratch.write("work/cpu.json", "{\"\xB7\xD6\": [1.5, 2.5]}");
    scratch.write("work/npu.json", "{\"\xB7\xD6\": [1.5, 2.5001]}");
    EXPECT_THAT(record({"compare", "cpu.json", "npu.json", "--encoding", "GBK"}).errors, HasSubstr("read as GBK"));
    EXPECT_EQ(record({"compare", "cpu.json", "npu.json", "--key", "分"}).status, 0);
    EXPECT_EQ(reported("accuracy").at("verdict"), "pass");
}

TEST_F(RecordingCommands, UseTheProjectsHostOnlyIfThisUserTypedItAndKeepItsSecretOut) {
    const std::string mark = scratch.path("ran");
    const std::string wrapper = scratch.write("wrap.sh", "touch " + shellWord(mark) + "\nexec \"$@\"\n");
    const std::string prefix = "env HF_TOKEN=hunter2hunter2 bash " + shellWord(wrapper);
    writeFile(file, Json{{"host", {{"prefix", prefix}}}}.dump());
    const CommandResult refused = record({"devices"});
    EXPECT_THAT(refused.errors, AllOf(HasSubstr("confirm them once"), Not(HasSubstr("hunter2"))));
    EXPECT_FALSE(pathExists(mark));

    ASSERT_EQ(change({"--prefix", prefix}).status, 0);
    EXPECT_THAT(readFile(file), Not(HasSubstr("hunter2")));
    record({"devices"});
    EXPECT_TRUE(pathExists(mark));
    ASSERT_EQ(change({"--host", ""}).status, 0);
    EXPECT_FALSE(saved().contains("host"));
}

TEST_F(RecordingCommands, ASecretInAnOptionIsKeptForItsOwnerOnly) {
    const std::string option = "dump_path=s3://user:hunter2hunter2@store/dumps";
    record({"config", option});
    record({"port", "-i", "src", "--option", option, "--dry-run"});
    EXPECT_THAT(readFile(file), AllOf(HasSubstr("store/dumps"), Not(HasSubstr("hunter2"))));
    EXPECT_THAT(change({}).output, Not(HasSubstr("hunter2")));
    EXPECT_THAT(record({"config", option}).errors, HasSubstr("already contains"));
}

TEST_F(RecordingCommands, ARunIsRecordedWhenItStarts) {
    const std::string preview = unpackSample("preview");
    // It has no TensorFlow, so the run fails at once.
    const std::string python = scratch.write("work/python", "#!/bin/sh\nexec python3 -I -S \"$@\"\n");
    std::filesystem::permissions(python, std::filesystem::perms::owner_all);
    ASSERT_EQ(change({"--python", "./python", "--cann-script", "none"}).status, 0);
    const CommandResult started = record({"preview", "--model", preview + "/classifier.pb", "--input",
                                          preview + "/readings.npy", "-o", "run", "--detach", "--json"});
    ASSERT_EQ(started.status, 0) << started.errors;
    EXPECT_EQ(Json::parse(started.output).at("written").at("project"), "../p.npuwb");
    EXPECT_EQ(saved().at("runs"), Json({"work/run"}));
    EXPECT_EQ(npuwb({"runs", "run", "--quiet"}).status, 1);
    EXPECT_EQ(loadRun(scratch.path("work/run")).host.python, python);
    EXPECT_EQ(reported("runs").at("verdict"), "fail");
}

TEST_F(RecordingCommands, DeviceStatusGivesTheReportItsChip) {
    EXPECT_THAT(record({"devices", "--sample"}).errors, HasSubstr("Nothing is recorded"));
    scratch.write("work/smi.txt", smi::twoChipCard);
    EXPECT_THAT(record({"devices", "--from", "smi.txt"}).errors, HasSubstr("Recorded in "));
    EXPECT_THAT(Json::parse(run("npuwb", {"report", file, "--json"}).output).at("chip").get<std::string>(),
                HasSubstr("smi.txt"));
}

}  // namespace
}  // namespace npuwb::test
