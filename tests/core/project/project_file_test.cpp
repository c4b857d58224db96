#include "core/project/project_file.h"

#include <unistd.h>

#include <filesystem>

#include "core/base/text_converter.h"
#include "core/base/unicode.h"
#include "core/fusion/run.h"
#include "core/porting/port.h"
#include "core/project/project_inputs.h"
#include "core/project/project_json.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {
namespace fs = std::filesystem;

std::string versionOne() {
    return readFile(NPUWB_TESTS_DIR "/core/project/versions/1.npuwb");
}

Project withLogs(std::vector<std::string> logs) {
    return withRecordedInputs({.logs = std::move(logs)});
}

class ProjectFile : public testing::Test {
protected:
    Json saved(const std::string& name) const { return Json::parse(readFile(scratch.path(name))); }
    std::string errorOfText(const std::string& text) const {
        return errorOf([&] { loadProject(scratch.write("bad.npuwb", text)); });
    }
    void move(const std::string& from, const std::string& to) const {
        fs::create_directories(parentFolder(scratch.path(to)));
        fs::rename(scratch.path(from), scratch.path(to));
    }

    Scratch scratch;
};

class ProjectVersionOne : public ProjectFile {
protected:
    std::string at(const std::string& name) const { return scratch.path("p/" + name); }

    std::string workbook = scratch.write("apis.xlsx", "x");
    Project project = loadProject(scratch.write("p/1.npuwb", versionOne()));
};

TEST_F(ProjectVersionOne, HoldsTheHostAndThePort) {
    EXPECT_EQ(project.details, (ReportDetails{"图像分类 on Ascend", "Model team",
                                              "Made up for a test.\nNo device was used.", "Ascend 910B", "8.0.0"}));
    EXPECT_EQ(project.host, (HostSpec{.sshConfig = at("ssh/config"),
                                      .snapshot = at("env.json"),
                                      .cannScript = "/opt/cann/set_env.sh",
                                      .python = "/opt/tf1/bin/python"}));
    EXPECT_EQ(project.environment, R"({"kind":"npu-workbench-environment","checks":[]})");
    EXPECT_THAT(project.logs, ElementsAre(at("logs/训练 1.log"), at("logs/\xb2\xe2.log")));
    EXPECT_EQ(project.port, (PortRequest{.input = at("src"),
                                         .target = Target::Tf1,
                                         .distributed = Distributed::Horovod,
                                         .entryScripts = {"tools/train.py"},
                                         .mode = "origin",
                                         .options = {{"iterations_per_loop", std::int64_t{10}}},
                                         .workbook = workbook,
                                         .lintOnly = true,
                                         .safeOnly = true,
                                         .disabledRules = {"dropout-npu"},
                                         .enabledRules = {"launch-script"}}));
    EXPECT_EQ(project.decisions.fixes,
              (std::map<std::string, FixDecision>{{"dropout-npu:model.py:0badcafe", FixDecision::Rejected},
                                                  {"gelu:model.py:12345678:2", FixDecision::Accepted}}));
    EXPECT_EQ(project.portedTree, at("src_npu"));
    EXPECT_EQ(project.options, (OptionSettings{"mixed_float16",
                                               {{"deterministic", std::int64_t{1}},
                                                {"enable_dump", true},
                                                {"modify_mixlist", std::string("/srv/ops_info.json")}}}));
}

TEST_F(ProjectVersionOne, HoldsTheComparisons) {
    EXPECT_EQ(project.comparisons.at(0).request,
              (CompareRequest{.reference = at("out/cpu.npz"),
                              .candidates = {{at("out/npu.npz"), "fp16", 1.5, true}, {"sample:emulated_fp32.json"}},
                              .key = "logits",
                              .allKeys = true,
                              .outputs = {{"time", {0.5, true}}},
                              .dtype = "float16",
                              .shape = Shape{8, 10},
                              .tolerance = 0.001,
                              .labels = at("out/labels.npz"),
                              .labelsKey = "y",
                              .recommend = true,
                              .full = true}));
    EXPECT_EQ(project.loss, (LossRequest{at("logs/gpu.log"), at("logs/npu.log"), "val_loss", "cost (\\S+)", true}));
    EXPECT_EQ(project.operators, (DumpRequest{at("dumps/cpu"),
                                              at("dumps/npu"),
                                              at("dumps/graph.txt"),
                                              true,
                                              {"0", "train", "1", "20240101000000"},
                                              {"2", "eval", "3", "20240202000000"}}));
    EXPECT_THAT(project.runs, ElementsAre(at("runs/sweep"), at("runs/fusion")));
    const Acceptance accepted{.reason = "The classes agree.",
                              .by = "Model team",
                              .date = "2024-03-04",
                              .problems = {"fp16:fail"},
                              .inputs = savedInputMarks(project, WorkStep::Predictions)};
    EXPECT_THAT(project.accepted, ElementsAre(testing::Pair(WorkStep::Predictions, accepted)));
    // A record of this version must go on matching the file that it was made of.
    EXPECT_EQ(project.inputs, withLogs({scratch.write("p/logs/gpu.log", "abc")}).inputs);
}

TEST_F(ProjectVersionOne, HoldsTheFusionPage) {
    const FusionInputs& fusion = project.fusion;
    EXPECT_EQ(fusion.run, at("runs/fusion"));
    EXPECT_THAT(fusion.folders,
                testing::Optional(testing::FieldsAre(at("fusion/off"), at("fusion/on"), at("fusion/cpu"), 0.01)));
    EXPECT_THAT(fusion.graphs, ElementsAre(at("fusion/graphs")));
    EXPECT_THAT(fusion.profiles, ElementsAre(at("fusion/off.csv"), at("fusion/on.csv")));
    const FusionRunRequest form{.cases = {"tf2", "float16", {4, 6}, 7, {"broadcast"}},
                                .script = "tools/infer.py",
                                .arguments = {"--batch", "8"},
                                .original = at("src"),
                                .ported = "host:/srv/src_npu",
                                .result = "out.npy",
                                .record = recordingFromId("session"),
                                .flags = "--enable_autofuse=true",
                                .mode = "fp16",
                                .tolerance = 0.02,
                                .options = {3, std::chrono::seconds(600)}};
    EXPECT_EQ(fusion.form, form);
}

TEST_F(ProjectVersionOne, IsSavedAsItWasRead) {
    // All that it gains is the binding of its acceptance.
    project.accepted.at(WorkStep::Predictions).inputs.reset();
    saveProject(project, at("again.npuwb"));
    std::string expected = versionOne();
    expected.replace(expected.find("\"version\": 1"), 12, "\"version\": 2");
    expected.replace(expected.find("/nowhere"), std::string_view("/nowhere").size(), scratch.path());
    EXPECT_EQ(readFile(at("again.npuwb")), expected);
}

TEST_F(ProjectVersionOne, SavedIntoAnotherFolderHoldsTheSameWork) {
    const std::string copy = scratch.write("other/deep/copy.npuwb", "");
    saveProject(project, copy);
    EXPECT_EQ(saved("other/deep/copy.npuwb").at("port").at("input"), "../../p/src");
    Project loaded = loadProject(copy);
    EXPECT_EQ(loaded.inputs, project.inputs);
    loaded.inputs.clear();
    EXPECT_TRUE(holdSameWork(loaded, project));
    loaded.fusion.profiles.pop_back();
    EXPECT_FALSE(holdSameWork(loaded, project));
}

TEST_F(ProjectFile, OnlyWhatIsSetIsWrittenAndRemotePathsStay) {
    saveProject({}, scratch.path("a.npuwb"));
    EXPECT_EQ(readFile(scratch.path("a.npuwb")), "{\n  \"format\": \"npu-workbench-project\",\n  \"version\": 2\n}\n");
    const Project project{.host = {.ssh = "npu-01", .prefix = "docker exec -i train", .python = scratch.path("python")},
                          .port = PortRequest{.input = scratch.path(), .entryScripts = {scratch.path("a/main.py")}},
                          .loss = LossRequest{}};
    saveProject(project, scratch.path("a.npuwb"));
    EXPECT_EQ(saved("a.npuwb").at("host").at("python"), scratch.path("python"));
    EXPECT_EQ(saved("a.npuwb").at("port").dump(), R"({"input":".","entry_scripts":["a/main.py"]})");
    EXPECT_TRUE(holdSameWork(loadProject(scratch.path("a.npuwb")), project));
}

TEST_F(ProjectFile, WorksAfterItsFolderOrACommonParentMoves) {
    const Project project = withLogs({scratch.write("top/项目 1/in.log", "a"), scratch.write("top/data/out.log", "b")});
    saveProject(project, scratch.path("top/项目 1/p.npuwb"));

    move("top", "top2");
    const Project together = loadProject(scratch.path("top2/项目 1/p.npuwb"));
    EXPECT_THAT(together.logs, ElementsAre(scratch.path("top2/项目 1/in.log"), scratch.path("top2/data/out.log")));
    EXPECT_THAT(checkInputs(together), IsEmpty());

    move("top2", "top");
    move("top/项目 1", "far/away/p");
    const Project alone = loadProject(scratch.path("far/away/p/p.npuwb"));
    EXPECT_THAT(alone.logs, ElementsAre(scratch.path("far/away/p/in.log"), scratch.path("top/data/out.log")));
    EXPECT_EQ(alone.inputs.size(), 2);
    EXPECT_THAT(checkInputs(alone), IsEmpty());
}

TEST_F(ProjectFile, LinksInTheFolderAreKeptAndLinksToItAreNot) {
    scratch.write("disk/big.log", "a");
    scratch.write("real/p/own.log", "b");
    scratch.write("real/beside.log", "c");
    fs::create_directory_symlink(scratch.path("disk"), scratch.path("real/p/data"));
    fs::create_directory_symlink(scratch.path("real/p"), scratch.path("link"));
    saveProject(
        withLogs({scratch.path("link/data/big.log"), scratch.path("link/own.log"), scratch.path("link/../beside.log")}),
        scratch.path("link/p.npuwb"));
    EXPECT_EQ(saved("real/p/p.npuwb").at("logs").dump(), R"(["data/big.log","own.log","../beside.log"])");

    fs::create_symlink(scratch.path("real/p/p.npuwb"), scratch.path("shortcut.npuwb"));
    const Project project = loadProject(scratch.path("shortcut.npuwb"));
    EXPECT_THAT(checkInputs(project), IsEmpty());
    const std::string before = readFile(scratch.path("shortcut.npuwb"));
    saveProject(project, scratch.path("shortcut.npuwb"));
    EXPECT_TRUE(fs::is_symlink(scratch.path("shortcut.npuwb")));
    EXPECT_EQ(saved("real/p/p.npuwb").at("logs"), Json::parse(before).at("logs"));
}

TEST_F(ProjectFile, AnyFileNameComesBack) {
    Project project = withLogs({scratch.write("\xb2\xe2\xca\xd4.log", "a"), scratch.write("sample:x.log", "b"),
                                scratch.write("a\\b \"c\"\n.log", "c")});
    project.decisions.fixes["dropout-npu:\xb2\xe2.py:00000000"] = FixDecision::Rejected;
    saveProject(project, scratch.path("p.npuwb"));
    EXPECT_TRUE(isUtf8(readFile(scratch.path("p.npuwb"))));
    const Project loaded = loadProject(scratch.path("p.npuwb"));
    EXPECT_TRUE(holdSameWork(loaded, project));
    EXPECT_EQ(loaded.inputs, project.inputs);
}

TEST_F(ProjectFile, AShortFileLoadsInTheEncodingsOfEditors) {
    const std::string text =
        "{\r\n\"format\": \"npu-workbench-project\",\r\n\"loss\": {\"reference\": \"./训练.log\"}}\r\n";
    for (const std::string& bytes : {text, "\xEF\xBB\xBF" + text, convertText(text, "UTF-8", "UTF-16").value_or("")}) {
        const std::string path = scratch.write("p.json", bytes);
        EXPECT_TRUE(isProjectFile(path));
        EXPECT_EQ(loadProject(path).loss, LossRequest{.reference = scratch.path("训练.log")});
    }
    const std::string gbk = scratch.write("gbk.npuwb", convertText(text, "UTF-8", "GBK").value());
    EXPECT_THAT(errorOf([&] { loadProject(gbk); }), HasSubstr("Save it as UTF-8"));
    EXPECT_TRUE(holdSameWork(loadProject(scratch.write("empty.npuwb", "{}")), {}));
    EXPECT_FALSE(isProjectFile(scratch.write("scores.json", R"({"format": "NCHW", "y": [1]})")));
    EXPECT_THAT(errorOf([&] { loadProject(scratch.path("scores.json")); }), HasSubstr("not a project file"));
}

TEST_F(ProjectFile, ADamagedFileNamesItselfAndTheKey) {
    const std::vector<std::pair<std::string, std::string>> cases = {
        {"", "empty"},
        {versionOne().substr(0, 900), "not valid JSON"},
        {"{\n<<<<<<< ours\n}", "line 2"},
        {"[1]", "not a project file"},
        {R"({"format": "other"})", "not a project file"},
        {R"({"version": "1"})", "\"version\" takes a whole number"},
        {R"({"version": 0})", "no version 0"},
        {R"({"predictions": {"tolerence": 1}})", "Change it to \"tolerance\""},
        {R"({"predictions": {"tolerance": -1}})", "\"predictions.tolerance\" takes a number of 0 or more, not -1"},
        {R"({"predictions": {"tolerance": 1e999}})", "too large"},
        {R"({"predictions": {"candidates": [{"mode": "fp16"}]}})", "\"predictions.candidates[0].path\" is missing"},
        {R"({"host": {"ssh": 5}})", "\"host.ssh\" takes text"},
        {R"({"host": {"ssh": "-x"}})", "not a host name"},
        {R"({"logs": "a.log"})", "\"logs\" takes a list"},
        {R"({"logs": [], "logs": []})", "twice"},
        {R"({"decisions": {"a": "maybe"}})", "one of accepted, rejected"},
        {R"({"options": {"values": {"no_such_option": 1}}})", "\"options\""},
        {R"({"accepted": {"speed": {"reason": "x"}}})", "The steps are: environment"},
        {R"({"accepted": {"loss": {"reason": " "}}})", "blank"},
    };
    for (const auto& [text, words] : cases) {
        EXPECT_THAT(errorOfText(text), AllOf(HasSubstr("bad.npuwb"), HasSubstr(words))) << text;
    }
}

TEST_F(ProjectFile, VersionTwoHoldsTheFilesThatAFusionRunNames) {
    const std::string text = readFile(NPUWB_TESTS_DIR "/core/project/versions/2.npuwb");
    const std::string path = scratch.write("2.npuwb", text);
    const Project project = loadProject(path);
    EXPECT_EQ(project.fusion.form.value().options.files,
              (FileChoices{.copied = {".env"}, .shared = {"data=host:/data"}, .omitted = {"logs"}}));
    saveProject(project, path);
    EXPECT_EQ(Json::parse(readFile(path)), Json::parse(text));
}

TEST_F(ProjectFile, ANewerVersionIsNeitherOpenedNorReplaced) {
    const std::string text = R"({"format": "npu-workbench-project", "version": 3, "later": true})";
    const std::string path = scratch.write("new.npuwb", text);
    EXPECT_THAT(errorOf([&] { loadProject(path); }), AllOf(HasSubstr("version 3"), HasSubstr("Upgrade")));
    EXPECT_THAT(errorOf([&] { saveProject({}, path); }), AllOf(HasSubstr("version 3"), HasSubstr("not replaced")));
    EXPECT_EQ(readFile(path), text);
}

TEST_F(ProjectFile, SavingKeepsTheModeAndAFailureKeepsTheFile) {
    const std::string path = scratch.write("p.npuwb", "{}");
    fs::permissions(path, static_cast<fs::perms>(0666));
    saveProject({}, path);
    EXPECT_EQ(fs::status(path).permissions(), static_cast<fs::perms>(0666));
    const std::string before = readFile(path);
    EXPECT_THAT(errorOf([&] { saveProject({.comparisons = {{.request = {.tolerance = -1}}}}, path); }),
                HasSubstr("not saved"));
    EXPECT_THAT(errorOf([&] { saveProject({.logs = {path}}, path); }), HasSubstr("one of the inputs"));
    EXPECT_THAT(errorOf([&] { saveProject({}, scratch.path("no/p.npuwb")); }), HasSubstr("cannot write"));
    if (::geteuid() != 0) {
        fs::permissions(path, fs::perms::owner_read);
        EXPECT_THAT(errorOf([&] { saveProject({.runs = {"/a"}}, path); }), HasSubstr("Make it writable"));
    }
    EXPECT_EQ(readFile(path), before);
    EXPECT_EQ(std::distance(fs::directory_iterator(scratch.path()), {}), 1);
}

TEST_F(ProjectFile, ADecisionSurvivesEditsAroundItAndAMove) {
    const std::string head = "import tensorflow as tf\n";
    const std::string kept = "def encoder(x):\n    y = tf.nn.dropout(x, 0.9)\n    return y\n";
    scratch.write("p/src/model.py", head + kept);
    Project project{.port = PortRequest{.input = scratch.path("p/src"), .target = Target::Tf1}};
    const PortResult first = analyseProject(*project.port);
    for (const Fix& fix : first.files.at(0).fixes) {
        if (!fix.followsOthers) {
            project.decisions.fixes[fix.id] = FixDecision::Rejected;
        }
    }
    ASSERT_EQ(project.decisions.size(), 1);
    saveProject(withRecordedInputs(project), scratch.path("p/p.npuwb"));

    // The same call is added above and below, in its function and in others.
    const auto other = [](const std::string& name, const std::string& call) {
        return "def " + name + "(x):\n    y = " + call + ".dropout(x, 0.9)\n    return y\n";
    };
    const auto edited = [&](const std::string& call) {
        return other("above", call) + "def encoder(x):\n    z = " + call +
               ".dropout(x, 0.9)\n    y = tf.nn.dropout(x, 0.9)\n    return y + z\n" + other("below", call);
    };
    scratch.write("p/src/model.py", "# Edited.\n" + head + edited("tf.nn"));
    move("p", "moved/q");

    const Project loaded = loadProject(scratch.path("moved/q/p.npuwb"));
    const PortResult second = analyseProject(loaded.port.value_or(PortRequest()));
    const PortedFile& file = second.files.at(0);
    EXPECT_THAT(portedText(file, appliedFixes(second, file, loaded.decisions)).text, HasSubstr(edited("npu_ops")));
}

}  // namespace
}  // namespace npuwb::test
