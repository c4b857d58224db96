#include "core/porting/kept_operators.h"

#include "core/porting/output/apply.h"
#include "core/porting/output/ported_tree.h"
#include "core/source/tree_diff.h"
#include "tests/core/porting/porting.h"

namespace npuwb::test {
namespace {

class KeptOperators : public testing::Test {
protected:
    static PortResult tuned(const std::string& folder, const Words& kept) {
        return analyseProject(withTunedSettings({.input = folder}, "mixed_float16", kept));
    }

    std::string write(const PortResult& result) const {
        return writePort(result, {}, {scratch.path("out"), scratch.path("out")}).tree;
    }

    static Words errorsOf(const PortResult& result, const std::string& tree, const Decisions& decisions = {}) {
        const auto written = tree.empty() ? nullptr : analysePortedTree(result, tree);
        Words errors;
        for (const PortEntry& entry : listEntries(result, decisions, written.get())) {
            if (entry.isError()) {
                errors.push_back(entry.rule->id);
            }
        }
        return errors;
    }

    Scratch scratch;
    std::string code = "import tensorflow as tf\n\nif __name__ == '__main__':\n    tf.keras.Sequential().predict(x)\n";
    std::string project = parentFolder(scratch.write("in/main.py", code));
};

TEST_F(KeptOperators, ReachTheTreeAndThePatchAndPortingAgainChangesNothing) {
    scratch.write("in/tools/eval.py", code);
    const Words names = {"m/a \"b\"/Square", "m/精度/Sqrt"};
    const PortResult result = tuned(project, names);
    const std::string tree = write(result);
    EXPECT_EQ(namesInKeepList(readFile(tree + "/npu_keep_dtype.json")), names);
    EXPECT_TRUE(isKeepModule(tree + "/npu_keep_dtype.py"));
    EXPECT_THAT(readFile(tree + "/tools/eval.py"), HasSubstr("parents[1]))\nimport npu_keep_dtype\n"));
    EXPECT_THAT(errorsOf(result, tree), IsEmpty());
    EXPECT_EQ(portPatch(tuned(tree, names), {}), "");
    EXPECT_THAT(rulesIn(analyseProject({.input = tree, .lintOnly = true})), IsEmpty());

    const std::string patch = scratch.write("npu.patch", portPatch(result, {}));
    EXPECT_EQ(run("git", {"-C", project, "apply", patch}).status, 0);
    EXPECT_THAT(diffTrees(project, tree, {}).files, IsEmpty());
}

TEST_F(KeptOperators, OfAnEarlierPortAreReplacedOnlyByAnotherSearch) {
    const std::string tree = write(tuned(project, {"a"}));
    for (const Words& names : {Words{"b", "c"}, Words{}}) {
        const std::string again = write(tuned(tree, names));
        EXPECT_EQ(namesInKeepList(readFile(again + "/npu_keep_dtype.json")), names);
        EXPECT_EQ(diffTrees(tree, again, {}).files.size(), 1);
    }
    EXPECT_EQ(portPatch(analyseProject({.input = tree}), {}), "");
}

TEST_F(KeptOperators, AreAddedToATreeThatWasPortedWithoutThem) {
    const std::string tree = write(tuned(write(tuned(project, {})), {"a"}));
    const std::string text = readFile(tree + "/main.py");
    EXPECT_LT(text.find("npu_keep_dtype.install()"), text.find("import tensorflow as tf"));
}

TEST_F(KeptOperators, NeverReplaceAUsersFileOfTheSameName) {
    for (const std::string name : {"npu_keep_dtype.py", "npu_keep_dtype.json", "npu_keep_dtype/__init__.py"}) {
        const std::string folder = parentFolder(scratch.write(std::to_string(name.size()) + "/main.py", code));
        scratch.write(fileName(folder) + "/" + name, "[1]\n");
        const PortResult result = tuned(folder, {"a"});
        EXPECT_THAT(errorsOf(result, ""), ElementsAre("keep-dtype-manual"));
        EXPECT_THAT(portPatch(result, {}), Not(HasSubstr("npu_keep_dtype")));
    }
}

TEST_F(KeptOperators, AreMissedWhenRejectedOrTakenOutOfTheTree) {
    const PortResult result = tuned(project, {"a"});
    Decisions decisions;
    decideByName(result, {}, {"keep-dtype"}, decisions);
    EXPECT_THAT(errorsOf(result, "", decisions), Contains("keep-dtype"));
    const std::string tree = write(result);
    writeFile(tree + "/main.py", readFile(write(tuned(project, {})) + "/main.py"));
    EXPECT_THAT(errorsOf(result, tree), ElementsAre("keep-dtype"));
}

TEST_F(KeptOperators, NeedAnInstallThatSurelyRunsBeforeTheFirstGraph) {
    const auto counts = [](const std::string& body) {
        const PortResult result = analyseText({.kept = {"a"}}, "main.py",
                                              "import npu_keep_dtype as k\nimport tensorflow as tf\n" + body +
                                                  "\nif __name__ == '__main__':\n    tf.keras.Sequential().fit(x)\n");
        return std::ranges::none_of(std::ranges::find(result.files, "main.py", &PortedFile::path)->fixes,
                                    [](const Fix& fix) { return fix.rule->id == "keep-dtype"; });
    };
    for (const std::string body : {"k.install()", "if __name__ == '__main__':\n    k.install()",
                                   "def start():\n    k.install()\nstart()", "def f():\n    tf.exp(x)\nk.install()"}) {
        EXPECT_TRUE(counts(body)) << body;
    }
    for (const std::string body :
         {"if False:\n    k.install()", "if on:\n    k.install()\n    import json", "on and k.install()",
          "for a in b:\n    k.install()", "try:\n    pass\nexcept OSError:\n    k.install()", "f = lambda: k.install()",
          "def start():\n    k.install()", "def start():\n    k.install()\nif on:\n    start()",
          "y = tf.exp(x)\nk.install()", "def f():\n    tf.keras.Sequential().predict(x)\nf()\nk.install()",
          "def start():\n    k.install()\ny = tf.exp(x)\nstart()"}) {
        EXPECT_FALSE(counts(body)) << body;
    }
}

TEST_F(KeptOperators, AreInstalledOnceWhereverTensorFlowIsImported) {
    for (const std::string text :
         {"def a():\n    import tensorflow as tf\n    tf.Session().run(x)\ndef b():\n    import tensorflow as tf\n"
          "    tf.Session().run(y)\nif __name__ == '__main__':\n    a() if on else b()\n",
          "import os\nif on:\n    os.environ['A'] = '1'\n    import tensorflow as tf\n    tf.Session().run(x)\n"}) {
        scratch.write("in/main.py", text);
        const std::string tree = write(tuned(project, {"a"}));
        EXPECT_THAT(readFile(tree + "/main.py"), HasSubstr("install()"));
        EXPECT_EQ(portPatch(tuned(tree, {"a"}), {}), "");
    }
}

TEST_F(KeptOperators, AreNotRenumberedByAFixThatOnlyGainsSpeed) {
    scratch.write("in/main.py", "import tensorflow as tf\n" + ruleById("gelu-npu").example +
                                    "y = tf.layers.dropout(tf.nn.dropout(gelu(x), 0.5))\ntf.Session().run(y)\n");
    const auto replaces = AnyOf(HasSubstr("npu_unary_ops"), HasSubstr("npu_ops"), HasSubstr("npu_convert_dropout"));
    EXPECT_THAT(portPatch(tuned(project, {}), {}), replaces);
    const std::string tree = write(tuned(project, {"a"}));
    EXPECT_THAT(readFile(tree + "/main.py"), Not(replaces));
    EXPECT_EQ(portPatch(analyseProject({.input = tree}), {}), "");
    EXPECT_THAT(rulesIn(tuned(project, {"a"})), Not(Contains("keep-dtype-names")));
    EXPECT_THAT(rulesIn(tuned(write(tuned(project, {})), {"a"})), Contains("keep-dtype-names"));
}

TEST_F(KeptOperators, ReachANotebookInASubfolder) {
    const Json cell = {
        {"cell_type", "code"}, {"metadata", Json::object()}, {"outputs", Json::array()}, {"source", {code}}};
    scratch.write("in/a/b/run.ipynb",
                  toText({{"cells", Json::array({cell})}, {"metadata", Json::object()}, {"nbformat", 4}}));
    const std::string tree = write(tuned(project, {"a"}));
    EXPECT_THAT(readFile(tree + "/a/b/run.ipynb"),
                AllOf(HasSubstr("cwd().parents[1]"), HasSubstr("npu_keep_dtype.install()")));
    EXPECT_EQ(portPatch(tuned(tree, {"a"}), {}), "");
}

}  // namespace
}  // namespace npuwb::test
