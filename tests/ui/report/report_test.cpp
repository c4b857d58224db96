#include <QImage>

#include "core/base/strings.h"
#include "core/io/sha256.h"
#include "core/report/document_json.h"
#include "tests/ui/window_fixture.h"
#include "ui/report/pdf_renderer.h"

namespace npuwb::test {
namespace {

const std::map<std::string, std::string> noDisplay = {
    {"DISPLAY", ""}, {"WAYLAND_DISPLAY", ""}, {"QT_QPA_PLATFORM", ""}};

std::vector<std::string> pagesOf(const std::string& pdf) {
    const std::string text = pdfText(pdf);
    const std::vector<std::string_view> pages = split(text, '\f');
    return {pages.begin(), pages.end() - 1};
}

TEST(PdfReport, IsWrittenWithNoDisplayAndIsSearchable) {
    const Scratch scratch;
    const std::string cpu = scratch.write("算子长度_cpu.json", "[[0.25, 0.75], [0.5, 0.5], [1, 0]]");
    const std::string npu = scratch.write("<b>flatten_force_fp16.json", "[[63.75, 191.25], [127.5, 127.5], [255, 0]]");
    ASSERT_EQ(run("npuwb", {"compare", cpu, npu, "--pdf", scratch.path("r.pdf")}, noDisplay).status, 1);
    const std::string text = pdfText(scratch.path("r.pdf"));
    for (const std::string& expected : std::vector<std::string>{
             "算子长度_cpu.json", "<b>flatten_force_fp16.json", sha256(*openFile(cpu)), sha256(*openFile(npu)),
             "Different scale", "Worst elements", "Absolute difference", "Method", "Page 1 of"}) {
        EXPECT_THAT(text, HasSubstr(expected));
    }
    EXPECT_LT(text.find("Fail: the candidate differs"), text.find("SHA-256"));
    EXPECT_THAT(text, Not(HasSubstr("Emulated")));
    EXPECT_THAT(readFile(scratch.path("r.pdf")), Not(HasSubstr("/Subtype /Image")));
}

TEST(PdfReport, OfTheSampleIsStampedOnEveryPageWithFigures) {
    const Scratch scratch;
    run("npuwb", {"compare", "--sample", "--pdf", scratch.path("r.pdf")}, noDisplay);
    std::vector<std::string> pages = pagesOf(scratch.path("r.pdf"));
    std::erase_if(pages,
                  [](const std::string& page) { return contains(page, "SHA-256") || contains(page, "npu_device"); });
    EXPECT_THAT(pages, AllOf(testing::SizeIs(testing::Gt(3)), testing::Each(HasSubstr("Emulated on CPU"))));
}

TEST(PdfReport, RepeatsATablesHeaderAndLosesNoRow) {
    const Scratch scratch;
    Table table{{{Message::verbatim("Header"), Align::Left}}};
    for (int row = 0; row < 120; ++row) {
        table.rows.push_back({Cell::verbatim("row" + std::to_string(row) + ".")});
    }
    ui::renderPdf({.blocks = {table}}, {scratch.path("t.pdf"), {}});
    EXPECT_THAT(pagesOf(scratch.path("t.pdf")), AllOf(testing::SizeIs(3), testing::Each(HasSubstr("Header"))));
    const std::string text = pdfText(scratch.path("t.pdf"));
    for (const auto& row : table.rows) {
        EXPECT_THAT(text, HasSubstr(row[0].display()));
    }
}

TEST(PdfReport, ListsItsChaptersWithTheirPages) {
    const Scratch scratch;
    const Table longTable{{{Message::verbatim("Header")}}, {70, {Cell::verbatim("row")}}};
    const Document document{.blocks = {Heading{Message::verbatim("Alpha"), 0}, longTable,
                                       Heading{Message::verbatim("Beta"), 0},
                                       FactList{{{Message::verbatim("Signature"), {}}}}}};
    ui::renderPdf(parseDocument(*bytesInMemory("saved", serialise(document))), {scratch.path("c.pdf"), {}});
    EXPECT_THAT(pagesOf(scratch.path("c.pdf")),
                ElementsAre(AllOf(testing::ContainsRegex("Alpha\\s+2"), testing::ContainsRegex("Beta\\s+3")),
                            HasSubstr("Alpha"), AllOf(HasSubstr("Beta"), HasSubstr("Signature"))));
}

TEST(PdfReport, OfTheSampleProjectOpensWithAPageToSign) {
    const Scratch scratch;
    ASSERT_EQ(run("npuwb", {"report", "--sample", "--pdf", scratch.path("r.pdf")}, noDisplay).status, 1);
    const std::vector<std::string> pages = pagesOf(scratch.path("r.pdf"));
    ASSERT_THAT(pages, testing::SizeIs(AllOf(testing::Gt(5), testing::Le(18))));
    EXPECT_THAT(pages.front(), AllOf(HasSubstr("Contains emulated or synthetic data"), HasSubstr("CANN version"),
                                     HasSubstr("Operators"), HasSubstr("Ported code"), HasSubstr("Absolute difference"),
                                     HasSubstr("Signature")));
    EXPECT_THAT(pages[1], HasSubstr("Contents"));
}

using Shell = WindowFixture;

TEST_F(Shell, OpensASavedReportAndExportsIt) {
    drop({scratch.write("r.pdf.json", serialise({.title = Message::verbatim("From the server"),
                                                 .blocks = {Paragraph{Message::verbatim("All is well")}}}))});
    waitUntilIdle();
    EXPECT_THAT(pageText(), HasSubstr("All is well"));
    answerFileDialog(scratch.path("out.pdf"));
    click("exportPdf");
    waitUntilIdle();
    EXPECT_THAT(pdfText(scratch.path("out.pdf")), HasSubstr("All is well"));
}

TEST_F(Shell, SaysWhatAFileThatItCannotOpenSeemsToBe) {
    answerFileDialog(scratch.write("scores.mat", "\x89HDF\r\n"));
    click("open");
    EXPECT_THAT(errorText(), HasSubstr("scores.mat: this is a MATLAB file"));
}

TEST_F(Shell, ShowsEachStepsStateAndWhatToDoNext) {
    click("loadSample");
    waitUntilIdle();
    window->showPage("overview");
    waitUntilIdle();
    EXPECT_THAT(pageText(),
                AllOf(HasSubstr("Fail: the chosen mode force_fp16 differs from the reference"),
                      HasSubstr("Next: Try the suggestions on the Operators page"), HasSubstr("Emulated on CPU")));
}

TEST(Application, SavesAScreenshotOrSaysWhyItCannotStart) {
    const Scratch scratch;
    const std::string picture = scratch.path("s.png");
    EXPECT_EQ(
        run("npu-workbench", {"--sample", "--theme", "dark", "--size", "1366x768", "--screenshot", picture}, noDisplay)
            .status,
        0);
    EXPECT_EQ(QImage(QString::fromStdString(picture)).size(), QSize(1366, 768));
    EXPECT_THAT(run("npu-workbench", {"--page", "nowhere", "--screenshot", picture}, noDisplay).errors,
                HasSubstr("overview, environment, port, configure, accuracy, loss, operators, fusion"));
    EXPECT_THAT(run("npu-workbench", {}, noDisplay).errors, HasSubstr("no display"));
}

}  // namespace
}  // namespace npuwb::test
