#include "core/accuracy/compare.h"
#include "core/accuracy/report/document.h"
#include "core/porting/output/apply.h"
#include "core/porting/port.h"
#include "core/project/migration_terms.h"
#include "tests/core/project/earned_report.h"

namespace npuwb::test {
namespace {

using testing::ContainsRegex;

Blocks firstPageOf(const Document& document) {
    return {document.blocks.begin(), std::ranges::find_if(document.blocks, [](const Block& block) {
                return std::holds_alternative<Heading>(block) && std::get<Heading>(block).endsFirstPage;
            })};
}

class FirstPage : public EarnedReport {
protected:
    CompareRequest& give(const std::string& reference, const std::string& candidate) {
        request = {.reference = scratch.write("p/cpu.json", reference),
                   .candidates = {{scratch.write("p/npu.json", candidate), "mixed_float16"}}};
        return request;
    }

    std::string page() {
        putComparison(project, "", request);
        return toTerminalText(firstPageOf(migrationDocument(assessed())), {.width = 900});
    }

    /// The full report's, the comparison's and the terminal's verdicts all say so, and none is green.
    void expectOwnTerms(const testing::Matcher<std::string>& words) {
        putComparison(project, "", request);
        ASSERT_EQ(stateOf(WorkStep::Predictions).verdict(), Verdict::Pass);
        for (const Block& block :
             {migrationDocument(assessed()).blocks.front(), compareReport(compare(request)).blocks.front(),
              migrationTerminalReport(assessed()).back()}) {
            EXPECT_EQ(std::get<Callout>(block).tone, Tone::Warning);
            EXPECT_THAT(toTerminalText({block}, {.width = 900}), AllOf(ContainsRegex("[Cc]ustom settings"), words));
        }
        EXPECT_THAT(page(), ContainsRegex("Accuracy +pass, custom settings"));
    }

    std::string diffs() const {
        std::string all;
        for (const Block& block : migrationDocument(assessed()).blocks) {
            if (const auto* diff = std::get_if<Code>(&block); diff != nullptr && diff->isDiff) {
                all += diff->caption.text() + "\n" + diff->text + "\n";
            }
        }
        return all;
    }

    CompareRequest request;
};

TEST_F(FirstPage, SaysThatACopyOfTheReferencePassesOnlyBecauseEqualValuesAreExpected) {
    const std::string values = jsonRows(uniformValues(200, 1, 9), 10);
    give(values, values).candidates.front().mayBeEqual = true;
    EXPECT_THAT(page(), AllOf(HasSubstr("pass, custom settings"), HasSubstr("bit for bit equal")));
    give(values, values).tolerance = 0;
    EXPECT_THAT(page(), HasSubstr("bit for bit equal"));
    EXPECT_EQ(ownTermsJson(findOwnTerms(assessed(), {})).at(0).at("usual_verdict"), "suspect");
}

TEST_F(FirstPage, NamesAnotherSeriesThanTheLossAndRulesThatAreSwitchedOff) {
    const auto log = [&](const std::string& name, double loss, double noise) {
        std::string text = "step,loss,accuracy\n";
        for (int step = 0; step < 60; ++step) {
            text += std::to_string(step) + "," + std::to_string(loss / (step + 1)) + "," +
                    std::to_string(0.3 + step * 0.01 + noise * (step % 3)) + "\n";
        }
        return scratch.write(name, text);
    };
    project.loss = {.reference = log("p/gpu.csv", 2, 0), .candidate = log("p/npu.csv", 40, 1e-4), .series = "accuracy"};
    scratch.write("p/code/main.py", "import tensorflow as tf\ntf.keras.Sequential().predict(x)\n");
    project.port = PortRequest{.input = scratch.path("p/code"), .disabledRules = {"unsupported-dtype"}};
    give("[0.5]", "[0.5001]");
    EXPECT_THAT(page(),
                AllOf(HasSubstr("the series \"accuracy\" is compared"), HasSubstr("switched off: unsupported-dtype")));
}

TEST_F(FirstPage, HasTheModeTheFiguresTheChangesTheHistogramAndTheEvidence) {
    give(R"({"ids": ["a1", "b2"], "scores": [[0.9, 0.7], [0.648, 0.1]]})",
         R"({"ids": ["a1", "b2"], "scores": [[0.9, 0.7], [0.48, 0.1]]})");
    EXPECT_THAT(page(), HasSubstr("No mode is chosen"));
    project.chosenMode = "mixed_float16";
    EXPECT_THAT(page(), AllOf(HasSubstr("mixed_float16 (precision_mode_v2=mixed_float16)"), HasSubstr("2 samples"),
                              ContainsRegex("Worst error +0.168 +1e-02"), HasSubstr("b2 loses"),
                              HasSubstr("Files that the user gave"), HasSubstr("Not done: Environment, Port,"),
                              HasSubstr("Signature"), Not(ContainsRegex("[Cc]ustom settings"))));
    EXPECT_THAT(firstPageOf(migrationDocument(assessed())), Contains(testing::VariantWith<ChartRow>(testing::_)));
}

TEST_F(FirstPage, ARaisedToleranceIsNoPlainPass) {
    give(right, "[1.5, 2.5, 3.6]").tolerance = 0.05;
    expectOwnTerms(AllOf(HasSubstr("raised from 1e-02 to 5e-02"), HasSubstr("would fail"), HasSubstr("2.86e-02")));
    give(right, "[1.5, 2.5, 3.501]").tolerance = 0.05;
    expectOwnTerms(HasSubstr("would pass"));
    request.tolerance = 0.001;
    EXPECT_THAT(page(), Not(ContainsRegex("[Cc]ustom settings")));
}

TEST_F(FirstPage, CriteriaAreShownWithTheirFigures) {
    give(right, "[1.5, 2.5, 3.6]").standards.criteria = {parseCriterion("max_diff<=0.25")};
    expectOwnTerms(AllOf(HasSubstr("criteria replace the usual checks"), HasSubstr("would fail")));
    EXPECT_THAT(page(), ContainsRegex("max_diff<=0.25 +0.1"));
}

TEST_F(FirstPage, AnOutputThatIsLeftOutIsJudgedBesideTheVerdict) {
    give(R"({"a": [1.5, 2.5], "b": [1.5, 2.5]})", R"({"a": [1.5, 2.5], "b": [1.5, 9.5]})").outputs["b"].excluded = true;
    expectOwnTerms(HasSubstr("b: this output is left out. It would fail"));
    request.outputs.clear();
    request.key = "a";
    expectOwnTerms(HasSubstr("b: this output is left out. It would fail"));
}

TEST_F(FirstPage, AKindThatHidesADecisionIsNamed) {
    give("[[0.504, 0.496], [0.9, 0.1]]", "[[0.4965, 0.5035], [0.9, 0.1]]").standards.kinds = {parseKind("values")};
    expectOwnTerms(AllOf(HasSubstr("the kind is set to values instead of classes"), HasSubstr("would fail")));
}

TEST_F(FirstPage, ASweepWithARaisedToleranceIsNoPlainPassEither) {
    SweepRequest swept{.script = script, .result = "out.json", .modes = {"mixed_float16"}, .check = false};
    swept.judging.tolerance = 0.05;
    sweep(swept, "[1.5, 2.5, 3.6]");
    EXPECT_THAT(toTerminalText(migrationDocument(assessed()).blocks, {.width = 900}), HasSubstr("would fail"));
    give(right, "[1.5, 2.5, 3.501]");
    EXPECT_THAT(page(), AllOf(HasSubstr("Sweep of train.py"), HasSubstr("raised from 1e-02 to 5e-02")));
}

TEST_F(FirstPage, SoIsALossThatPassesOnlyByItsTolerance) {
    const std::string head = "step,loss\n1,3\n2,2.5\n3,2\n4,1.7\n5,1.5\n";
    saveProject(project, file);
    run("npuwb", {"loss", scratch.write("a.csv", head + "6,1.4\n"), scratch.write("b.csv", head + "6,1.2\n"),
                  "--seeded", "--tol", "0.5", "--project", file});
    project = loadProject(file);
    EXPECT_THAT(text(),
                AllOf(ContainsRegex("Loss curves +pass, custom settings"), HasSubstr("tolerance is set to 0.5")));
}

TEST_F(FirstPage, PassingChecksAreInTheAppendixAlone) {
    predict("[1.5, 2.5, 3.501]");
    const std::string all = text();
    ASSERT_THAT(all, HasSubstr("NaN/Inf mismatches"));
    EXPECT_LT(all.find("Appendix: checks that pass"), all.find("NaN/Inf mismatches"));
}

TEST_F(FirstPage, OnlyTheChaptersWithEmulatedDataNeedTheStamp) {
    predict("[1.5, 2.5, 3.501]");
    preview();
    const Document document = migrationDocument(assessed());
    EXPECT_FALSE(document.stamp.empty());
    std::map<std::string, bool> needsStamp;
    for (const Block& block : document.blocks) {
        if (const auto* heading = std::get_if<Heading>(&block); heading != nullptr && heading->level == 0) {
            needsStamp[heading->text.text()] = !heading->needsNoStamp;
        }
    }
    EXPECT_THAT(needsStamp, testing::IsSupersetOf({testing::Pair("Runs", true), testing::Pair("Accuracy", false),
                                                   testing::Pair("Worst samples", false)}));
}

TEST_F(FirstPage, TheDiffsHoldWhatAltersNumericsInTheTreeAsItIs) {
    put(script,
        "import tensorflow as tf\n\nrate = 0.1\nepochs = 3\nbatch = 8\n\n\ndef net(x):\n"
        "    with tf.device('/gpu:0'):\n        x = x * 2\n    x = x + 1\n    x = x + 2\n"
        "    return tf.nn.dropout(x, keep_prob=0.5)\n\n\nif __name__ == '__main__':\n    s = tf.Session()\n");
    port("force_fp16");
    EXPECT_THAT(diffs(), AllOf(HasSubstr("train.py: dropout-npu, precision settings"), HasSubstr("force_fp16"),
                               HasSubstr("-    return tf.nn.dropout(x"), Not(HasSubstr("/gpu:0"))));

    project.portedTree =
        writePort(analyseProject(*project.port), {}, {scratch.path("out"), scratch.path("reports")}).tree;
    std::string written = readFile(project.portedTree + "/train.py");
    written.replace(written.find("x * 2"), 5, "x * 3");
    written.replace(written.find("epochs = 3\n"), 11, "");
    put(project.portedTree + "/train.py", written + "# A remark.\n");
    put(project.portedTree + "/extra.py", "password = 'hunter2hunter2'\nscale = 7\n");
    EXPECT_THAT(diffs(), AllOf(HasSubstr("edited by hand"), HasSubstr("+        x = x * 3"), HasSubstr("-epochs = 3"),
                               HasSubstr("+scale = 7"), Not(HasSubstr("hunter2"))));
}

TEST_F(FirstPage, AHelperOfThePortIsFoldedUntilItIsEdited) {
    put(script, code +
                    "    model = tf.keras.Sequential()\n    model.compile(optimizer=tf.keras.optimizers.Adam())\n"
                    "    model.fit(x, y)\n");
    port("mixed_float16");
    project.portedTree =
        writePort(analyseProject(*project.port), {}, {scratch.path("out"), scratch.path("reports")}).tree;
    EXPECT_THAT(diffs(), HasSubstr("+def with_npu_loss_scale(optimizer):\n+    ...\n"));
    std::string written = readFile(project.portedTree + "/train.py");
    const std::size_t line = written.find("    is_scaled = ");
    ASSERT_NE(line, std::string::npos);
    put(project.portedTree + "/train.py", written.erase(line, written.find('\n', line) + 1 - line));
    EXPECT_THAT(diffs(), AllOf(HasSubstr("edited by hand"), HasSubstr("if is_scaled else")));
}

}  // namespace
}  // namespace npuwb::test
