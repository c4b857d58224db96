
#include "core/porting/port_request.h"
#include "tests/support/fixtures.h"
#include "tests/support/tune_run.h"

namespace npuwb::test {
namespace {

class PortCommand : public testing::Test {
protected:
    /// Runs in the scratch folder, which is where the default folders go.
    CommandResult port(std::vector<std::string> arguments) const {
        arguments.insert(arguments.begin(), {"-C", scratch.path(), findProgram("npuwb").value(), "port"});
        return run("env", arguments);
    }

    Scratch scratch;
    std::string script = scratch.write(
        "in/train.py",
        "import tensorflow as tf\ntrain = tf.data.Dataset.range(9).batch(2)\nwith tf.Session():\n    pass\n");
};

TEST_F(PortCommand, TakesTheVendorsFlagsAndDefaults) {
    const CommandResult done = port({"--input", "in/", "--main", "in/train.py", "--json"});
    EXPECT_EQ(done.status, 0);
    const Json json = Json::parse(done.output);
    EXPECT_THAT(json.at("output").get<std::string>(),
                testing::MatchesRegex(".*/output_npu_[0-9]{14}/in_npu_[0-9]{14}"));
    EXPECT_EQ(listFolder(json.at("report")).size(), 5);
    EXPECT_EQ(json.at("target"), "tf1");
    const Json& fix = json.at("findings").at(2);
    EXPECT_EQ(std::tuple(fix.at("rule"), fix.at("file"), fix.at("line"), fix.at("effect")),
              std::tuple("batch-drop-remainder", "train.py", 2, "drops_data"));
    EXPECT_EQ(Json::parse(port({"-i", "in", "-c", "--distributed_mode", "horovod", "--dry-run", "--json"}).output)
                  .at("target"),
              "compat-v1");
}

TEST_F(PortCommand, DecidesByRuleOrIdAndFromAProject) {
    scratch.write("in/train.py", "import tensorflow as tf\na = tf.nn.dropout(x, 0.9)\nb = tf.nn.dropout(y, 0.5)\n");
    const auto tried = [&](std::vector<std::string> words) {
        words.insert(words.end(), {"-i", "in", "-m", "train.py", "--target", "tf1", "--dry-run"});
        return port(words);
    };
    const auto dropouts = [](const CommandResult& done, const char* key) {
        Json values = Json::array();
        const Json json = Json::parse(done.output);
        for (const Json& entry : json.at("findings")) {
            if (entry.at("rule") == "dropout-npu") {
                values.push_back(entry.at(key));
            }
        }
        return values;
    };
    const std::string id = dropouts(tried({"--json"}), "id").at(1);
    EXPECT_THAT(tried({}).output, HasSubstr("--accept " + id));
    EXPECT_EQ(dropouts(tried({"--accept", id, "--reject", "dropout-npu", "--json"}), "applied"), Json({false, true}));
    EXPECT_EQ(tried({"--reject", "dropout-npu", "--reject", "npu-import"}).status, 1);
    EXPECT_EQ(Json::parse(tried({"--exclude", "train.py", "--json"}).output).at("set_aside").at(0).at("why"),
              "excluded");
    for (const std::vector<std::string>& wrong : std::vector<std::vector<std::string>>{{"--accept", "dropout"},
                                                                                       {"--accept", id + "0"},
                                                                                       {"--reject", "no-entry"},
                                                                                       {"--accept", id, "--reject", id},
                                                                                       {"--exclude", "other.py"}}) {
        EXPECT_EQ(tried(wrong).status, 2) << wrong.at(1);
    }
    const Json project = {{"port", {{"input", "in"}, {"target", "tf1"}}}, {"decisions", {{id, "rejected"}}}};
    scratch.write("p.npuwb", project.dump());
    EXPECT_EQ(dropouts(port({"--project", "p.npuwb", "--dry-run", "--json"}), "applied"), Json({true, false}));
    EXPECT_EQ(dropouts(port({"--project", "p.npuwb", "--safe-only", "--dry-run", "--json"}), "applied"),
              Json({false, false}));
}

TEST_F(PortCommand, ListsReviewFixesApartAndWritesOnlyThePatchInADryRun) {
    scratch.write("in/train.py", "import tensorflow as tf\ntrain = tf.data.Dataset.range(9).repeat().batch(2)\n");
    const CommandResult done = port({"-i", "in", "--target", "tf1", "--dry-run", "--patch", "npu.patch"});
    EXPECT_EQ(done.status, 1);
    EXPECT_THAT(done.output, AllOf(HasSubstr("What needs review"), HasSubstr("train.py:2"), HasSubstr("no-entry")));
    EXPECT_THAT(listFolder(scratch.path()), ElementsAre(scratch.path("in"), scratch.path("npu.patch")));
}

TEST_F(PortCommand, ExplainsARuleWithItsExamplePorted) {
    EXPECT_THAT(
        port({"--explain", "dropout-npu"}).output,
        AllOf(HasSubstr("review, changes numerics"), HasSubstr("npu_ops.dropout(x, keep_prob=1 - (base + extra))")));
}

TEST_F(PortCommand, ExitsWithTwoAndAReasonOnBadInput) {
    const std::vector<std::pair<std::vector<std::string>, std::string>> cases = {
        {{}, "source folder"},
        {{"-i", script}, "this is a file"},
        {{"-i", "gone"}, "no such folder"},
        {{"-i", "in", "-o", "in/out"}, "inside the source folder"},
        {{"-i", "in", "-r", "in"}, "(-r)"},
        {{"-i", "in", "--dry-run", "--force", "--patch", script}, "input"},
        {{"-i", "in", "-m", "other.py"}, "other.py"},
        {{"-i", "in", "--target", "tf2", "-d", "horovod"}, "Horovod cannot"},
        {{"-i", "in", "-d", "mpi"}, "\"mpi\""},
        {{"-i", "in", "--mode", "fast"}, "no precision mode"},
        {{"-i", "in", "--option", "dump_mod=all"}, "Did you mean dump_mode?"},
        {{"-i", "in", "--option", "enable_dump=true"}, "needs dump_path"},
        {{"--explain", "dropout"}, "dropout-npu"}};
    for (const auto& [arguments, reason] : cases) {
        const CommandResult done = port(arguments);
        EXPECT_EQ(done.status, 2) << reason;
        EXPECT_THAT(done.errors, HasSubstr(reason));
    }
    EXPECT_THAT(listFolder(scratch.path()), ElementsAre(scratch.path("in")));
}

TEST_F(PortCommand, RepeatsARequestFromItsCommandLine) {
    const PortRequest request{.input = scratch.path("in"),
                              .target = Target::CompatV1,
                              .distributed = Distributed::TfStrategy,
                              .entryScripts = {"train.py"},
                              .mode = "origin",
                              .options = {{"debug_dir", "it's a $(folder)"}, {"deterministic", 1L}},
                              .safeOnly = true,
                              .disabledRules = {"cuda-env"},
                              .enabledRules = {"gpu-probe"}};
    const CommandResult done = run("/bin/sh", {"-c", commandLine(request) + " --dry-run --json"},
                                   {{"PATH", parentFolder(findProgram("npuwb").value())}});
    EXPECT_EQ(fromJson<PortRequest>(Json::parse(done.output).at("request")), request);
}

TEST_F(PortCommand, WritesTunedSettingsAndRefusesAnotherMode) {
    makeTuneRun(scratch, "run", {"head/Square"});
    const std::string tree = Json::parse(port({"-i", "in", "--tuned", "run", "--json"}).output).at("output");
    EXPECT_THAT(readFile(tree + "/train.py"), AllOf(HasSubstr("mixed_float16"), HasSubstr("npu_keep_dtype.install()")));
    EXPECT_THAT(readFile(tree + "/npu_keep_dtype.json"), HasSubstr("head/Square"));
    EXPECT_THAT(port({"-i", "in", "--tuned", "run", "--mode", "allow_mix_precision", "--dry-run"}).output,
                HasSubstr("head/Square"));
    EXPECT_THAT(port({"-i", "in", "--tuned", "run", "--mode", "force_fp16"}).errors,
                HasSubstr("tuned for mixed_float16"));
    EXPECT_EQ(port({"-i", "in", "--tuned", "run", "--option", "precision_mode=force_fp16"}).status, 2);
    EXPECT_EQ(port({"-i", "in", "--tuned", "run", "--option", "precision_mode_v2=fp16"}).status, 2);
    EXPECT_EQ(port({"-i", "in", "--tuned", "in"}).status, 2);
}

TEST_F(PortCommand, JoinsTuneRunsOfOneModeAndWarnsOfNamesFromAFile) {
    makeTuneRun(scratch, "a", {"a/Square", "Exp"});
    makeTuneRun(scratch, "b", {"Exp", "b/Square"});
    makeTuneRun(scratch, "c", {"Exp"}, "force_fp16");
    const std::string output = port({"-i", "in", "--tuned", "a", "--tuned", "b", "--dry-run", "--json"}).output;
    EXPECT_EQ(Json::parse(output).at("request").at("kept"), Json({"a/Square", "Exp", "b/Square"}));
    EXPECT_THAT(port({"-i", "in", "--tuned", "a", "--dry-run"}).output, HasSubstr("keep-dtype-names"));
    EXPECT_THAT(port({"-i", "in", "--tuned", "a", "--tuned", "c"}).errors, HasSubstr("in the same mode"));
}

}  // namespace
}  // namespace npuwb::test
