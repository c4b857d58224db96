#include <fmt/format.h>

#include <cmath>

#include "core/accuracy/dropped_files.h"
#include "core/accuracy/report/tables.h"
#include "core/report/table_export.h"
#include "tests/core/accuracy/comparing.h"

namespace npuwb::test {
namespace {

/// No setting may switch off more than the user meant.
class Settings : public Compare {
protected:
    static Verdict verdictWith(CompareRequest request, const std::vector<std::string>& criteria) {
        std::ranges::transform(criteria, std::back_inserter(request.standards.criteria), parseCriterion);
        return compare(request).verdict();
    }

    const std::string longTable = "item,term,score\na,T1,0.808\nb,T1,0.1\na,T2,0.8\nb,T2,0.3\n";
    const std::string reordered = "item,term,score\na,T1,0.8\nb,T1,0.1\na,T2,0.808\nb,T2,0.3\n";
};

TEST_F(Settings, LeaveAColumnOfIdsExact) {
    CompareRequest request = requestFor("[[0.5, 500], [0.25, 700]]", "[[0.5, 501], [0.25, 700]]");
    request.tolerance = 0.01;
    EXPECT_EQ(verdictWith(request, {}), Verdict::Fail);
    EXPECT_EQ(verdictWith(request, {"cosine>=0.99"}), Verdict::Fail);
    request.standards.kinds = {parseKind("values")};
    EXPECT_EQ(verdictWith(request, {}), Verdict::Pass);
}

TEST_F(Settings, LeaveIdsExactWhenTheScoresAreExcluded) {
    CompareRequest request = requestFor(R"({"tokens": [500, 7], "p": [0.5]})", R"({"tokens": [501, 7], "p": [0.5]})");
    request.tolerance = 0.01;
    request.outputs["p"].excluded = true;
    EXPECT_EQ(compare(request).verdict(), Verdict::Fail);
}

TEST_F(Settings, KeepATableOfClassesWhole) {
    CompareRequest request =
        requestFor("cat,dog,fox\n0.454,0.446,0.1\n0.1,0.2,0.7\n", "cat,dog,fox\n0.446,0.454,0.1\n0.1,0.2,0.7\n");
    request.outputs["cat"].tolerance = 0.02;
    EXPECT_THAT(outputsFor(request), ElementsAre("cat..fox", "cat"));
    EXPECT_EQ(compare(request).verdict(), Verdict::Fail);
}

TEST_F(Settings, KeepTheUsersToleranceBesideCriteria) {
    CompareRequest request = requestFor(R"({"p": [0.9, 0.1]})", R"({"p": [0.901, 0.1]})");
    request.tolerance = 1e-5;
    EXPECT_EQ(verdictWith(request, {"changed=0"}), Verdict::Fail);
    EXPECT_EQ(verdictWith(request, {"p:changed=0"}), Verdict::Pass);
    request.outputs["p"].tolerance = 0;
    EXPECT_EQ(verdictWith(request, {"p:changed=0"}), Verdict::Fail);
}

TEST_F(Settings, ThatCannotFailGiveNoPass) {
    EXPECT_THAT(errorOf([] { parseCriterion("cosine>=-1"); }), HasSubstr("worst results"));
    EXPECT_THAT(errorOf([] { parseCriterion("top1>=0"); }), HasSubstr("worst results"));
    CompareRequest request = requestFor("[[0.9, 0.8], [0.2, 0.1]]", "[[0.2, 0.1], [0.9, 0.8]]");
    request.labels = scratch.write("labels", "[[1, 0], [0, 1]]");
    EXPECT_EQ(verdictWith(request, {"accuracy_drop<=0.01"}), Verdict::Suspect);
    request.standards.thresholds = {parseThreshold("50")};
    EXPECT_THAT(errorFor(request), HasSubstr("no score can cross"));
    EXPECT_EQ(verdictWith(requestFor("[1.5, 2, 3, 4, -10000]", "[4.5, 3, 2, 1, -10000]"), {"psnr>=40"}), Verdict::Fail);
}

TEST_F(Settings, LetNoIdsStandInForScores) {
    CompareRequest request =
        requestFor(R"({"scores": [[3.5, 3.48]], "lengths": [2]})", R"({"scores": [[3.48, 3.5]], "lengths": [2]})");
    request.standards.criteria = {parseCriterion("changed=0")};
    EXPECT_THAT(errorFor(request), HasSubstr("--kind"));
}

TEST_F(Settings, AreNotNeededForLogitsOrALossUnderTheirOwnKeys) {
    EXPECT_EQ(first(requestFor(R"({"logits": [[3.5, -2]]})", R"({"logits": [[3.5, -2]]})")).nature().kind,
              OutputKind::Classes);
    EXPECT_EQ(verdictFor(R"({"p": [0.5], "loss": 12.5})", R"({"p": [0.5], "loss": 30.5})"), Verdict::Fail);
}

TEST_F(Settings, RankTheRowsOfEachItemOfALongTable) {
    const CompareRequest request = requestFor(longTable, reordered);
    EXPECT_THAT(textFor(request), AllOf(HasSubstr("Suspect"), HasSubstr("a · T2 is in place 1, instead of a · T1")));
    EXPECT_EQ(first(request).survey().decisions.topOneShare(), 0.5);
    EXPECT_EQ(verdictWith(request, {"top1>=0.99"}), Verdict::Fail);
    EXPECT_EQ(verdictWith(requestFor(longTable + "c,T1,7.5\n", reordered + "c,T1,7.5\n"), {"top1>=0.99"}),
              Verdict::Fail);
}

TEST_F(Settings, TakeSoftmaxScoresInALongTableAsClasses) {
    const auto tableWith = [](const std::string& cat, const std::string& dog) {
        return "item,term,score\na,cat," + cat + "\na,dog," + dog + "\na,fox,0.2\nb,cat,0.1\nb,dog,0.2\nb,fox,0.7\n";
    };
    CompareRequest request = requestFor(tableWith("0.45", "0.35"), tableWith("0.35", "0.45"));
    EXPECT_EQ(first(request).nature().kind, OutputKind::Classes);
    EXPECT_THAT(textFor(request), HasSubstr("1 of 2 decisions changed: a · dog is in place 1, instead of a · cat"));
    EXPECT_EQ(verdictWith(request, {"changed=0"}), Verdict::Fail);
    request.standards.kinds = {parseKind("multi_label")};
    EXPECT_EQ(first(request).nature().kind, OutputKind::MultiLabel);
    EXPECT_EQ(verdictWith(requestFor(tableWith("0.504", "0.296"), tableWith("0.499", "0.301")), {}), Verdict::Pass);
}

/// Two inputs with three classes. The format gets the input, the class, the score, its logarithm and a logit.
std::string longTableOf(const std::string& header, const std::string& format, const std::array<double, 6>& scores) {
    std::string table = header + "\n";
    for (std::size_t i = 0; i < scores.size(); ++i) {
        const double logarithm = std::log(scores.at(i));
        table += fmt::format(fmt::runtime(format + "\n"), i / 3, i % 3, scores.at(i), logarithm, logarithm + 3);
    }
    return table;
}

TEST_F(Settings, FindAChangedAnswerInEveryLayoutOfALongTable) {
    const std::vector<std::pair<std::string, std::string>> layouts = {{"id,class,score", "s{0},{1},{2}"},
                                                                      {"id,class,score", "{0},{1},{2}"},
                                                                      {"protein,class,score", "p{0},{1},{2}"},
                                                                      {"split,id,class,score", "test,s{0},c{1},{2}"},
                                                                      {"class,id,score", "c{1},s{0},{2}"},
                                                                      {"id,class,score", "s{0},c{1},{3}"},
                                                                      {"id,class,logits", "s{0},c{1},{4}"},
                                                                      {"class,model,id,logits", "c{1},m,s{0},{4}"},
                                                                      {"id,class,position,logits", "s,{1},{0},{4}"},
                                                                      {"id,position,class,score", "s,{0},{1},{2}"},
                                                                      {"variable,value", "c{1},{2}"}};
    for (const auto& [header, format] : layouts) {
        SCOPED_TRACE(header + " " + format);
        CompareRequest request = requestFor(longTableOf(header, format, {0.403, 0.399, 0.198, 0.1, 0.2, 0.7}),
                                            longTableOf(header, format, {0.399, 0.403, 0.198, 0.1, 0.2, 0.7}));
        EXPECT_THAT(textFor(request), HasSubstr("1 of 2 decisions changed"));
        EXPECT_EQ(verdictWith(request, {}), Verdict::Fail);
        EXPECT_EQ(verdictWith(request, {"changed=0"}), Verdict::Fail);
        request.standards.kinds = {parseKind("classes")};
        EXPECT_EQ(verdictWith(request, {"top1>=0.99"}), Verdict::Fail);
        request = requestFor(longTableOf(header, format, {0.403, 0.399, 0.198, 0.1, 0.2, 0.7}),
                             longTableOf(header, format, {0.4031, 0.3989, 0.198, 0.1, 0.2, 0.7}));
        EXPECT_EQ(verdictWith(request, {}), Verdict::Pass);
    }
}

TEST_F(Settings, KeepTheItemsOfALongTableApartWhateverElseIsSet) {
    const std::string reference = longTableOf("id,class,score", "s{0},1{1},{2}", {0.403, 0.399, 0.198, 0.1, 0.2, 0.7});
    const std::string candidate = longTableOf("id,class,score", "s{0},1{1},{2}", {0.399, 0.403, 0.198, 0.1, 0.2, 0.7});
    CompareRequest request = requestFor(reference, candidate);
    EXPECT_THAT(textFor(request), HasSubstr("s0 · class 11 is in place 1, instead of s0 · class 10"));
    request.outputs["id"].excluded = true;
    EXPECT_EQ(verdictWith(request, {"changed=0"}), Verdict::Fail);

    request = requestFor(reference, candidate);
    request.labels = scratch.write("labels", "1\n0\n0\n0\n0\n1\n");
    request.standards.kinds = {parseKind("classes")};
    EXPECT_THAT(errorFor(request), HasSubstr("Labels cannot be used with the kind classes"));

    for (const std::string file : {"/1.csv", "/2.csv"}) {
        scratch.write("a" + file, reference);
        scratch.write("b" + file, candidate);
    }
    EXPECT_THAT(textFor({scratch.path("a"), {{scratch.path("b")}}}), HasSubstr("2 of 4 decisions changed"));
}

TEST_F(Settings, FindAChangedAnswerInALongTableWithoutAHeader) {
    const auto tableOf = [](double first, double second, const std::string& format = "{0},{1},{2}") {
        return longTableOf("", format, {first, second, 0.198, 0.1, 0.2, 0.7});
    };
    const CompareRequest flipped = requestFor(tableOf(0.403, 0.399), tableOf(0.399, 0.403));
    EXPECT_THAT(textFor(flipped), HasSubstr("1 of 2 decisions changed"));
    EXPECT_EQ(verdictWith(flipped, {}), Verdict::Fail);
    EXPECT_EQ(verdictWith(requestFor(tableOf(0.403, 0.399), tableOf(0.4031, 0.3989)), {}), Verdict::Pass);
    EXPECT_EQ(verdictWith(
                  requestFor(tableOf(0.403, 0.399, "{0}0001,{1},{2}"), tableOf(0.4031, 0.3989, "{0}0002,{1},{2}")), {}),
              Verdict::Fail);
}

TEST_F(Settings, NameTheItemOfALongTableThatHasNaN) {
    EXPECT_THAT(textFor(requestFor("id,class,score\na,cat,0.9\na,dog,0.1\nb,cat,0.2\nb,dog,0.8\n",
                                   "id,class,score\na,cat,0.9\na,dog,nan\nb,cat,0.2\nb,dog,0.8\n")),
                HasSubstr(": a has NaN"));
}

TEST_F(Settings, MatchLabelsWithNumberedRowsAndWithFiles) {
    const std::string table = "id,cat,dog\n0,0.9,0.1\n1,0.2,0.8\n2,0.3,0.7\n";
    CompareRequest request = requestFor(table, table);
    request.labels = scratch.write("labels", "id,label\n1,1\n2,1\n0,0\n");
    EXPECT_EQ(first(request).classification->referenceCorrect, 3);
    request = {scratch.path("a"), {{scratch.path("b")}}};
    for (const std::string side : {"a", "b"}) {
        scratch.write(side + "/img2.npy", npyBytes({1, 2}, {0.75, 0.25}));
        scratch.write(side + "/img10.npy", npyBytes({1, 2}, {0.25, 0.75}));
    }
    request.labels = scratch.write("labels", "file,label\nval/img10.jpg,1\nval/img2.jpg,0\n");
    EXPECT_EQ(first(request).classification->referenceCorrect, 2);
    request.labels = scratch.write("labels", "file,label\nimg10,1\nother,0\n");
    EXPECT_THAT(errorFor(request), HasSubstr("no label for the row \"img2\""));
}

TEST_F(Settings, ExcludeOneOutputOfAFolder) {
    for (const std::string file :
         {"cpu/a_0", "cpu/a_1", "cpu/b_0", "cpu/b_1", "npu/a_0", "npu/a_1", "npu/b_0", "npu/b_1"}) {
        scratch.write(file + ".npy", npyBytes({1}, {file == "npu/b_1" ? 9.5 : 0.5}));
    }
    CompareRequest request = folders();
    request.outputs["output_1"].excluded = true;
    EXPECT_THAT(compare(request).assessment().leftOut, ElementsAre("npu:output_1"));
}

using Patterns = Compare;

TEST_F(Patterns, ShowAMissingFileOnEitherSideEvenInTheExport) {
    const std::string cpuA = scratch.write("cpu_a.json", "[0.5]");
    const std::string cpuB = scratch.write("cpu_b.json", "[0.5]");
    const CompareRequest request = withPatternsRestored({cpuA, {{cpuB}, {scratch.write("npu_a.json", "[0.5]")}}});
    EXPECT_EQ(request.candidates.at(0).path, scratch.path("npu_*.json"));
    EXPECT_THAT(toCsv(exportTable(compare(request))),
                AllOf(HasSubstr("suspect"), HasSubstr("does not have the output b")));
    EXPECT_EQ(compare(withSwapped(request, 0)).verdict(), Verdict::Suspect);
}

using Diagnosing = Compare;

TEST_F(Diagnosing, SeesFloat16InTextWithTheShortestDigitsOfFloat32) {
    CompareRequest request =
        requestFor("[0.45241, 0.23555, 0.31207, 0.66311]", "[0.45239258, 0.2355957, 0.31201172, 0.66308594]");
    request.tolerance = 1e-5;
    EXPECT_THAT(textFor(request), AllOf(HasSubstr("rounded to float16"), Not(HasSubstr("HF32 or TF32 may be on"))));
}

TEST_F(Diagnosing, NamesTheOneValueThatStandsOutFromNoiseAtTheLimit) {
    const Values reference = uniformValues(2000);
    Values candidate = withNoise(reference, 5e-3);
    candidate[7] = reference[7] + 0.011;
    candidate[1452] = reference[1452] - 0.168;
    EXPECT_THAT(textFor(requestFor(npyBytes({4, 500}, reference), npyBytes({4, 500}, candidate))),
                HasSubstr("1 of 2,000 values are wrong, and the worst is at [2, 452]"));
}

TEST_F(Diagnosing, BlamesFloat16ForHidingASlightVariation) {
    Values reference = uniformValues(64);
    std::ranges::transform(reference, reference.begin(), [](double value) { return 293 + value / 2; });
    Values candidate = reference;
    std::ranges::transform(reference, candidate.begin(), [](double value) { return std::round(4 * value) / 4; });
    const Comparison result = first(requestFor(npyBytes({64}, reference), npyBytes({64}, candidate)));
    EXPECT_EQ(result.verdict(), Verdict::Suspect);
    EXPECT_THAT(result.diagnoses, testing::Contains(testing::Field(&Diagnosis::id, "fp16_grid")));
    EXPECT_THAT(result.diagnoses, Not(testing::Contains(testing::Field(&Diagnosis::id, "unexplained"))));
}

}  // namespace
}  // namespace npuwb::test
