#include <sys/stat.h>

#include <fstream>
#include <thread>

#include "core/accuracy/dropped_files.h"
#include "core/accuracy/report/document.h"
#include "core/report/output_file.h"
#include "tests/core/accuracy/comparing.h"

namespace npuwb::test {
namespace {

using Pairing = Compare;

TEST_F(Pairing, ComparesEveryOutputWithTheMainOneFirst) {
    const CompareRequest request =
        requestFor(R"({"boxes": [1.5], "device": "cpu", "seconds": 9, "predictions": {"p": [0.1]}, "word": "cat"})",
                   R"({"boxes": [NaN], "device": "npu", "seconds": 2, "p": [0.1], "word": "dog"})");
    EXPECT_THAT(outputsFor(request), ElementsAre("predictions.p", "boxes", "word"));
    EXPECT_THAT(compare(request).assessment().leftOut, ElementsAre("npu:device", "npu:seconds"));
    EXPECT_THAT(compare(request).assessment().problems(),
                ElementsAre("npu:boxes:nonfinite", "npu:word:fail", "npu:boxes:suspect"));
}

TEST_F(Pairing, MakesAGapOfWhatItCannotRead) {
    for (const std::string output : {"[[1], [2, 3]]", "[]", R"([0.5, "oops", 0.25])"}) {
        const std::string file = R"({"Y_hat": [0.5], "more": )" + output + "}";
        EXPECT_EQ(verdictFor(file, file), Verdict::Suspect) << output;
    }
    EXPECT_EQ(verdictFor(R"({"Y_hat": [0.5], "more": [1]})", "[0.5]"), Verdict::Suspect);
    EXPECT_EQ(verdictFor(R"({"Y_hat": [0.5], "Y": [1]})", "[0.5]"), Verdict::Pass);
}

TEST_F(Pairing, MatchesAndShowsRowsAndColumnsByName) {
    const std::string reference =
        R"({"chains": ["a", "b"], "Y_hat": [[0.9, 0.1, 0.2], [0.3, 0.648, 0.1]], "terms": ["T1", "T2", "T3"], "titles": ["x", "y", "z"]})";
    const CompareRequest request = requestFor(
        reference,
        R"({"titles": ["z", "y", "x"], "terms": ["T3", "T2", "T1"], "chains": ["b", "a"], "Y_hat": [[0.1, 0.48, 0.3], [0.2, 0.1, 0.9]]})");
    EXPECT_THAT(textFor(request), AllOf(HasSubstr("b loses \"T2 · y\", 0.648 to 0.480"), HasSubstr("[b, T2 · y]")));
    const Json comparison = toJson(compare(request)).at("comparisons").at(0);
    EXPECT_EQ(comparison.at("worst_elements").at(0).at("names"), Json::array({"b", "T2 · y"}));
    EXPECT_EQ(comparison.at("decisions").at("changed"), 1);
}

TEST_F(Pairing, JoinsALongTableAndListsLostAndAddedRows) {
    const Comparison joined = first(requestFor("item,term,score\na,T1,0.9\na,T2,0.8\nb,T1,0.7\n",
                                               "item,term,score\nb,T1,0.7\nb,T9,0.8\na,T1,0.9\n"));
    EXPECT_EQ(joined.verdict(), Verdict::Suspect);
    EXPECT_EQ(joined.metrics().exactMatches, 2);
    EXPECT_THAT(joined.aligned().rows.lost, ElementsAre("a · T2"));
    EXPECT_THAT(joined.aligned().rows.added, ElementsAre("b · T9"));
}

TEST_F(Pairing, TakesNoFirstRowWithoutAScoreForAHeader) {
    const std::string rest = "\na,T2,0.8\nb,T1,0.7\nb,T2,0.2\n";
    EXPECT_EQ(verdictFor("item,term,score\na,T1," + rest, "item,term,score\na,T1," + rest), Verdict::Suspect);
    EXPECT_THAT(errorFor(requestFor("item,term,score\na,T1,about 0.9" + rest, "item,term,score\na,T1,0.1" + rest)),
                HasSubstr("line 2"));
}

TEST_F(Pairing, MatchesColumnsWhoseTitlesDifferInCase) {
    EXPECT_EQ(verdictFor("file,cat,dog\na,0.9,0.1\nb,0.2,0.8\n", "FILE,DOG,CAT\na,0.1,0.9\nb,0.8,0.2\n"),
              Verdict::Pass);
}

TEST_F(Pairing, NeverLetsTextGoUncompared) {
    EXPECT_EQ(verdictFor("file,species,p\na,cat,0.9\nb,dog,0.8\n", "file,species,p\na,cat,0.9\nb,cat,0.8\n"),
              Verdict::Fail);
    // Predicted labels are no names, even where each occurs once.
    EXPECT_EQ(verdictFor("label,p\ncat,0.9\ndog,0.8\n", "label,p\ndog,0.8\ncat,0.9\n"), Verdict::Fail);
    EXPECT_EQ(verdictFor(R"({"who": ["a", "b"], "p": [0.1, 0.1]})", R"({"who": ["a", "a"], "p": [0.1, 0.1]})"),
              Verdict::Suspect);
    EXPECT_EQ(verdictFor(R"({"who": ["a", "b"], "p": [0.1, 0.2]})", R"({"who": ["b"], "p": [0.1, 0.2]})"),
              Verdict::Suspect);
    EXPECT_EQ(verdictFor(R"(["007", "12"])", R"(["7", "12"])"), Verdict::Fail);
    EXPECT_EQ(verdictFor("the cat sat\non a mat\n", "the cat sat\non a hat\n"), Verdict::Fail);
    EXPECT_EQ(verdictFor("file,class,p\na,500,0.9\nb,700,0.8\n", "file,class,p\na,501,0.9\nb,700,0.8\n"),
              Verdict::Fail);
    EXPECT_EQ(verdictFor(R"([{"dets": [{"p": 0.9}]}, {"dets": []}])", R"([{"dets": []}, {"dets": [{"p": 0.9}]}])"),
              Verdict::Fail);
}

TEST_F(Pairing, SkipsNoRowAndNoColumnThatHoldsAnAnswer) {
    for (const auto& [reference, candidate] : std::vector<std::pair<std::string, std::string>>{
             {"token,p\nplay,0.9\n##ing,0.8\nwell,0.7\n", "token,p\nplay,0.9\n##ing,0.1\nwell,0.7\n"},
             {"a.jpg,cat\nb.jpg,dog\nc.jpg,dog\n", "a.jpg,fox\nb.jpg,dog\nc.jpg,dog\n"},
             {"one two\n\nthree\nfour\n", "one two\nthree\n\nfour\n"},
             {"file,idx,p\na,7,0.9\nb,7,0.8\n", "file,idx,p\na,3,0.9\nb,4,0.8\n"},
             {"file,text,p\na,1234.50,0.9\nb,99.10,0.8\n", "file,text,p\na,1239.50,0.9\nb,99.10,0.8\n"},
             {"file,code,p\na,007,0.9\nb,12,0.8\n", "file,code,p\na,7,0.9\nb,12,0.8\n"},
             {R"({"text": ["1234.50"]})", R"({"text": ["1239.50"]})"},
             {R"({"p": [0.5], "loss": 0.7})", R"({"p": [0.5], "loss": NaN})"},
             {R"({"p": [0.5], "error": null})", R"({"p": [0.5], "error": "ACL 507011"})"},
             {R"({"p": [0.5], "result": {"end_time": 3.2}})", R"({"p": [0.5], "result": {"end_time": 0.1}})"},
             {R"({"p": [0.5], "file": "a.jpg"})", R"({"p": [0.5], "file": "b.jpg"})"}}) {
        EXPECT_EQ(verdictFor(reference, reference), Verdict::Pass) << reference;
        EXPECT_NE(verdictFor(reference, candidate), Verdict::Pass) << candidate;
    }
}

TEST_F(Pairing, DoubtsOneIdenticalFileOfAPattern) {
    const Values values = uniformValues(100);
    for (const std::string name : {"cpu_a", "cpu_b", "npu_a", "npu_b"}) {
        scratch.write(name, npyBytes({100}, name == "npu_a" ? withNoise(values, 1e-5) : values));
    }
    EXPECT_THAT(compare({scratch.path("cpu_*"), {{scratch.path("npu_*"), "fp16"}}}).assessment().problems(),
                ElementsAre("fp16:b:suspect"));
}

TEST_F(Pairing, LeavesOutAColumnOrNamesThatAreExcluded) {
    CompareRequest request = requestFor("path,p,q,latency\ncpu/a,0.9,0.2,7.5\ncpu/b,0.8,0.3,8.5\n",
                                        "path,p,q,latency\nnpu/a,0.9,0.2,1.5\nnpu/b,0.8,0.3,2.5\n");
    EXPECT_EQ(compare(request).verdict(), Verdict::Fail);
    request.outputs["latency"].excluded = true;
    EXPECT_THAT(first(request).reason.text(), HasSubstr("paired by position"));
    request.outputs["path"].excluded = true;
    EXPECT_EQ(compare(request).verdict(), Verdict::Pass);
}

TEST_F(Pairing, ReadsAnObjectByIdAsRowsUnlessAKeyIsAskedFor) {
    CompareRequest request =
        requestFor(R"({"img1": [0.1, 0.7], "img2": [0.3, 0.2]})", R"({"img2": [0.3, 0.9], "img1": [0.1, 0.7]})");
    EXPECT_THAT(first(request).reason.text(), HasSubstr("img2 gains class 1"));
    request.key = "img1";
    EXPECT_EQ(compare(request).verdict(), Verdict::Pass);
    EXPECT_THAT(outputsFor(requestFor(R"({"output_0": [0.1], "output_1": [0.3]})",
                                      R"({"output_1": [0.3], "output_0": [0.1]})")),
                ElementsAre("output_0", "output_1"));
    EXPECT_EQ(verdictFor(R"({"img1": [0.1], "img2": [0.3]})", R"({"img1": [0.1], "img2": null})"), Verdict::Suspect);
}

TEST_F(Pairing, AnswersShortlyForManyIds) {
    std::string file;
    for (int id = 0; id < 20'000; ++id) {
        file += (id == 0 ? "{\"" : ", \"") + std::to_string(id) + ".jpg\": [0.25, 0.75]";
    }
    const CompareRequest request = requestFor(file + "}", file + ", \"other\": [0.5, 0.5]}");
    EXPECT_EQ(first(request).tensors().shape(), (Shape{20'000, 2}));
    EXPECT_LT(textFor(request).size(), 3000);
}

TEST_F(Pairing, MatchesLabelsByTheNamesOfRowsAndColumns) {
    CompareRequest request =
        requestFor("file,cat,dog\na,0.9,0.1\nb,0.2,0.8\nc,0.6,0.4\n", "file,cat,dog\nb,0.2,0.8\na,0.9,0.1\n");
    for (const char* labels : {"file,label\nc,dog\nb,dog\na,cat\n", "[0, 1, 1]", "file,dog,cat\nb,1,0\na,0,1\n"}) {
        request.labels = scratch.write("labels", labels);
        EXPECT_EQ(first(request).classification->candidateAccuracy(), 1) << labels;
    }
}

TEST_F(Pairing, CoversSubfoldersEveryKeyAndFilesThatCannotBeRead) {
    for (const std::string side : {"cpu/", "npu/"}) {
        scratch.write(side + "a.npy", npyBytes({2}, {0.5, 0.25}));
        scratch.write(side + "wide.npy", npyBytes({3}, {0.5, 0.25, 1}));
        scratch.write(side + "val/x.json", R"({"boxes": [1.5], "scores": [0.5]})");
        scratch.write(side + "run.log", side);
    }
    EXPECT_THAT(outputsFor(folders()), ElementsAre("a", "wide", "val/output_0/boxes", "val/output_0/scores"));
    EXPECT_EQ(compare(folders()).verdict(), Verdict::Pass);
    for (const char* extra : {"test/y.npy", "more.pkl", "a.csv"}) {
        scratch.write(std::string("cpu/") + extra, npyBytes({1}, {1}));
        CompareRequest request = folders();
        EXPECT_EQ(compare(request).verdict(), Verdict::Suspect) << extra;
        request.outputs[extra].excluded = true;
        EXPECT_EQ(compare(request).verdict(), Verdict::Pass) << extra;
        std::remove(scratch.path(std::string("cpu/") + extra).c_str());
    }
}

TEST_F(Pairing, NamesOutputsAfterTheStarOfAPattern) {
    std::vector<std::string> paths;
    for (const std::string side : {"cpu", "npu"}) {
        paths.push_back(scratch.write(side + "_EC_scores.json", "[0.5, 0.25]"));
        paths.push_back(scratch.write(side + "_MF_scores.json", R"({"Y_hat": [0.75]})"));
    }
    CompareRequest request{scratch.path("cpu_*_scores.json"), {{scratch.path("npu_*_scores.json")}}};
    EXPECT_THAT(outputsFor(request), ElementsAre("EC", "MF"));
    EXPECT_EQ(withPatternsRestored({paths[0], {{paths[1]}, {paths[2]}, {paths[3]}}}), request);
    EXPECT_EQ(withDroppedFiles({}, {paths[3], paths[0], paths[2], paths[1]}), request);
    EXPECT_THAT(errorOf([&] { OutputFile(paths[3], request.paths()); }), HasSubstr("never overwritten"));
    scratch.write("cpu_BP_scores.json", "[0.5]");
    EXPECT_THAT(textFor(request), AllOf(HasSubstr("Suspect"), HasSubstr("does not have them: BP")));
    request.key = "MF";
    EXPECT_EQ(compare(request).verdict(), Verdict::Pass);
    request.candidates[0].path = scratch.path("none_*");
    EXPECT_THAT(errorFor(request), HasSubstr("no file matches"));
}

TEST_F(Pairing, ReadsAPipeOnceEvenForTheReport) {
    const std::string pipe = scratch.path("pipe");
    ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
    const std::jthread writer([&] { std::ofstream(pipe) << npyBytes({2}, {0.5, 0.25}); });
    const CompareResult result = compare({scratch.write("cpu", "[0.5, 0.25]"), {{pipe}}});
    EXPECT_EQ(result.verdict(), Verdict::Pass);
    EXPECT_FALSE(compareReport(result).blocks.empty());
}

TEST_F(Pairing, NeverLoosensTheToleranceByAccident) {
    for (const char* name : {"npu_no_bf16", "npu_bf16_off", "bf16_vs_fp16", "npu_without-bfloat16", "npu_不用bf16"}) {
        EXPECT_EQ(first(requestFor("[1.5]", "[1.53]", name)).verdict(), Verdict::Fail) << name;
    }
    EXPECT_EQ(first(requestFor("[1.5]", "[1.53]", "npu_bf16")).verdict(), Verdict::Pass);
    EXPECT_EQ(first({scratch.write("bf16_net_cpu", "[1.5]"), {{scratch.write("bf16_net_npu", "[1.53]")}}}).verdict(),
              Verdict::Fail);
}

}  // namespace

}  // namespace npuwb::test
