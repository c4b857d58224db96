#include "core/porting/output/apply.h"
#include "core/porting/port.h"
#include "tests/core/project/earned_report.h"
#include "tests/support/tune_run.h"

namespace npuwb::test {
namespace {

class KeptNames : public EarnedReport {
protected:
    void portKeeping(const Words& kept) {
        port("mixed_float16");
        project.port->kept = kept;
    }

    void writeTree() {
        const PortDestination place{scratch.path("o"), scratch.path("o")};
        project.portedTree = writePort(analyseProject(*project.port), project.decisions, place).tree;
    }

    RunRecord tune(const ModelRequest& subject, const Words& kept) {
        RunRecord run = addRun(planTune({.model = subject, .mode = "mixed_float16"}));
        writeTuneResult(run, kept);
        return run;
    }

    static ModelRequest recorded(const std::string& path) {
        return {.recorded = {.script = path, .record = Recording::Predict}};
    }

    /// One of the script's two models.
    RunRecord tunePick(int number, const Words& kept, const Words& arguments = {}) {
        ModelRequest subject = recorded(script);
        subject.recorded.pick = number;
        subject.recorded.arguments = arguments;
        RunRecord run = tune(subject, kept);
        const Json facts = {
            {"picked", true}, {"taken", {{"number", number}}}, {"others", Json::array({{{"number", 3 - number}}})}};
        put(run.outputOf("tune") + "/model.json", toText({{"recording", facts}}));
        return run;
    }

    void sweepKeeping(const std::string& original, const std::string& ported, const Words& kept, const char* values) {
        const RunRecord run = sweep({.script = "train.py",
                                     .original = original,
                                     .ported = ported,
                                     .result = "out.json",
                                     .modes = {"mixed_float16"},
                                     .check = false,
                                     .keep = kept},
                                    values);
        const std::string log = run.logOf("mixed_float16");
        put(log, "npu_keep_dtype: operators to keep in float32: 1\nnpu_keep_dtype: every operator is marked\n" +
                     readFile(log));
    }

    /// Empty if the port passes.
    std::string doubt() const {
        const StepState state = stateOf(WorkStep::Port);
        return state.verdict() == Verdict::Pass ? "" : state.nextStep.text();
    }
};

TEST_F(KeptNames, OfAFileCountOnlyForCodeThatLoadsAModel) {
    portKeeping({"m/a"});
    tune({.model = model}, {"m/a"});
    EXPECT_THAT(doubt(), AllOf(HasSubstr("builds its own model"), HasSubstr("tune --script")));
    put(script, code + "def unused():\n    tf.keras.models.load_model(p)\n");
    EXPECT_THAT(doubt(), HasSubstr("builds its own model"));
    loadModelInCode();
    EXPECT_EQ(doubt(), "");
    scratch.write("p/src/other.py", code + "    tf.keras.Sequential(layers).load_weights(p)\n");
    EXPECT_THAT(doubt(), HasSubstr("builds its own model"));
}

TEST_F(KeptNames, OfAFileCountOnlyIfTheCodeNamesThatFile) {
    portKeeping({"m/a"});
    tune({.model = model}, {"m/a"});
    scratch.write("p/src/copy.h5", "weights");
    const std::vector<std::pair<std::string, bool>> cases = {
        {"load_model('model.h5')", true},
        {"load_model('../model.h5')", true},
        {"load_model(filepath='" + model + "')", true},
        {"load_model('copy.h5')", true},
        {"load_model(os.path.join(folder, 'model.h5'))", true},
        {"load_model(folder + '/model.h5')", true},
        {"load_model(os.path.join('..', 'model.h5'))", true},
        {"load_model(os.path.join('old', 'model.h5'))", false},
        {"load_model(os.path.join(folder, 'old', 'model.h5'))", false},
        {"load_model(str(Path(folder) / 'old' / 'model.h5'))", false},
        {"load_model('old/' + 'model.h5')", false},
        {"load_model('model.h5' + ending)", false},
        {"load_model('other.h5')", false},
        {"load_model('old/model.h5')", false},
        {"load_model('/server/model.h5')", false},
        {"load_model('my_model.h5')", false},
        {"load_model(path)", false},
        {"load_model(path)  # model.h5", false},
        {"load_model(path).save('model.h5')", false},
        {"load_model(paths['model.h5'])", false},
        {"load_model('other.h5'); keep = 'model.h5'", false},
        {"load_model(choose()); earlier = 'model.h5'", false},
        {"load_model(choose()); open('model.h5', 'wb')", false},
        {"load_model(OTHER); keep = 'model.h5'", false},
        {"load_model('other.h5')\ndef unused():\n    tf.keras.models.load_model('model.h5')", false}};
    for (const auto& [call, counts] : cases) {
        put(script, "OTHER = 'other.h5'\n" + code + "    tf.keras.models." + call + "\n");
        EXPECT_EQ(contains(doubt(), "nothing shows that the ported code loads"), !counts) << call;
        EXPECT_EQ(passes(), counts) << call;
    }
    loadModelInCode();
    scratch.write("p/src/model.h5", "another");
    EXPECT_THAT(doubt(), HasSubstr("come from model.h5"));
}

TEST_F(KeptNames, OfAFileDoNotCountIfAComputedPathMayLeadToAnotherOfThatName) {
    put(script, code + "    tf.keras.models.load_model(os.path.join(sys.argv[1], 'net.h5'))\n");
    portKeeping({"m/a"});
    const std::string tuned = scratch.write("models/v1/net.h5", "weights");
    tune({.model = tuned}, {"m/a"});
    for (const char* other : {"p/src/old/net.h5", "models/v2/net.h5"}) {
        scratch.write(other, "another");
        EXPECT_THAT(doubt(), HasSubstr("nothing shows")) << other;
        scratch.write(other, "weights");
        EXPECT_EQ(doubt(), "") << other;
    }
    for (const std::string& given : {scratch.write("far/away/net.h5", "another"), tuned}) {
        ModelRequest subject = recorded(script);
        subject.recorded.arguments = {parentFolder(given)};
        tune(subject, {});
        EXPECT_EQ(contains(doubt(), "nothing shows"), given != tuned);
    }
}

TEST_F(KeptNames, OfAFileCountIfARunGaveItToTheProjectsScript) {
    put(script, code + "    tf.keras.models.load_model(sys.argv[1])\n");
    portKeeping({"m/a"});
    const auto runScript = [&](const std::string& path, const std::string& argument) {
        ModelRequest subject = recorded(path);
        subject.recorded.arguments = {argument};
        tune(subject, {});
    };
    runScript(script, "--model=" + scratch.write("p/other.h5", "another"));
    runScript(scratch.write("other/train.py", code), model);
    tune({.model = model}, {"m/a"});
    EXPECT_THAT(doubt(), HasSubstr("nothing shows"));
    runScript(script, "--model=" + model);
    EXPECT_TRUE(passes());
}

TEST_F(KeptNames, OfABuilderOrAnotherProjectDoNotCount) {
    loadModelInCode();
    portKeeping({"m/a"});
    tune({.builder = script + ":f"}, {"m/a"});
    EXPECT_THAT(doubt(), HasSubstr("from a builder"));
    const std::string other = scratch.write("other/train.py", code);
    tune(recorded(other), {"m/a"});
    EXPECT_THAT(doubt(), HasSubstr("not in the source folder"));
    sweepKeeping(parentFolder(other), "", {"m/a"}, right);
    EXPECT_THAT(stateOf(WorkStep::Port).assessment.gaps.back().what.text(), HasSubstr("did not run the ported code"));
}

TEST_F(KeptNames, OfTheProjectsScriptCountUntilItsCodeChanges) {
    portKeeping({"m/a"});
    tune(recorded(script), {"m/a"});
    writeTree();
    const std::string ported = project.portedTree + "/train.py";
    put(ported, readFile(ported) + "# A remark.\n");
    EXPECT_TRUE(passes());
    put(ported, readFile(ported) + "    f(tf.ones(2))\n");
    EXPECT_THAT(doubt(), HasSubstr("was edited in train.py"));
    put(script, code + "    f(tf.ones(2))\n");
    EXPECT_THAT(doubt(), HasSubstr("is stale"));
}

TEST_F(KeptNames, BesideAReplacedOperatorNeedASweepThatPasses) {
    put(script, "import tensorflow as tf\n" + ruleById("gelu-npu").example + "tf.Session().run(gelu(x))\n");
    portKeeping({"m/a"});
    tune(recorded(script), {"m/a"});
    EXPECT_EQ(doubt(), "");
    decideByName(analyseProject(*project.port), {"gelu-npu"}, {}, project.decisions);
    EXPECT_THAT(doubt(), HasSubstr("are replaced in train.py"));
    writeTree();
    sweepKeeping(parentFolder(script), project.portedTree, {}, allNan);
    EXPECT_THAT(doubt(), HasSubstr("does not pass"));
    sweepKeeping(parentFolder(script), project.portedTree, {}, right);
    EXPECT_TRUE(passes());
}

TEST_F(KeptNames, AreNotTestedByAResultWithUnknownOptions) {
    portKeeping({"m/a"});
    predict(right);
    EXPECT_THAT(doubt(), HasSubstr("not known which operators"));
}

TEST_F(KeptNames, ASweepOfATreeOnTheHostIsNoTestOfThePortedCode) {
    for (const Words& kept : {Words(), Words{"m/a"}}) {
        project = {};
        portKeeping(kept);
        sweepKeeping("host:src", "host:npu", kept, right);
        EXPECT_THAT(doubt(), AllOf(HasSubstr("host:npu"), HasSubstr("--ported")));
        sweepKeeping(parentFolder(script), "host:npu", kept, right);
        EXPECT_THAT(doubt(), HasSubstr("host:npu"));
    }
    writeTree();
    sweepKeeping("host:src", project.portedTree, {}, right);
    EXPECT_EQ(doubt(), "");
}

TEST_F(KeptNames, AreNotTheSettingOfCodeThatMayNotInstallThem) {
    portKeeping({"m/a"});
    tune(recorded(script), {"m/a"});
    writeTree();
    std::string ported = readFile(project.portedTree + "/train.py");
    put(project.portedTree + "/train.py", ported.insert(ported.find("npu_keep_dtype.install"), "if False:\n    "));
    EXPECT_EQ(stateOf(WorkStep::Port).verdict(), Verdict::Fail);
    EXPECT_EQ(assessed().crossChecks.ported.at(0).text().text(), "mixed_float16");
}

TEST_F(KeptNames, OfSeveralModelsCountTogetherAndEachModelNeedsARun) {
    portKeeping({"m/a"});
    tunePick(1, {"m/a"});
    EXPECT_THAT(stateOf(WorkStep::Runs).nextStep.text(), HasSubstr("models of train.py: number 2"));
    EXPECT_FALSE(passes());
    tunePick(2, {"m_1/b"});
    EXPECT_EQ(stateOf(WorkStep::Runs).verdict(), Verdict::Pass);
    EXPECT_THAT(doubt(), HasSubstr("ported code's settings: number 2"));
    portKeeping({"m/a", "m_1/b"});
    EXPECT_TRUE(passes());
    tunePick(2, {"m_1/c"});
    EXPECT_FALSE(passes());
}

TEST_F(KeptNames, AFailureIsClosedOnlyByTheSameModelOfTheSameScriptAndArguments) {
    writeTuneResult(tunePick(1, {}, {"x"}), {}, {{"tuned", {{"changed", {"y"}}}}});
    tunePick(2, {}, {"x"});
    tunePick(1, {}, {"y"});
    tunePick(2, {}, {"y"});
    const std::string own = std::exchange(script, scratch.write("p/src/sub/train.py", code));
    tunePick(1, {}, {"x"});
    tunePick(2, {}, {"x"});
    EXPECT_EQ(stateOf(WorkStep::Runs).verdict(), Verdict::Fail);
    script = own;
    tunePick(1, {}, {"x"});
    EXPECT_EQ(stateOf(WorkStep::Runs).verdict(), Verdict::Pass);
}

}  // namespace
}  // namespace npuwb::test
