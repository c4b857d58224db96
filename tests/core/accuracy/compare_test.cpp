#include "core/accuracy/compare.h"

#include <filesystem>
#include <numeric>

#include "core/accuracy/dropped_files.h"
#include "core/accuracy/report/charts.h"
#include "core/accuracy/report/document.h"
#include "tests/core/accuracy/comparing.h"

namespace npuwb::test {
namespace {

TEST_F(Compare, RecommendsTheFastestModeThatPassesOnAnNpu) {
    const std::string same = scratch.write("same", twoByThree);
    const CompareRequest request{.reference = scratch.write("cpu", twoByThree),
                                 .candidates = {{same, "allow_fp32", 9},
                                                {same, "allow_hf32", 5},
                                                {same, "mixed_bfloat16", 2, true},
                                                {scratch.write("off", "[[1, 2, 3], [4, 5, 6]]"), "mixed_float16", 1}},
                                 .recommend = true};
    const CompareResult result = compare(request);
    EXPECT_EQ(result.recommended(), &result.comparisons[1]);
    EXPECT_EQ(result.comparisons[2].verdict(), Verdict::Suspect);
    EXPECT_THAT(textFor(request), AllOf(HasSubstr("Recommended: allow_hf32"), HasSubstr("Run time"),
                                        HasSubstr("can fall back to the CPU")));
    EXPECT_EQ(fromJson<CompareRequest>(toJson(request)), request);
}

TEST_F(Compare, NeverBroadcasts) {
    const Comparison column = first(requestFor("[0.1, 0.9]", "[[0.1], [0.9]]"));
    EXPECT_EQ(column.metrics().maxDiff, 0);
    EXPECT_THAT(column.diagnoses, Contains(testing::Field(&Diagnosis::id, "squeezed")));
    EXPECT_THAT(errorFor(requestFor(twoByThree, "[0.1, 0.2, 0.3]")),
                AllOf(HasSubstr("shape is (3,)"), HasSubstr("(2, 3)")));
}

TEST_F(Compare, SaysWhyShapesDiffer) {
    EXPECT_THAT(errorFor(requestFor(twoByThree, "[[0.1, 0.4], [0.2, 0.5], [0.3, 0.9]]")),
                HasSubstr("np.transpose(candidate, (1, 0))"));
    EXPECT_THAT(errorFor(requestFor(twoByThree, "[[0.1, 0.2, 0.3], [0.4, 0.5, 0.9], [0, 0, 0]]")),
                HasSubstr("padding: the first 2 of 3 rows agree"));
    EXPECT_THAT(errorFor(requestFor(twoByThree, "[[0.1, 0.2], [0.3, 0.4], [0.5, 0.9]]")), HasSubstr(".reshape(2, 3)"));
    EXPECT_THAT(errorFor(requestFor(twoByThree, "[[9, 9, 9]]")), HasSubstr("do not agree"));
    CompareRequest raw = requestFor(twoByThree, rawBytes<float>({1, 2, 3, 4}), "npu.bin");
    raw.dtype = "float32";
    EXPECT_THAT(errorFor(raw), AllOf(HasSubstr("16 bytes"), HasSubstr("24 bytes")));
}

TEST_F(Compare, GivesShapelessFilesTheOtherSidesShape) {
    EXPECT_EQ(first(requestFor(twoByThree, "0.1 0.2 0.3 0.4 0.5 0.9")).tensors().shape(), (Shape{2, 3}));
    const CompareRequest raw = requestFor(twoByThree, rawBytes<float>({0.1, 0.2, 0.3, 0.4, 0.5, 0.9}), "npu.bin");
    EXPECT_EQ(first(raw).verdict(), Verdict::Pass);
    EXPECT_EQ(first(withSwapped(raw, 0)).tensors().shape(), (Shape{2, 3}));
}

TEST_F(Compare, SettlesAmbiguousTextByTheOtherSidesShape) {
    EXPECT_EQ(first(requestFor(twoByThree, "0.1,0.2,0.3\n,,\n0.4,0.5,0.9\n")).verdict(), Verdict::Pass);
    EXPECT_EQ(first(requestFor(twoByThree, "0.1,0.2,0.3\n,,\n")).metrics().nonFiniteMismatches, 3);
    EXPECT_EQ(first(requestFor("[1.5, 2.5, 3.5]", "1,5\n2,5\n3,5\n")).metrics().maxDiff, 0);
    EXPECT_EQ(first(requestFor("[0.5, 0.25]", "0\n0.5\n0.25\n")).metrics().maxDiff, 0);
}

TEST_F(Compare, MatchesTheColumnsOfTwoTablesByName) {
    EXPECT_EQ(first(requestFor("cat,dog\n0.1,0.9\n0.7,0.3\n", "dog,cat\n0.9,0.1\n0.3,0.7\n")).metrics().maxDiff, 0);
    EXPECT_EQ(first(requestFor("cat,dog\n0.1,0.9\n0.7,0.3\n", "cat,note,dog\n0.1,,0.9\n0.7,,0.3\n")).metrics().maxDiff,
              0);
}

TEST_F(Compare, NeverLetsIdsHideADifference) {
    const std::string scores = "id,p\n7,0.1\n3,0.5\n9,0.9\n";
    EXPECT_EQ(first(requestFor(scores, "id,p\n3,0.1\n9,0.5\n7,0.9\n")).verdict(), Verdict::Fail);
    EXPECT_EQ(first(requestFor(scores, "id,p\n9,0.9\n7,0.1\n3,0.5\n")).verdict(), Verdict::Pass);
    EXPECT_THAT(
        textFor(requestFor(scores, "id,q\n1,0.1\n2,0.5\n3,0.9\n")),
        AllOf(HasSubstr("is missing 2 rows: 7, 9"), HasSubstr("has 2 rows that the reference does not have: 1, 2")));
    EXPECT_EQ(first(requestFor("0,1e-4\n1,2e-4\n2,3e-4\n", "0,0.0\n1,0.0\n2,0.0\n")).verdict(), Verdict::Suspect);
}

TEST_F(Compare, TakesTheToleranceFromTheUserTheModeOrTheName) {
    CompareRequest request = requestFor("[0.5, 0.5]", "[0.5, 0.5001]", "npu_fp32.json");
    EXPECT_EQ(first(request).verdict(), Verdict::Fail);
    EXPECT_THAT(textFor(request), AllOf(HasSubstr("guessed from the file name"), HasSubstr("1e-02 (HF32, float16)")));
    request.candidates[0].mode = "allow_mix_precision";
    EXPECT_EQ(first(request).verdict(), Verdict::Pass);
    EXPECT_EQ(first(request).modeName, "allow_mix_precision");
    request.tolerance = 1e-6;
    EXPECT_EQ(first(request).verdict(), Verdict::Fail);
}

TEST_F(Compare, NeverPassesWhatShowsNothing) {
    EXPECT_EQ(verdictFor("[0.5, NaN]", "[0.5, NaN]"), Verdict::Suspect);
    EXPECT_EQ(verdictFor("[Infinity]", "[Infinity]"), Verdict::Suspect);
    EXPECT_EQ(verdictFor("[1e-5, 2e-5]", "[0.0, 0.0]"), Verdict::Suspect);
    EXPECT_EQ(verdictFor("[9007199254740993]", "[9007199254740992]"), Verdict::Suspect);
    EXPECT_THAT(errorFor(requestFor(R"({"seconds": 1.5})", R"({"seconds": 1.5})")), HasSubstr("nothing is left"));
    EXPECT_THAT(textFor(requestFor(npyBytes({1}, {1.234567}), "1.23457", "fp32.txt")),
                HasSubstr("printing alone can cause"));
}

TEST_F(Compare, DoubtsTheSameFileAndBitsThatTheModeShouldHaveRounded) {
    const std::string values = npyBytes({100}, uniformValues(100));
    CompareRequest request = requestFor(values, values);
    EXPECT_THAT(first(request).reason.text(), HasSubstr("equal to the last bit"));
    request.candidates[0].mode = "allow_fp32";
    EXPECT_EQ(first(request).verdict(), Verdict::Pass);
    request.candidates[0].mode = "mixed_float16";
    EXPECT_EQ(first(request).verdict(), Verdict::Suspect);
    request.tolerance = 0;
    EXPECT_EQ(first(request).verdict(), Verdict::Pass);
    request.candidates[0].path = scratch.path("./cpu");
    EXPECT_THAT(first(request).reason.text(), HasSubstr("the same file"));
    // An output that only passes through the model is no cause for doubt.
    const auto withScore = [&](double score) {
        return zipBytes({{"anchors.npy", values}, {"score.npy", npyBytes({1}, {score})}});
    };
    EXPECT_EQ(verdictFor(withScore(0.7), withScore(0.7001)), Verdict::Pass);
}

TEST_F(Compare, WantsIdsEqualUnlessTheyAreGivenATolerance) {
    CompareRequest request = requestFor("[500, 700]", "[501.0, 700.0]");
    EXPECT_THAT(first(request).reason.text(), HasSubstr("row 0 changes from 500 to 501"));
    request.tolerance = 0.01;
    EXPECT_EQ(first(request).verdict(), Verdict::Pass);
    request = requestFor(R"({"class": [500], "p": [0.7]})", R"({"class": [501], "p": [0.71]})");
    request.tolerance = 0.05;
    EXPECT_EQ(compare(request).verdict(), Verdict::Fail);
    request.standards.criteria = {parseCriterion("cosine>=0.9")};
    EXPECT_EQ(compare(request).verdict(), Verdict::Fail);
}

TEST_F(Compare, JudgesByCriteriaInPlaceOfTheTolerance) {
    CompareRequest request = requestFor("[[0.9, 0.3, 0.6], [0.2, 0.7, 0.1]]", "[[0.88, 0.3, 0.61], [0.2, 0.72, 0.1]]");
    const auto verdictWith = [&](std::initializer_list<const char*> criteria) {
        request.standards.criteria.clear();
        std::ranges::transform(criteria, std::back_inserter(request.standards.criteria), parseCriterion);
        return compare(request).verdict();
    };
    EXPECT_EQ(verdictWith({}), Verdict::Fail);
    EXPECT_EQ(verdictWith({"max_diff<=0.03", "cosine >= 0.999", "changed=0", "top5_order>=100%"}), Verdict::Pass);
    EXPECT_EQ(verdictWith({"max_diff<=0.03", "mean_diff<0.001"}), Verdict::Fail);
    request.standards.thresholds = {parseThreshold("0.89")};
    EXPECT_EQ(verdictWith({"changed<=1"}), Verdict::Pass);
    request.standards.thresholds = {parseThreshold("0.885")};
    EXPECT_EQ(verdictWith({"changed=0"}), Verdict::Fail);
    EXPECT_THAT(errorOf([&] { verdictWith({"accuracy_drop<=0.01"}); }), HasSubstr("needs --labels"));
    EXPECT_THAT(errorOf([&] { verdictWith({"typo:changed=0"}); }), HasSubstr("Remove \"typo\""));
    request = requestFor("[0.5, NaN]", "[0.5, NaN]");
    EXPECT_EQ(verdictWith({"max_diff<=1"}), Verdict::Suspect);
    request = requestFor("[0.5, 0.4]", "[0.5, NaN]");
    EXPECT_EQ(verdictWith({"max_diff<=1"}), Verdict::Fail);
}

TEST_F(Compare, NeverLetsACriterionHideAnOutputThatItIsNotAbout) {
    const auto verdictWith = [&](const char* criterion, const std::string& reference, const std::string& candidate) {
        CompareRequest request = requestFor(reference, candidate);
        request.standards.criteria = {parseCriterion(criterion)};
        return compare(request).verdict();
    };
    EXPECT_EQ(verdictWith("top1>=0.99", R"({"logits": [[2.5, 1]], "boxes": [[50.5, 90]]})",
                          R"({"logits": [[2.4, 1]], "boxes": [[10.5, 50]]})"),
              Verdict::Fail);
    EXPECT_EQ(verdictWith("changed=0", R"({"p": [[0.9, 0.1]], "boxes": [[0.3, 0.4]]})",
                          R"({"p": [[0.8, 0.2]], "boxes": [[0.1, 0.2]]})"),
              Verdict::Fail);
    EXPECT_EQ(verdictWith("changed=0", "[0.1, 0.2, 0.3, 0.3]", "[0.0, 0.0, 0.0, 0.0]"), Verdict::Suspect);
    EXPECT_EQ(verdictWith("cosine>=0.99", "[1.5, 2, 3, 4, -1e9]", "[4, -3, 2, 1.5, -1e9]"), Verdict::Fail);
}

TEST(Criteria, ThatCouldNotFailAreRefused) {
    for (const char* text : {"max_diff", "max<=1", "max_diff<=", "max_diff=<1", "max_diff<=nan", "cosine<=0.999",
                             "max_diff>=0.1", "accuracy_drop<=1", "top1>=99"}) {
        EXPECT_THAT(errorOf([&] { parseCriterion(text); }), HasSubstr(text));
    }
    EXPECT_EQ(parseCriterion("dense/Softmax:0:accuracy_drop<=1%").text(), "dense/Softmax:0:accuracy_drop<=0.01");
}

TEST_F(Compare, TakesLogitsAsClassesOnceLabelsFitThem) {
    CompareRequest request = requestFor("[[2.5, -1], [3.005, 3], [-2, 4]]", "[[2.5, -1], [3, 3.005], [-2, 4]]");
    EXPECT_EQ(first(request).nature().kind, OutputKind::Values);
    EXPECT_FALSE(first(request).judgement.decisions);
    request.labels = scratch.write("labels", "[0, 0, 1]");
    EXPECT_EQ(first(request).nature().kind, OutputKind::Classes);
    EXPECT_EQ(first(request).classification->candidateCorrect, 2);
}

TEST_F(Compare, FindsOutputsThatChangedPlacesAndBytesOfAnotherType) {
    for (const std::string other : {"[0.9, 0.8]", "[0.9, 0.8, 0.7]"}) {
        const CompareResult result =
            compare(requestFor(R"({"a": [0.1, 0.2], "b": )" + other + "}", R"({"b": [0.1, 0.2], "a": )" + other + "}"));
        EXPECT_NE(result.verdict(), Verdict::Pass);
        EXPECT_EQ(result.comparisons.at(1).diagnoses.at(0).id, "swapped_outputs");
    }
    CompareRequest request =
        requestFor("[1.0, 2.5, -3.0]", rawBytes<std::uint16_t>({0x3F80, 0x4020, 0xC040}), "npu.bin");
    request.dtype = "float16";
    EXPECT_THAT(first(request).diagnoses.at(0).finding.text(), HasSubstr("When it is read as bfloat16"));
}

TEST_F(Compare, RefinesASampledMedianWhereTheVerdictDependsOnIt) {
    Values reference = uniformValues(1'100'000, -20, 20);
    reference[5] = 0.5;
    const double floor =
        measure({Tensor::fromValues({reference.size()}, reference), Tensor::fromValues({reference.size()}, reference)},
                {}, {true})
            .floor;
    for (const double share : {0.9999, 1.0001}) {
        Values candidate = reference;
        candidate[5] += share * 1e-2 * floor;
        const Comparison comparison =
            first(requestFor(npyBytes({reference.size()}, reference), npyBytes({reference.size()}, candidate)));
        EXPECT_EQ(comparison.verdict() == Verdict::Fail, share > 1);
    }
}

TEST_F(Compare, CoversSeveralOutputsAndCountsWhatItSkips) {
    CompareRequest request = requestFor(R"({"a": [1.0], "b": [1.0], "c": [1.0], "d": [1.0]})",
                                        R"({"a": [1.0], "b": [1.02], "c": [5, 6], "e": [1.0]})");
    EXPECT_THAT(textFor(request), AllOf(HasSubstr("cannot be read or paired: c"), HasSubstr("its shape is (2,)")));
    request.outputs = {{"b", {.tolerance = 0.03}}, {"c", {.excluded = true}}};
    EXPECT_EQ(compare(request).verdict(), Verdict::Suspect);
    EXPECT_THAT(textFor(request),
                AllOf(HasSubstr("candidate does not have them: d"), HasSubstr("reference does not have them: e"),
                      HasSubstr("Excluded by the user: c")));
    request.outputs["d"].excluded = true;
    EXPECT_EQ(compare(request).verdict(), Verdict::Pass);
    request.outputs["typo"].tolerance = 1;
    EXPECT_THAT(errorFor(request), HasSubstr("no array named \"typo\""));
}

TEST_F(Compare, PairsFoldersByInputAndOutputWhicheverToolNamedThem) {
    for (const int input : {2, 10, 11}) {
        for (const int output : {0, 1}) {
            const Values values = {static_cast<double>(input), static_cast<double>(output)};
            const std::string name = "img_" + std::to_string(input);
            scratch.write("cpu/" + name + "_" + std::to_string(output) + ".npy", npyBytes({1, 2}, values));
            scratch.write("npu/2026_01_05/" + name + "_output_" + std::to_string(output) + ".bin",
                          rawBytes<float>(input == 10 && output == 1 ? Values{10, 9} : values));
        }
    }
    const CompareResult result = compare(folders());
    ASSERT_EQ(result.comparisons.size(), 2);
    EXPECT_EQ(result.comparisons[0].verdict(), Verdict::Pass);
    EXPECT_THAT(valuesOf(result.comparisons[0].tensors().reference), ElementsAre(2, 0, 10, 0, 11, 0));
    EXPECT_EQ(result.comparisons[1].aligned().locate(*result.comparisons[1].metrics().maxDiffIndex), "img_10 [0, 1]");
}

TEST_F(Compare, DoesNotPassAFolderWithAMissingFile) {
    for (const char* name : {"cpu/0.npy", "cpu/1.npy", "cpu/2.npy", "npu/0_0.npy", "npu/2_0.npy"}) {
        scratch.write(name, npyBytes({2}, {1, 2}));
    }
    EXPECT_EQ(first(folders()).verdict(), Verdict::Suspect);
    EXPECT_THAT(first(folders()).aligned().unpaired, ElementsAre("1.npy"));
}

TEST_F(Compare, TakesNumberedInputsForOneOutput) {
    for (const char* name : {"cpu/img_0.npy", "cpu/img_1.npy", "npu/img_0.npy", "npu/img_1.npy"}) {
        scratch.write(name, npyBytes({3}, {1, 2, 3}));
    }
    EXPECT_EQ(first(folders()).tensors().shape(), (Shape{2, 3}));
    scratch.write("other/cat.npy", npyBytes({3}, {1, 2, 3}));
    EXPECT_THAT(errorFor({scratch.path("cpu"), {{scratch.path("other")}}}),
                HasSubstr("none of its files can be paired"));
}

TEST_F(Compare, ReusesAnEarlierResultUntilAFileChanges) {
    CompareRequest request = requestFor("[0.5]", "[0.501]");
    const CompareResult earlier = compare(request);
    request.tolerance = 1e-4;
    const CompareResult stricter = compare(request, {}, {&earlier});
    EXPECT_EQ(stricter.comparisons[0].measured, earlier.comparisons[0].measured);
    EXPECT_EQ(stricter.comparisons[0].failures->overLimit, 1);
    scratch.write("npu", "[0.5]");
    EXPECT_THAT(errorOf([&] { compareReport(stricter); }), HasSubstr("changed after it was opened"));
    EXPECT_EQ(compare(request, {}, {&stricter}).verdict(), Verdict::Pass);
}

TEST(Sample, HasPassingAndOverflowedRunsAndSaysThatItIsEmulated) {
    const CompareResult result = compare(sampleCompareRequest());
    std::vector<std::string> outcomes;
    for (const Comparison& comparison : result.comparisons) {
        EXPECT_TRUE(comparison.isEmulated());
        outcomes.push_back(comparison.modeName + " " +
                           (comparison.verdict() == Verdict::Pass ? "pass" : comparison.diagnoses.front().id));
    }
    EXPECT_THAT(outcomes, ElementsAre("allow_fp32 pass", "allow_hf32 pass", "mixed_float16 pass",
                                      "force_fp16 nonfinite", "force_fp16 few_rows"));
    EXPECT_NE(result.comparisons[3].style, result.comparisons[4].style);
    EXPECT_EQ(compareReport(result).stamp.text(), "Emulated on CPU");
}

TEST(Histogram, SharesItsBinsAndEachListsJustItsElements) {
    const CompareResult result = compare(sampleCompareRequest());
    const Histogram all = *errorHistogram(result, result.comparisons).histogram;
    for (const Comparison& comparison : result.comparisons) {
        const Histogram own = *errorHistogram(result, {&comparison, 1}).histogram;
        EXPECT_EQ(own.edges, all.edges);
        const ChartSeries& series = own.series.front();
        Values counts = series.counts;
        counts.insert(counts.begin(), series.countBefore);
        counts.push_back(series.countAfter);
        EXPECT_EQ(std::accumulate(counts.begin(), counts.end(), 0.0), 2560);
        for (std::ptrdiff_t bin = -1; const double count : counts) {
            EXPECT_EQ(findElements(comparison.tensors(), filterOfBin(own, bin++), 5000).size(), count);
        }
    }
}

TEST(DroppedFiles, FindTheirRolesByName) {
    CompareRequest request = withDroppedFiles({}, {"npu_fp16.npy", "labels.npy", "cpu.npy"});
    EXPECT_THAT(request.paths(), ElementsAre("cpu.npy", "npu_fp16.npy", "labels.npy"));
    EXPECT_EQ(withDroppedFiles(request, {"hf32.npy"}).candidates.size(), 2);
    EXPECT_THAT(withDroppedFiles(request, {"other/cpu.npy"}).paths(), ElementsAre("other/cpu.npy"));
    EXPECT_THAT(withDroppedFiles(request, {"x.npy", "gpu.npy"}).paths(), ElementsAre("gpu.npy", "x.npy"));
    EXPECT_THAT(withDroppedFiles(sampleCompareRequest(), {"a.npy", "b.npy"}).paths(), ElementsAre("a.npy", "b.npy"));
    EXPECT_THAT(withDroppedFiles({}, {"labels_om.txt", "labels_pb.txt"}).paths(),
                ElementsAre("labels_pb.txt", "labels_om.txt"));
    request = withDroppedFiles({}, {"npu.npy"});
    EXPECT_FALSE(request.isComplete());
    EXPECT_THAT(withDroppedFiles(request, {"a.npy"}).paths(), ElementsAre("a.npy", "npu.npy"));
}

TEST(Criteria, APercentageIsTheSameLimitAsItsShare) {
    EXPECT_TRUE(parseCriterion("top1>=99.9%").isMetBy(999.0 / 1000));
    EXPECT_EQ(parseCriterion("top1 >= 5e1 %"), parseCriterion("top1>=0.5"));
}

}  // namespace
}  // namespace npuwb::test
