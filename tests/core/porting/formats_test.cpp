// Notebooks, scripts without an ending, and files that only CUDA can use.

#include "core/porting/lint/lint.h"
#include "core/porting/output/apply.h"
#include "core/porting/output/vendor_reports.h"
#include "tests/core/porting/porting.h"

namespace npuwb::test {
namespace {

std::string notebookOf(const std::vector<std::string>& codeCells, const std::string& output = "") {
    Json cells = Json::array({{{"cell_type", "markdown"}, {"source", {"# 训练"}}}});
    for (const std::string& code : codeCells) {
        cells.push_back({{"cell_type", "code"}, {"source", code}, {"outputs", {output}}});
    }
    return Json{{"cells", cells}, {"nbformat", 4}}.dump(1) + "\n";
}

std::vector<std::string> placesOf(const PortResult& result, std::string_view rule) {
    std::vector<std::string> places;
    for (const PortEntry& entry : listEntries(result, {})) {
        if (entry.rule->id == rule) {
            places.push_back(placeOf(*entry.finding) + " " + std::string(levelId(entry.finding->level)));
        }
    }
    return places;
}

TEST(NotebookPort, PutsEachNewLineIntoTheCellOfItsCode) {
    const PortRequest request{.target = Target::Tf1};
    const std::string ported = port(notebookOf({"%%bash\necho # a", "%%time\n# Set-up\nimport tensorflow as tf",
                                                "%time sess = tf.Session()", "%%writefile a.txt\ntf.Session()"}),
                                    request, "a.ipynb");
    EXPECT_EQ(ported,
              notebookOf({"%%bash\necho # a",
                          "%%time\nfrom npu_bridge.npu_init import npu_config_proto\n# Set-up\n"
                          "import tensorflow as tf",
                          "%time sess = tf.Session(config=npu_config_proto())", "%%writefile a.txt\ntf.Session()"}));
    EXPECT_EQ(port(ported, request, "a.ipynb"), ported);
}

TEST(NotebookPort, KeepsStartUpLinesOutOfTheCellAbove) {
    const std::string ported =
        port(notebookOf({"a = 1\n# The end", "import tensorflow as tf\n# The end", "model = tf.keras.Sequential()"}),
             {.target = Target::Tf1, .entryScripts = {"a.ipynb"}}, "a.ipynb");
    const Json cells = Json::parse(ported).at("cells");
    EXPECT_EQ(cells[1]["source"], "a = 1\n# The end");
    EXPECT_THAT(cells[2]["source"].get<std::string>(), testing::EndsWith("import tensorflow as tf\n# The end"));
    EXPECT_THAT(cells[3]["source"].get<std::string>(), HasSubstr("set_keras_session_npu_config()"));
}

TEST(NotebookPort, GoesOnAfterACellWithASyntaxErrorAndNamesCells) {
    const std::string notebook = notebookOf({"import tensorflow as tf\nf(", "a = 1\ntf.Session()\ntf.is_nan(a)"});
    const PortResult result = analyseText({.target = Target::Tf1}, "a.ipynb", notebook);
    EXPECT_THAT(placesOf(result, "syntax-error"), testing::ElementsAre("a.ipynb:cell 2:2 error"));
    EXPECT_THAT(placesOf(result, "session-config"), testing::ElementsAre("a.ipynb:cell 3:2 info"));
    EXPECT_THAT(toJson(result, {}).dump(), HasSubstr(R"("cell":3,"cell_line":2)"));
    EXPECT_THAT(vendorReports(result, {}).at("failed_report.txt"), HasSubstr("a.ipynb:cell 3:3, "));
}

TEST(NotebookPort, WritesNothingIntoANotebookWithoutPython) {
    for (const std::string& notebook : {notebookOf({}), notebookOf({"", "%%bash\nls"})}) {
        EXPECT_EQ(port(notebook, {.target = Target::Tf2, .entryScripts = {"a.ipynb"}}, "a.ipynb"), notebook);
    }
}

TEST(NotebookPort, TakesItsTargetFromColabsMagic) {
    const std::string notebook = notebookOf({"%tensorflow_version 1.x\nimport tensorflow as tf\ntf.keras.Model()"});
    EXPECT_EQ(analyseText({}, "a.ipynb", notebook).target, Target::Tf1);
}

TEST(NotebookPort, PatchesTheRealFileWhateverItsOutputsAndSkipsCheckpoints) {
    const Scratch scratch;
    const std::vector<std::string> cells = {"import tensorflow as tf", "tf.Session()"};
    const std::string notebook = notebookOf(cells, std::string(6 << 20, 'A'));
    const std::string path = scratch.write("project/a.ipynb", notebook);
    scratch.write("project/.ipynb_checkpoints/a-checkpoint.ipynb", notebookOf(cells));
    const PortResult result = analyseProject({.input = scratch.path("project"), .target = Target::Tf1});
    ASSERT_EQ(result.files.size(), 1);
    run("git", {"-C", scratch.path("project"), "apply", scratch.write("npu.patch", portPatch(result, {}))});
    EXPECT_TRUE(readFile(path) != notebook && readFile(path) == portedBytes(result, "a.ipynb", notebook));
}

TEST(NotebookLint, NamesTheCellAndWritesItsFix) {
    const Scratch scratch;
    const auto withOption = [](const std::string& name) {
        return notebookOf({"!ls\nimport npu_device as npu", "npu.global_options()." + name + " = 'allow_fp32_to_fp16'",
                           "npu.open().as_default()"});
    };
    const std::string path = scratch.write("a.ipynb", withOption("precision_mod"));
    const LintResult found = lintPaths({.paths = {path}, .lowestLevel = Level::Error});
    ASSERT_EQ(found.entries.size(), 1);
    EXPECT_THAT(lintLine(found.entries.front().finding), HasSubstr("a.ipynb:cell 3:1:"));
    lintPaths({.paths = {scratch.path()}, .writesFixes = true});
    EXPECT_EQ(readFile(path), withOption("precision_mode"));
}

TEST(ShebangScripts, ArePortedWithoutAnEnding) {
    const Scratch scratch;
    const std::string code = "\nimport tensorflow as tf\ntf.Session()\n";
    scratch.write("bin/train", "#!/usr/bin/env -S python3 -u" + code);
    scratch.write("bin/train-1.5", "#! /opt/bin/python3.7\r" + code);
    scratch.write("bin/shell", "#!/bin/sh # python" + code);
    scratch.write("notes.txt", "#!/usr/bin/python" + code);
    const PortResult result =
        analyseProject({.input = scratch.path(), .target = Target::Tf1, .entryScripts = {"bin/train"}});
    EXPECT_THAT(placesOf(result, "session-config"), testing::ElementsAre("bin/train:3 info", "bin/train-1.5:3 info"));
    EXPECT_THAT(entryScriptsOf(result), testing::ElementsAre("bin/train"));
    EXPECT_EQ(lintPaths({.paths = {scratch.path("bin/train")}}).filesChecked, 1);
}

TEST(CudaFiles, AreReportedByWhatTheyHold) {
    const Scratch scratch;
    const std::string model = R"({"class_name": "Bidirectional", "config": {"layer": {"class_name": "CuDNNGRU"}}})";
    scratch.write("main.py", "import tensorflow as tf\n");
    scratch.write("op.cu.cc", "#include \"tensorflow/core/framework/op.h\"\n");
    scratch.write("nms.cu", "__global__ void k() {}\n");
    scratch.write("model.json", model);
    scratch.write("notes.json", R"({"about": "CuDNNGRU"})");
    scratch.write("saved/keras_metadata.pb", "\n\x01" + model);
    scratch.write("pointer.h5", "version https://git-lfs.github.com/spec/v1\n");
    scratch.write("cut.h5", "\x89HDF\r\n\x1a\n");
    const PortResult result = analyseProject({.input = scratch.path()});
    EXPECT_THAT(placesOf(result, "cuda-source"), testing::ElementsAre("nms.cu warning", "op.cu.cc error"));
    EXPECT_THAT(placesOf(result, "cudnn-model-file"), testing::ElementsAre("model.json warning"));
    EXPECT_THAT(placesOf(result, "cudnn-savedmodel"), testing::ElementsAre("saved/keras_metadata.pb error"));
    EXPECT_THAT(placesOf(result, "model-not-read"), testing::ElementsAre("cut.h5 warning"));

    scratch.write("main.py",
                  "from tensorflow.keras import models\nmodels.model_from_json(text)\nmodels.load_model('other.h5')\n");
    EXPECT_THAT(placesOf(analyseProject({.input = scratch.path()}), "cudnn-model-load"),
                testing::ElementsAre(testing::StartsWith("main.py:2 ")));
}

}  // namespace
}  // namespace npuwb::test
