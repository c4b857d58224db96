#include "core/report/paper.h"

#include <filesystem>

#include "core/base/strings.h"
#include "core/project/migration.h"
#include "core/project/sample_project.h"
#include "core/report/document_json.h"
#include "tests/ui/window_fixture.h"
#include "ui/report/pdf_renderer.h"

namespace npuwb::test {
namespace {

class Paper : public testing::Test {
protected:
    std::vector<std::string> pagesOf(const Document& document) const {
        ui::renderPdf(parseDocument(*bytesInMemory("saved", serialise(document))), {scratch.path("r.pdf"), {}});
        const std::string text = pdfText(scratch.path("r.pdf"));
        const std::vector<std::string_view> pages = split(text, '\f');
        return {pages.begin(), pages.end() - 1};
    }

    /// From a folder without the window's program, so that the report is saved as JSON.
    Document documentOf(std::vector<std::string> arguments) const {
        const std::string program = scratch.path("npuwb");
        if (!pathExists(program)) {
            std::filesystem::copy_file(findProgram("npuwb").value_or(""), program);
        }
        std::filesystem::remove(scratch.path("saved.pdf.json"));
        arguments.insert(arguments.end(), {"--pdf", scratch.path("saved.pdf")});
        EXPECT_LT(run(program, arguments, {{"PATH", scratch.path("nowhere")}}).status, 2);
        return parseDocument(*openFile(scratch.path("saved.pdf.json")));
    }

    static Table rows(const std::string& word, std::size_t count) {
        return {{{Message::verbatim("Header")}}, {count, {Cell::verbatim(word)}}};
    }

    Scratch scratch;
};

TEST_F(Paper, TheStampIsOnTheFirstPageAndOnThoseWithSuchData) {
    const Message title = Message::verbatim("Part");
    const std::vector<std::string> pages =
        pagesOf({.stamp = Message::verbatim("STAMP"),
                 .blocks = {Paragraph{title}, Heading{title, 1, true, true}, rows("measured", 120), Heading{title},
                            rows("madeup", 50), Heading{title, 1, true}, rows("measured", 120)}});
    ASSERT_GT(pages.size(), 6U);
    EXPECT_GT(std::ranges::count_if(pages, [](const std::string& page) { return contains(page, "madeup"); }), 1);
    for (std::size_t page = 0; page < pages.size(); ++page) {
        EXPECT_EQ(contains(pages[page], "STAMP"), page == 0 || contains(pages[page], "madeup")) << page;
    }
}

TEST_F(Paper, AReportWithoutSuchMarksIsStampedOnEveryPage) {
    const std::string heading = R"({"heading": {"text": "Part", "level": 0}})";
    const std::string saved = R"({"format": "npu-workbench-report", "version": 1, "stamp": "STAMP", "blocks": [)" +
                              join(std::vector(40, heading), ",") + "]}";
    EXPECT_THAT(pagesOf(parseDocument(*bytesInMemory("saved", saved))),
                AllOf(testing::SizeIs(testing::Gt(2)), testing::Each(HasSubstr("STAMP"))));
}

TEST_F(Paper, TheFirstPageHoldsAllOfItselfWhateverTheProjectHas) {
    const std::string name(200, 'w');
    Project project{.details = {.title = name + name, .author = name + name, .chip = name, .cannVersion = name}};
    Json reference;
    Json candidate;
    for (int output = 0; output < 12; ++output) {
        reference[std::to_string(output) + name] = {{0.9, 0.1}, {0.2, 0.8}};
        candidate[std::to_string(output) + name] = {{0.1, 0.9}, {0.8, 0.2}};
    }
    CompareRequest request{.reference = scratch.write(name + ".json", reference.dump()), .tolerance = 0.5};
    for (const char* mode : {"allow_fp32", "allow_hf32", "mixed_float16", "force_fp16"}) {
        request.candidates.push_back({scratch.write(mode + name + ".json", candidate.dump()), mode});
    }
    putComparison(project, "", request);
    Migration migration = assessMigration(project, "");
    for (AssessedStep& step : migration.steps) {
        step.state.summary = Message::verbatim(name + name);
        step.state.assessment.gaps.assign(30, {"", Message::verbatim(name + name)});
    }
    const Document document = migrationDocument(migration);
    EXPECT_THAT(pagesOf(document).front(), AllOf(HasSubstr("of 48 results"), HasSubstr("Signature")));
    scratch.write("saved.json", serialise(document));
    run("npu-workbench", {scratch.path("saved.json"), "--render-pdf", scratch.path("zh.pdf"), "--lang", "zh_CN"});
    EXPECT_THAT(std::string(split(pdfText(scratch.path("zh.pdf")), '\f').front()), HasSubstr("签名"));
}

TEST_F(Paper, AHistogramIsDrawnAgainOnlyBesideANewSeries) {
    const ChartSeries first{Message::verbatim("a"), 0, {1, 0}};
    const ChartSeries second{Message::verbatim("b"), 1, {0, 2}};
    const auto chartOf = [](const std::vector<ChartSeries>& series) {
        return ChartRow{{{.histogram = Histogram{.edges = {1, 2, 4}, .series = series}}}};
    };
    EXPECT_EQ(serialise(forPaper(
                  {.blocks = {chartOf({first}), chartOf({first}), chartOf({first, second}), chartOf({second})}})),
              serialise({.blocks = {chartOf({first}), chartOf({first, second})}}));
}

TEST_F(Paper, NoReportOfTheSampleSpeaksOfTheWindowOrRepeatsAChart) {
    const std::string unfinished = scratch.write("new.npuwb", R"({"format": "npu-workbench-project", "version": 1})");
    const Project sample = sampleProject();
    const FusionFolders& fusion = *sample.fusion.folders;
    const std::vector<std::vector<std::string>> commands = {
        {"report", "--sample"},        {"report", unfinished},
        {"compare", "--sample"},       {"loss", "--sample"},
        {"dumps", "--sample"},         {"port", "-i", sample.port->input, "--dry-run"},
        {"env", "--sample"},           {"doctor", "--sample"},
        {"devices", "--sample"},       {"graph", listFolder(sample.fusion.graphs.front()).back()},
        {"profile", fusion.on},        {"fusion", "report", fusion.off, fusion.on},
        {"runs", sample.runs.front()}, {"runs", sample.runs.back()}};
    for (const std::vector<std::string>& command : commands) {
        SCOPED_TRACE(join(command, " "));
        const Document document = documentOf(command);
        std::string text = join(pagesOf(document), " ");
        std::ranges::replace(text, '\n', ' ');
        EXPECT_THAT(text, Not(testing::ContainsRegex(
                              "[Cc]lick|Drop +(a|the)|[Pp]ress |F5|Ctrl|button|side +bar|[Ii]n +the +window[^ ]|"
                              "Export +the|(in|on +the) +(Port|Configure|Accuracy|Operators|Runs|Overview)")));
        std::set<std::string> charts;
        for (const Block& block : forPaper(document).blocks) {
            const auto* row = std::get_if<ChartRow>(&block);
            for (ChartData chart : row != nullptr ? row->charts : std::vector<ChartData>()) {
                chart.title = {};
                EXPECT_TRUE(charts.insert(serialise({.blocks = {ChartRow{{chart}}}})).second);
            }
        }
    }
}

}  // namespace
}  // namespace npuwb::test
