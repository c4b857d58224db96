
#include "core/base/json.h"
#include "core/base/text_converter.h"
#include "core/io/sample_files.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

using Arguments = std::vector<std::string>;

Json jsonOfCommand(Arguments arguments) {
    arguments.emplace_back("--json");
    const CommandResult done = run("npuwb", arguments);
    EXPECT_LT(done.status, 2) << done.errors;
    return Json::parse(done.output);
}

TEST(Output, EveryCommandSaysWhichReportItWrote) {
    const Scratch scratch;
    const std::string fusion = unpackSample("fusion");
    for (Arguments arguments : std::vector<Arguments>{{"compare", "--sample"},
                                                      {"loss", "--sample"},
                                                      {"dumps", "--sample"},
                                                      {"doctor", "--sample"},
                                                      {"env", "--sample"},
                                                      {"devices", "--sample"},
                                                      {"setup", "--arch", "aarch64"},
                                                      {"config"},
                                                      {"config", "--list"},
                                                      {"port", "-i", unpackSample("project"), "--dry-run"},
                                                      {"graph", fusion + "/on/classifier/graphs"},
                                                      {"profile", fusion + "/on"},
                                                      {"fusion", "report", fusion + "/off", fusion + "/on"}}) {
        SCOPED_TRACE(arguments.front());
        arguments.insert(arguments.end(), {"--pdf", scratch.path("report.pdf"), "--force"});
        const std::string written = jsonOfCommand(arguments).at("written").at("report");
        EXPECT_THAT(written, testing::StartsWith(scratch.path("report.pdf")));
        EXPECT_EQ(std::remove(written.c_str()), 0);
    }
    EXPECT_EQ(jsonOfCommand({"api", "NPURunConfig"}).at("written"), Json::object());
}

TEST(Output, TheAssessmentListsChecksGapsAndWhatWasLeftOut) {
    const Scratch scratch;
    const Json json =
        jsonOfCommand({"compare", scratch.write("cpu.json", R"({"a": [1, 2], "b": [3, 4], "c": [5, 6]})"),
                       scratch.write("npu.json", R"({"a": [1, 2], "c": [0, 0]})"), "--all-keys", "--exclude", "c"});
    const Json& assessment = json.at("assessment");
    EXPECT_EQ(json.at("verdict"), "suspect");
    EXPECT_EQ(assessment.at("evidence"), "given_files");
    EXPECT_EQ(assessment.at("checks").at(1).at("id"), "decisions");
    EXPECT_EQ(assessment.at("gaps").at(0).at("subject"), "npu.json:b");
    EXPECT_EQ(assessment.at("left_out"), Json::array({"npu.json:c"}));
}

TEST(Encodings, ATableGivesTheSameFiguresWithoutTheOption) {
    const Scratch scratch;
    const std::string reference = scratch.write("cpu.csv", "1.5,2\n3,4\n");
    for (const char* encoding : {"UTF-8", "GBK", "UTF-16"}) {
        const std::string table = convertText("序号,猫,狗\n1,1.5,2\n2,3,4.5\n", "UTF-8", encoding).value();
        const Json json = jsonOfCommand({"compare", reference, scratch.write("npu.csv", table)});
        EXPECT_EQ(json.at("comparisons").at(0).at("max_diff"), 0.5) << encoding;
        EXPECT_EQ(json.at("comparisons").at(0).at("count"), 4) << encoding;
    }
}

TEST(Encodings, ColumnsAreMatchedByNameBetweenUtf8AndGbk) {
    const Scratch scratch;
    const auto inGbk = [&](const char* text) {
        return scratch.write("npu.csv", convertText(text, "UTF-8", "GBK").value());
    };
    const std::string cpu = scratch.write("cpu.csv", "猫,狗\n0.1,0.9\n0.7,0.3\n");
    EXPECT_EQ(jsonOfCommand({"compare", cpu, inGbk("狗,猫\n0.9,0.1\n0.3,0.7\n")}).at("verdict"), "pass");
    const std::string swapped = inGbk("狗,猫\n0.1,0.9\n0.7,0.3\n");
    EXPECT_EQ(jsonOfCommand({"compare", cpu, swapped}).at("verdict"), "fail");
    EXPECT_EQ(jsonOfCommand({"compare", swapped, cpu}).at("verdict"), "fail");
    EXPECT_EQ(jsonOfCommand({"compare", cpu, swapped, "--encoding", "GBK"}).at("verdict"), "suspect");
    EXPECT_EQ(jsonOfCommand({"compare", scratch.write("a.csv", "0.5\n1\n"), inGbk("9\u3000\n1\n")}).at("verdict"),
              "fail");
}

TEST(Encodings, RowsAreMatchedByNameBetweenUtf8AndGbk) {
    const Scratch scratch;
    const std::string cpu = scratch.write("cpu.csv", "id,score\n猫,0.1\n狗,0.7\n");
    const auto verdictOf = [&](const char* text) {
        const std::string npu = scratch.write("npu.csv", convertText(text, "UTF-8", "GBK").value());
        return jsonOfCommand({"compare", cpu, npu}).at("verdict");
    };
    EXPECT_EQ(verdictOf("id,score\n狗,0.7\n猫,0.1\n"), "pass");
    EXPECT_EQ(verdictOf("id,score\n狗,0.1\n猫,0.7\n"), "fail");
}

TEST(Encodings, FullWidthMarksEndTheNameOfALossInGbkToo) {
    const Scratch scratch;
    for (const char* form : {"reg_loss: 0.1，loss: ", "模型 reg_loss=0.1 loss："}) {
        std::string log;
        for (int step = 0; step < 50; ++step) {
            log += "step " + std::to_string(step) + " " + form + "2.5\n";
        }
        const std::string path = scratch.write("npu.log", convertText(log, "UTF-8", "GBK").value());
        const Json candidate = jsonOfCommand({"loss", scratch.write("gpu.log", log), path}).at("candidate");
        EXPECT_EQ(candidate.at("series"), "loss") << form;
        EXPECT_EQ(candidate.at("last").at(1), 2.5) << form;
    }
}

TEST(Encodings, AReportsCommandNamesTheEncoding) {
    const Scratch scratch;
    const std::string report =
        jsonOfCommand({"loss", "--sample", "--encoding", "UTF-16LE", "--pdf", scratch.path("a.pdf")})
            .at("written")
            .at("report");
    const std::string text =
        report.ends_with(".pdf") ? run("/usr/bin/pdftotext", {report, "-"}).output : readFile(report);
    EXPECT_THAT(text, HasSubstr("UTF-16LE"));
}

TEST(Encodings, NamesAreMatchedAsBytesAndTheOptionIsNamedWhereTheyDecide) {
    const Scratch scratch;
    const auto inGbk = [&](const char* name, const char* text) {
        return scratch.write(name, convertText(text, "UTF-8", "GBK").value());
    };
    const std::string cpu = inGbk("cpu.json", R"({"猫": [1, 2], "狗": [3, 4]})");
    const std::string npu = inGbk("npu.json", R"({"狗": [3, 4], "猫": [1, 2]})");
    EXPECT_EQ(jsonOfCommand({"compare", cpu, npu, "--all-keys"}).at("verdict"), "pass");
    EXPECT_THAT(run("npuwb", {"compare", cpu, npu, "--key", "猫"}).errors, HasSubstr("--encoding"));
    EXPECT_EQ(jsonOfCommand({"compare", cpu, npu, "--key", "猫", "--encoding", "GBK"}).at("verdict"), "pass");

    const std::string project = scratch.write(
        "p.npuwb", R"({"predictions": {"reference": "cpu.json", "candidates": [{"path": "npu.json"}], "key": "猫"}})");
    EXPECT_EQ(run("npuwb", {"report", project}).status, 2);
    EXPECT_EQ(jsonOfCommand({"project", project, "--encoding", "GBK"}).at("project").at("encoding"), "GBK");
    EXPECT_EQ(run("npuwb", {"report", project}).status, 0);
}

TEST(Encodings, TheDoctorShowsALogsLinesInTheGivenEncodingAndNeverPassesOneThatItCannotRead) {
    const Scratch scratch;
    const std::string text = "EL0004: 内存不足\n";
    const std::string gbk = scratch.write("gbk.log", convertText(text, "UTF-8", "GBK").value());
    EXPECT_EQ(jsonOfCommand({"doctor", gbk}).at("primary"),
              jsonOfCommand({"doctor", scratch.write("a.log", text)}).at("primary"));
    EXPECT_THAT(run("npuwb", {"doctor", gbk, "--encoding", "GBK"}).output, HasSubstr("内存不足"));
    EXPECT_THAT(run("npuwb", {"doctor", scratch.write("stray.log", "\xFF" + text)}).output, HasSubstr("内存不足"));
    const CommandResult unmarked =
        run("npuwb", {"doctor", scratch.write("wide.log", convertText(text, "UTF-8", "UTF-16LE").value())});
    EXPECT_EQ(run("npuwb", {"doctor", scratch.path("a.log"), "--encoding", "UTF-16LE"}).status, 1);
    EXPECT_NE(unmarked.status, 0);
    EXPECT_THAT(unmarked.output + unmarked.errors, HasSubstr("--encoding"));
}

}  // namespace

}  // namespace npuwb::test
