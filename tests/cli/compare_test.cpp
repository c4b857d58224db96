
#include <filesystem>

#include "core/accuracy/compare_request.h"
#include "core/report/document_json.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

class CompareCommand : public testing::Test {
protected:
    static CommandResult compare(std::vector<std::string> arguments) {
        arguments.insert(arguments.begin(), "compare");
        return run("npuwb", arguments);
    }

    Scratch scratch;
    std::string cpu = scratch.write("cpu.json", R"({"Y_hat": [[0.25, 0.75], [0.6, 0.4]], "Y": [1, 0]})");
    std::string close = scratch.write("close.json", "[[0.251, 0.749], [0.6, 0.4]]");
    std::string broken = scratch.write("broken.json", "[[NaN, NaN], [0.6, 0.4]]");
};

TEST_F(CompareCommand, PrintsOneJsonObjectAndExitsByTheVerdict) {
    const CommandResult done =
        compare({cpu, "mixed_float16=" + close, broken, "--mode", "force_fp16", "--labels", cpu, "--json"});
    EXPECT_EQ(done.status, 1);
    const Json json = Json::parse(done.output);
    EXPECT_EQ(json.at("schema"), 1);
    const Json& passing = json.at("comparisons").at(0);
    EXPECT_EQ(passing.at("mode"), "mixed_float16");
    EXPECT_EQ(passing.at("verdict"), "pass");
    EXPECT_EQ(passing.at("count"), 4);
    EXPECT_NEAR(passing.at("max_diff"), 1e-3, 1e-12);
    EXPECT_NEAR(passing.at("mean_diff"), 5e-4, 1e-12);
    EXPECT_GT(passing.at("cosine_sim"), 0.999);
    EXPECT_FALSE(passing.contains("ulp"));
    const Json& failing = json.at("comparisons").at(1);
    EXPECT_EQ(failing.at("mode"), "force_fp16");
    EXPECT_EQ(failing.at("nonfinite_mismatch"), 2);
    EXPECT_EQ(failing.at("diagnoses").at(0).at("id"), "nonfinite");
    EXPECT_EQ(failing.at("nonfinite_elements").at(0).at("candidate"), nullptr);
    EXPECT_EQ(failing.at("accuracy").at("difference"), -0.5);
    EXPECT_EQ(compare({cpu, close}).status, 0);
}

TEST_F(CompareCommand, AddsTheCostlierMetricsOnRequest) {
    const Json comparison = Json::parse(compare({cpu, close, "--full", "--json"}).output).at("comparisons").at(0);
    EXPECT_EQ(comparison.at("top_k").at("top1_agreement"), 1);
    EXPECT_EQ(comparison.at("ulp").at("float16").at("max"), 4);
    EXPECT_NEAR(comparison.at("msaccucmp").at("MaxAbsoluteError"), 1e-3, 1e-7);
    EXPECT_THAT(compare({cpu, close, "--full"}).output,
                AllOf(HasSubstr("KullbackLeiblerDivergence"), Not(HasSubstr("\x1b"))));
}

TEST_F(CompareCommand, ExitsWithTwoAndAReasonOnBadInput) {
    const std::vector<std::pair<std::vector<std::string>, std::string>> cases = {
        {{cpu}, "at least one candidate"},
        {{cpu, scratch.path("gone.npy")}, "gone.npy: cannot open"},
        {{cpu, "fast=" + close}, "no precision mode \"fast\""},
        {{cpu, close, "--tol", "-1"}, "not a tolerance"},
        {{cpu, close, "--dtype", "f7"}, "no type"},
        {{cpu, close, "--wrong"}, "--wrong"},
        {{cpu, close, "--threads", "0"}, "of 1 or more"},
        {{cpu, close, "--csv", cpu, "--force"}, "one of the inputs"},
        {{cpu, close, "--pdf", broken}, "--force"},
        {{cpu, close, "--pdf", scratch.path("no/a.pdf")}, "folder does not exist"}};
    for (const auto& [arguments, reason] : cases) {
        const CommandResult done = compare(arguments);
        EXPECT_EQ(done.status, 2) << reason;
        EXPECT_THAT(done.errors, HasSubstr(reason));
        EXPECT_EQ(done.output, "");
    }
}

TEST_F(CompareCommand, WritesTheMetricsAsCsv) {
    EXPECT_EQ(compare({"--csv", scratch.path("m.csv"), cpu, close}).status, 0);
    EXPECT_THAT(readFile(scratch.path("m.csv")), AllOf(HasSubstr("Candidate,Mode,Verdict"), HasSubstr("close.json"),
                                                       HasSubstr("0.0010000000000000009")));
}

TEST_F(CompareCommand, SavesTheReportWhereNothingCanDrawIt) {
    std::filesystem::copy_file(findProgram("npuwb").value(), scratch.path("npuwb"));
    const CommandResult done = runProcess(
        {{scratch.path("npuwb"), "compare", cpu, close, "--pdf", scratch.path("r.pdf")}, {{"PATH", scratch.path()}}});
    EXPECT_EQ(done.status, 0);
    EXPECT_THAT(done.errors, HasSubstr("r.pdf.json"));
    EXPECT_EQ(parseDocument(*openFile(scratch.path("r.pdf.json"))).title.text(), "Prediction accuracy report");
}

TEST_F(CompareCommand, TranslatesProseButNotIds) {
    const Json comparison =
        Json::parse(compare({cpu, broken, "--json", "--lang", "zh_CN"}).output).at("comparisons").at(0);
    EXPECT_EQ(comparison.at("verdict"), "fail");
    EXPECT_THAT(compare({cpu, broken, "--lang", "zh_CN"}).output, HasSubstr("不通过"));
}

TEST_F(CompareCommand, RepeatsARequestFromItsCommandLine) {
    const std::string awkward =
        scratch.write("a b/$(x)'=.json", R"({"Y_hat": [[0.25, 0.75], [0.6, 0.4]], "Y": [1, 1]})");
    const CompareRequest request{.reference = cpu,
                                 .candidates = {{awkward, "origin"}, {awkward}},
                                 .allKeys = true,
                                 .outputs = {{"Y", {.excluded = true}}, {"Y_hat", {.tolerance = 0.5}}},
                                 .dtype = "float16",
                                 .shape = Shape{2, 2},
                                 .tolerance = 1e-3,
                                 .labels = cpu,
                                 .labelsKey = "Y"};
    const CommandResult done = run("/bin/sh", {"-c", commandLine(request) + " --json"},
                                   {{"PATH", parentFolder(findProgram("npuwb").value())}});
    ASSERT_EQ(done.status, 0) << done.errors;
    EXPECT_EQ(fromJson<CompareRequest>(Json::parse(done.output).at("request")), request);
}

}  // namespace
}  // namespace npuwb::test
