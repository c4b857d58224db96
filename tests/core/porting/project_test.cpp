#include <sys/stat.h>

#include <filesystem>

#include "core/io/workbook_reader.h"
#include "core/porting/output/apply.h"
#include "core/report/table_export.h"
#include "tests/core/porting/porting.h"

namespace npuwb::test {
namespace {

namespace fs = std::filesystem;

class Project : public testing::Test {
protected:
    Project() {
        add("model.py",
            "import tensorflow as tf\r\n\r\ndef run():\r\n    return tf.Session().run(tf.is_nan(tf.abs(1.0)))");
        fs::permissions(add("train.py", "import model\n\nif __name__ == '__main__':\n    model.run()\n"),
                        fs::perms(0750));
        add("tools/count lines.py", "if __name__ == '__main__':\n    print(1)\n");
    }

    std::string add(const std::string& name, const std::string& content) const {
        return scratch.write("in/" + name, content);
    }
    WrittenPort write() const { return writePort(analyseProject(request), {}, destination); }

    std::string workbook(const std::vector<std::pair<const char*, const char*>>& statuses) const {
        Table table{
            {{Message::verbatim("工具迁移API支持度")}, {Message::verbatim("说明")}, {Message::verbatim("API名")}}};
        for (const auto& [name, status] : statuses) {
            table.rows.push_back({Cell::verbatim(status), Cell::verbatim("note"), Cell::verbatim(name)});
        }
        return scratch.write("list.xlsx", toWorkbook(table, "list.xlsx"));
    }

    Scratch scratch;
    PortRequest request{.input = scratch.path("in")};
    PortDestination destination{scratch.path("out/deep"), scratch.path("reports")};
};

TEST_F(Project, IsWrittenUnderTheVendorsNamesWithItsFileModes) {
    const WrittenPort written = write();
    EXPECT_THAT(written.tree, testing::MatchesRegex(".*/out/deep/in_npu_[0-9]{14}"));
    EXPECT_THAT(written.reports, testing::MatchesRegex(".*/reports/report_npu_[0-9]{14}"));
    EXPECT_THAT(readFile(written.tree + "/train.py"),
                testing::StartsWith("import npu_bridge.npu_init\nimport model\n"));
    EXPECT_EQ(fs::status(written.tree + "/train.py").permissions(), fs::perms(0750));
    EXPECT_EQ(readFile(written.tree + "/tools/count lines.py"), readFile(request.input + "/tools/count lines.py"));
    EXPECT_THAT(readFile(written.reports + "/success_report.txt"),
                HasSubstr("model.py:4 Pass the config through npu_config_proto"));
    EXPECT_EQ(readFile(written.reports + "/failed_report.txt"), "model.py:4, NPU Unsupport API: tf.is_nan\n");
    EXPECT_THAT(readFile(written.reports + "/need_migration_doc.txt"),
                AllOf(HasSubstr("built-in list"), HasSubstr("[finite-check]"), HasSubstr("[baseline-first]")));
    EXPECT_THAT(readFile(written.reports + "/api_brief_report.txt"),
                testing::StartsWith("1.In brief: Total API: 3, in which Support: 0, API support after migration: 1,"));
    EXPECT_THAT(readFirstSheet(openFile(written.reports + "/api_analysis_report.xlsx")).at(1),
                ElementsAre("1", "model.py", "4", "tf", "tf.Session", "工具迁移后API功能支持"));
    EXPECT_NE(write().tree, written.tree);
}

TEST_F(Project, LeavesTheOpeningToAModuleThatDoesIt) {
    request.target = Target::Tf2;
    request.options = {{"deterministic", 1L}};
    add("train.py", "import tensorflow as tf\nimport model\nif __name__ == '__main__':\n    model.run()\n");
    add("model.py", "import npu_device\nnpu_device.open().as_default()\n");
    const std::string tree = write().tree;
    EXPECT_THAT(readFile(tree + "/train.py"), Not(HasSubstr("npu")));
    EXPECT_THAT(readFile(tree + "/model.py"), HasSubstr("deterministic = 1\nnpu_device.open()"));
}

TEST_F(Project, BroadcastsInASessionWhoseStepIsMadeInAnotherFile) {
    request.target = Target::Tf1;
    request.distributed = Distributed::TfStrategy;
    add("model.py",
        "import tensorflow as tf\ndef build():\n"
        "    return tf.train.AdamOptimizer().minimize(loss), tf.global_variables_initializer()\n");
    add("train.py",
        "import tensorflow as tf\nimport model\nstep, init = model.build()\n"
        "with tf.Session() as sess:\n    sess.run(init)\n    sess.run([step])\n");
    EXPECT_THAT(readFile(write().tree + "/train.py"), HasSubstr("sess.run(npu_broadcast_variables(0))"));
}

TEST_F(Project, AveragesOutsideLossScalingThatIsInAnotherFile) {
    request.target = Target::Tf2;
    request.distributed = Distributed::TfStrategy;
    add("model.py", "import tensorflow as tf\ndef make():\n    return tf.keras.optimizers.Adam()\n");
    add("train.py",
        "import tensorflow as tf\nimport model\n"
        "tf.keras.Sequential().compile(tf.keras.mixed_precision.LossScaleOptimizer(model.make()))\n");
    const std::string tree = write().tree;
    EXPECT_THAT(readFile(tree + "/model.py"), Not(HasSubstr("wrapper")));
    EXPECT_THAT(readFile(tree + "/train.py"), HasSubstr("wrapper(npu.train.optimizer.NpuLossScaleOptimizer("));
}

TEST_F(Project, FollowsKerasThroughImports) {
    request.target = Target::Tf1;
    add("model.py", "import tensorflow as tf\ndef run():\n    tf.keras.Sequential().fit(1)\n");
    EXPECT_THAT(readFile(write().tree + "/train.py"), HasSubstr("set_keras_session_npu_config()"));
}

TEST_F(Project, LeavesAnotherFrameworksScriptsAlone) {
    const std::string script = "import torch\nimport model\n\nif __name__ == '__main__':\n    torch.ones(1)\n";
    add("other.py", script);
    EXPECT_EQ(readFile(write().tree + "/other.py"), script);
}

TEST_F(Project, SaysWhatTheRequestAskedForAndDidNotGet) {
    add("model.py", "import horovod.tensorflow as hvd\ndef run(inner):\n    return hvd.DistributedOptimizer(inner)\n");
    add("launch_npu.sh", "echo mine\n");
    request.mode = "mixed_float16";
    request.target = Target::Tf1;
    EXPECT_THAT(rulesIn(analyseProject(request)), testing::Contains("precision-mode-manual"));
    request.distributed = Distributed::Horovod;
    EXPECT_THAT(rulesIn(analyseProject(request)), testing::Not(testing::Contains("precision-mode-manual")));
    EXPECT_THAT(rulesIn(analyseProject(request)), testing::Not(testing::Contains("distribution-incomplete")));
    request.safeOnly = true;
    EXPECT_THAT(rulesIn(analyseProject(request)), testing::Contains("distribution-incomplete"));
    EXPECT_THAT(readFile(write().reports + "/need_migration_doc.txt"), HasSubstr("already has launch_npu.sh"));
}

TEST_F(Project, GetsThroughLinksEnvironmentsDataAndBadFiles) {
    add(".git/hook.py", "import tensorflow as tf\ntf.Session()\n");
    add("env/pyvenv.cfg", "");
    add("broken.py", "x = (\n");
    add("binary.py", std::string("ok = 1\n\xFF\0", 9));
    add("generated.py", std::string(11 << 20, '#'));
    fs::resize_file(add("data/train.tfrecord", ""), std::uint64_t{50} << 30);
    fs::create_symlink("..", request.input + "/data/loop");
    fs::create_symlink("../../elsewhere", request.input + "/data/shared");
    ASSERT_EQ(mkfifo((request.input + "/pipe.py").c_str(), 0600), 0);
    const PortResult result = analyseProject(request);
    std::vector<std::string> problems;
    for (const PortEntry& entry : listEntries(result, {})) {
        problems.push_back(entry.rule->id + " " + placeOf(*entry.finding));
    }
    EXPECT_THAT(problems, testing::IsSupersetOf({"not-copied .git", "not-copied env", "not-copied pipe.py",
                                                 "syntax-error broken.py:1", "syntax-error binary.py:1",
                                                 "file-not-ported generated.py:1"}));
    EXPECT_THAT(errorOf([&] { writePort(result, {}, destination); }),
                AllOf(HasSubstr("data (50"), HasSubstr("--share")));
    destination.files.shared = {"data/train.tfrecord"};
    const std::string tree = writePort(result, {}, destination).tree;
    EXPECT_FALSE(pathExists(tree + "/.git") || pathExists(tree + "/env"));
    EXPECT_EQ(fs::read_symlink(tree + "/data/loop"), "..");
    EXPECT_EQ(fs::read_symlink(tree + "/data/shared"), fs::canonical(scratch.path()) / "elsewhere");
    EXPECT_TRUE(fs::is_symlink(tree + "/data/train.tfrecord"));
    for (const char* name : {"/broken.py", "/binary.py", "/generated.py"}) {
        EXPECT_TRUE(readFile(tree + name) == readFile(request.input + name)) << name;
    }
}

TEST_F(Project, IsRefusedByNameIfAFileChangedSinceTheAnalysis) {
    const PortResult result = analyseProject(request);
    add("model.py", "x = 1\n");
    EXPECT_THAT(errorOf([&] { writePort(result, {}, destination); }), HasSubstr("model.py changed after the analysis"));
    EXPECT_FALSE(pathExists(scratch.path("out")));
}

TEST_F(Project, LeavesNothingBehindAfterCancelOrFailure) {
    add("data.csv", "1\n");
    const PortResult result = analyseProject(request);
    std::stop_source stop;
    EXPECT_THROW(writePort(result, {}, destination,
                           {stop.get_token(), [&](const Message&, double done) { done > 0 && stop.request_stop(); }}),
                 Cancelled);
    fs::remove(request.input + "/data.csv");
    EXPECT_THAT(errorOf([&] { writePort(result, {}, destination); }), HasSubstr("data.csv"));
    EXPECT_THAT(listFolder(scratch.path()), ElementsAre(request.input));
}

TEST_F(Project, IsNeverWrittenIntoItself) {
    fs::create_symlink(request.input, scratch.path("alias"));
    destination.output = scratch.path("alias/out");
    EXPECT_THAT(errorOf([&] { write(); }), HasSubstr("inside the source folder"));
}

TEST_F(Project, GivesAPatchThatGitTurnsIntoTheSameBytes) {
    add("requirements.txt", "tensorflow-gpu==1.14");
    request.distributed = Distributed::Horovod;
    const std::string tree = write().tree;
    scratch.write("npu.patch", portPatch(analyseProject(request), {}));
    ASSERT_EQ(run("git", {"-C", request.input, "apply", "--whitespace=nowarn", scratch.path("npu.patch")}).errors, "");
    EXPECT_EQ(run("diff", {"-r", request.input, tree}).output, "");
}

TEST_F(Project, ComesWithAScriptThatStartsEachRank) {
    request.distributed = Distributed::Horovod;
    const std::string tree = write().tree;
    const std::string python = scratch.write(
        "python",
        "#!/bin/sh\necho \"$RANK_ID/$RANK_SIZE on $ASCEND_DEVICE_ID: $*\"\n[ \"$RANK_ID\" != \"$FAILING\" ]\n");
    fs::permissions(python, fs::perms::owner_all);
    std::map<std::string, std::string> environment = {
        {"PYTHON", python}, {"RANK_TABLE_FILE", python}, {"RANK_SIZE", "4"}, {"NPUS_HERE", "2"}, {"FIRST_RANK", "2"}};
    EXPECT_EQ(run(tree + "/launch_npu.sh", {"--epochs", "3"}, environment).status, 0);
    EXPECT_EQ(readFile(tree + "/rank_3.log"), "3/4 on 1: ./train.py --epochs 3\n");
    environment["FAILING"] = "2";
    EXPECT_EQ(run(tree + "/launch_npu.sh", {}, environment).status, 1);
}

TEST_F(Project, TakesApiSupportFromAWorkbookByItsHeadings) {
    add("more.py", "import tensorflow as tf\ntf.data.Dataset.range(1)\ntf.compat.v1.old()\ntf.brand_new()\n");
    request.workbook = workbook({{"tf.Session", "工具迁移后训练功能打通"},
                                 {"tf.abs", "不支持（无迁移方案，建议用户不使用）"},
                                 {"tf.is_nan", "支持（无需迁移）"},
                                 {"tf.data.Dataset", "支持（无需迁移）"},
                                 {"tf.old", "废弃类"}});
    const PortResult result = analyseProject(request);
    std::vector<std::string> said;
    for (const PortEntry& entry : listEntries(result, {})) {
        if (entry.rule->id.starts_with("api-")) {
            said.push_back(entry.finding->message.text());
        }
    }
    EXPECT_THAT(said, ElementsAre("The status of tf.abs in the vendor's list of 2022 is: unsupported. note",
                                  HasSubstr("tf.old in the vendor's list of 2022 is: deprecated"),
                                  HasSubstr("does not have tf.brand_new")));
    request.workbook = request.input + "/train.py";
    EXPECT_THAT(errorOf([&] { analyseProject(request); }), HasSubstr("not an xlsx workbook"));
}

TEST_F(Project, AttributesAStatusToTheBuiltInListWithoutAWorkbook) {
    add("more.py", "import tensorflow as tf\ntf.contrib.tpu.TPUConfig()\n");
    EXPECT_THAT(readFile(write().reports + "/need_migration_doc.txt"),
                AllOf(HasSubstr("tf.contrib.tpu.TPUConfig or its API family in the built-in list"),
                      testing::Not(HasSubstr("list of 2022 is:"))));
}

TEST_F(Project, FindsTheWorkbookOfAnInstalledAdapter) {
    scratch.write("site/npu_bridge/convert_tf2npu/tf1.15_api_support_list.xlsx",
                  readFile(workbook({{"tf.Session", "支持（无需迁移）"}})));
    const CommandResult done =
        run("npuwb", {"port", "-i", request.input, "--dry-run", "--json"}, {{"PYTHONPATH", scratch.path("site")}});
    EXPECT_THAT(done.output, HasSubstr(R"("api_source": "workbook")"));
}

}  // namespace
}  // namespace npuwb::test
