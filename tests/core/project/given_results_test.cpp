#include "core/project/given_results.h"

#include "tests/core/project/earned_report.h"

namespace npuwb::test {
namespace {

class GivenResults : public EarnedReport {
protected:
    void SetUp() override {
        for (const std::string folder : {"p/src/", "p/npu/"}) {
            scratch.write(folder + "train.py", code);
            for (const char* name : {"config.yaml", "net.json", "metrics.json", "logs/hparams.yaml", "y.json"}) {
                scratch.write(folder + name, right);
            }
        }
        port(std::nullopt);
        project.portedTree = scratch.path("p/npu");
        predict(right, std::nullopt);
    }

    /// Each file is dated after the one before.
    void write(const std::string& name, const std::string& content) {
        clock += std::chrono::minutes(1);
        std::filesystem::last_write_time(scratch.write("p/" + name, content), clock);
    }

    void compare(const std::string& reference, const std::string& candidate) {
        project.comparisons = {{.request = {.reference = scratch.path("p/" + reference),
                                            .candidates = {{scratch.path("p/" + candidate)}}}}};
    }

    void saveAsTheWindowDoes() {
        saveProject(withRenewedInputs(project, {}, project.inputs, {}), file);
        project = loadProject(file);
    }

    bool isStale() const {
        const StepState state = stateOf(WorkStep::Predictions);
        const bool saysSo = contains(state.summary.text(), "stale");
        EXPECT_EQ(state.verdict(), saysSo ? Verdict::Suspect : Verdict::Pass) << state.nextStep.text();
        return saysSo;
    }

    std::filesystem::file_time_type clock = std::filesystem::file_time_type::clock::now();
    std::string edited = code + "rate = 2\n";
    std::string remade = "[1.5, 2.5, 3.50001]";
};

TEST_F(GivenResults, StayStaleUntilTheirContentChangesOrTheCodeIsTaken) {
    saveAndLoad();
    write("src/train.py", edited);
    EXPECT_TRUE(isStale());
    write("npu.json", right);
    write("renamed.json", right);
    compare("cpu.json", "renamed.json");
    EXPECT_TRUE(isStale());
    saveAsTheWindowDoes();
    EXPECT_TRUE(isStale());
    write("renamed.json", remade);
    EXPECT_FALSE(isStale());
    saveAsTheWindowDoes();
    EXPECT_FALSE(isStale());
    write("npu/train.py", edited);
    saveAndLoad();
    EXPECT_TRUE(isStale());
    project = withRecordedInputs(project);
    EXPECT_FALSE(isStale());
}

TEST_F(GivenResults, InAFolderOrByAPatternAreAsOldAsTheirOldestFile) {
    double value = 1.5;
    const auto make = [&](const std::string& name) { write(name, npyBytes({3}, {value += 1e-6, 2.5, 3.5})); };
    for (const std::string ending : {"", "/*.npy"}) {
        for (const char* name : {"a/0.npy", "a/1.npy", "b/0.npy", "b/1.npy"}) {
            make(name);
        }
        compare("a" + ending, "b" + ending);
        project = withRecordedInputs(project);
        write("npu/train.py", edited + "#" + ending);
        EXPECT_TRUE(isStale()) << ending;
        make("b/0.npy");
        EXPECT_TRUE(isStale()) << ending;
        make("b/1.npy");
        EXPECT_FALSE(isStale()) << ending;
    }
}

TEST_F(GivenResults, GoStaleWithSettingsButNotWithWhatAScriptWrites) {
    compare("cpu.json", "npu/y.json");
    saveAndLoad();
    for (const char* name :
         {"npu/metrics.json", "src/metrics.json", "npu/logs/hparams.yaml", "npu/new.json", "npu/y.json", "npu/a.log"}) {
        write(name, remade);
        EXPECT_FALSE(isStale()) << name;
    }
    saveAsTheWindowDoes();
    for (const std::string name : {"npu/config.yaml", "npu/net.json", "src/config.yaml"}) {
        write(name, remade);
        saveAsTheWindowDoes();
        EXPECT_TRUE(isStale()) << name;
        EXPECT_THAT(text(), HasSubstr("since the results were made: " + name));
        write(name, right);
        EXPECT_FALSE(isStale()) << name;
    }
}

TEST_F(GivenResults, AreStaleBesideAnotherTreeOrNone) {
    saveAndLoad();
    std::filesystem::copy(scratch.path("p/npu"), scratch.path("p/again"), std::filesystem::copy_options::recursive);
    project.portedTree = scratch.path("p/again");
    EXPECT_FALSE(isStale());
    write("again/train.py", edited);
    saveAsTheWindowDoes();
    EXPECT_TRUE(isStale());
    project.portedTree.clear();
    saveAsTheWindowDoes();
    EXPECT_TRUE(isStale());
}

TEST_F(GivenResults, ThatAreOlderThanAChangeAreStaleWhenTheyAreAdded) {
    const auto comparisons = std::exchange(project.comparisons, {});
    saveAndLoad();
    write("npu/config.yaml", remade);
    saveAsTheWindowDoes();
    project.comparisons = comparisons;
    saveAndLoad();
    EXPECT_TRUE(isStale());
}

TEST_F(GivenResults, OfVersionOneAreBoundToTheCodeThatItWasSavedWith) {
    saveAndLoad();
    Json json = Json::parse(readFile(file));
    json["version"] = 1;
    for (Json& record : json["inputs"]) {
        record.erase("code");
    }
    writeFile(file, json.dump());
    project = loadProject(file);
    EXPECT_THAT(checkInputs(project), IsEmpty());
    EXPECT_FALSE(isStale());
    write("npu/train.py", edited);
    write("npu.json", right);
    EXPECT_TRUE(isStale());
}

TEST_F(GivenResults, GoStaleWithWeightsButNotWithOtherArrays) {
    const Words weights = {"src/net.h5", "npu/out/model.ckpt-9.index", "src/saved/saved_model.pb", "src/weights.npz"};
    const Words others = {"src/predictions.h5", "npu/y.npy", "npu/model_scores.npy"};
    for (const Words& names : {weights, others}) {
        std::ranges::for_each(names, [this](const std::string& name) { write(name, "first"); });
    }
    saveAndLoad();
    for (const std::string& name : others) {
        write(name, "second");
        EXPECT_FALSE(isStale()) << name;
    }
    for (const std::string& name : weights) {
        write(name, "second");
        saveAsTheWindowDoes();
        EXPECT_THAT(stateOf(WorkStep::Predictions).nextStep.text(), HasSubstr("were made: " + name));
        write(name, "first");
        EXPECT_FALSE(isStale()) << name;
    }
    std::filesystem::remove(scratch.path("p/src/weights.npz"));
    EXPECT_FALSE(isStale());
}

TEST_F(GivenResults, AreNotStaleFromTheWeightsThatTheirOwnRunSaved) {
    write("npu/net.h5", "first");
    project.loss = {.reference = scratch.write("p/gpu.log", "loss: 1\n"),
                    .candidate = scratch.write("p/npu.log", "loss: 1\n")};
    saveAndLoad();
    write("npu.json", remade);
    write("npu/net.h5", "second");
    EXPECT_THAT(findStaleResults(project, {}), IsEmpty());
    clock += std::chrono::hours(1);
    write("npu/net.h5", "third");
    EXPECT_THAT(findStaleResults(project, {}), ElementsAre(testing::Pair(WorkStep::Predictions, testing::_)));
}

}  // namespace
}  // namespace npuwb::test
