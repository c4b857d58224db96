#include "core/io/zip_archive.h"
#include "core/report/document_json.h"
#include "core/report/document_text.h"
#include "core/report/table_export.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

Table exampleTable() {
    return {{{msg("File"), Align::Left}, {msg("Max diff")}},
            {{Cell::verbatim("预测"), Cell::number(0.1 + 0.2)},
             {Cell::verbatim("=cmd()"), Cell::number(nan)},
             {Cell::status(Verdict::Fail), Cell::number(std::nullopt)}}};
}

Document parse(const std::string& text) {
    return parseDocument(*bytesInMemory("report.json", text));
}

TEST(Document, SurvivesSavingWithItsMessagesUntranslated) {
    const ChartData chart{.histogram = Histogram{.edges = {1, 2, 4},
                                                 .series = {{msg("pass"), 3, {5, 0}, 1, 2}},
                                                 .markers = {{msg("limit {}", 3), 3}}}};
    const Document document{msg("Page {} of {}", 1, 2),
                            {},
                            msg("Emulated on CPU"),
                            {Heading{msg("Method"), 2}, Callout{Tone::Bad, msg("fail"), {msg("pass")}}, exampleTable(),
                             ChartRow{{chart}}, Code{{}, "x = 1"}}};
    const std::string saved = serialise(document);
    const Document loaded = parse(saved);
    EXPECT_EQ(loaded.title, document.title);
    EXPECT_EQ(toTerminalText(loaded.blocks), toTerminalText(document.blocks));
    EXPECT_EQ(serialise(loaded), saved);
    EXPECT_TRUE(isSavedDocument(*bytesInMemory("f", saved)));
}

TEST(Document, OfVersionOneStillOpens) {
    const Document document =
        parse(R"({"format":"npu-workbench-report","version":1,"title":{"source":"Page {} of {}","arguments":["1","2"]},
        "blocks":[{"table":{"columns":[{"title":"x","align":"left"}],"rows":[[{"value":"NaN","style":"general","tone":"bad"}]]}}]})");
    EXPECT_EQ(document.title.text(), "Page 1 of 2");
    EXPECT_EQ(toTerminalText(document.blocks), "x\nNaN\n");
}

TEST(Document, ThatIsNewerOrDamagedIsRefused) {
    const auto errorWith = [](const std::string& rest) {
        return errorOf([&] { parse(R"({"format":"npu-workbench-report",)" + rest); });
    };
    EXPECT_THAT(errorWith(R"("version":2})"), HasSubstr("newer release"));
    EXPECT_THAT(errorWith(R"("version":1,"blocks":[{"table":{"columns":[{}],"rows":[[]]}}]})"),
                HasSubstr("wrong length"));
    EXPECT_THAT(errorWith(R"("version":1,"blocks":[{"charts":{"charts":[{"histogram":{"edges":[2,1]}}]}}]})"),
                HasSubstr("must rise"));
    EXPECT_THAT(errorWith(R"("version":1,"blo)"), HasSubstr("report.json, line 1"));
    EXPECT_THAT(errorWith(R"("x":)" + std::string(5000, '[')), HasSubstr("256"));
}

TEST(TerminalText, AlignsWideCharactersAndColoursOnlyOnRequest) {
    EXPECT_EQ(toTerminalText({exampleTable()}),
              "File    Max diff\n预测       0.300\n=cmd()       NaN\nfail           –\n");
    EXPECT_THAT(toTerminalText({exampleTable()}, {.colour = true}), HasSubstr("\x1b[31mfail"));
}

TEST(TableExport, WritesCsvForExcelInFullPrecision) {
    EXPECT_EQ(toCsv(exampleTable()),
              "\xEF\xBB\xBF"
              "File,Max diff\r\n预测,0.30000000000000004\r\n'=cmd(),NaN\r\nfail,\r\n");
}

TEST(TableExport, WritesNanAndFormulasAsTextInAWorkbook) {
    const Scratch scratch;
    saveTable(exampleTable(), {scratch.path("t.xlsx"), {}});
    const ZipArchive workbook(openFile(scratch.path("t.xlsx")));
    const auto part = [&](const std::string& name) {
        return workbook.peek(*std::ranges::find(workbook.members(), name, &ZipArchive::Member::name), 65536);
    };
    EXPECT_THAT(part("xl/sharedStrings.xml"),
                AllOf(HasSubstr("<t>NaN</t>"), HasSubstr("<t>=cmd()</t>"), HasSubstr("预测")));
    EXPECT_THAT(part("xl/worksheets/sheet1.xml"), AllOf(HasSubstr("<v>0.3"), Not(HasSubstr("<f>"))));
}

TEST(TableExport, RefusesWhatASheetCannotHold) {
    const Scratch scratch;
    const Column column{msg("File")};
    const Table tall{{column}, {1'048'576, {Cell::number(1)}}};
    const Table wide{{16'385, column}};
    const Table longCell{{column}, {{Cell::verbatim(std::string(32'768, 'x'))}}};
    for (const Table* table : {&tall, &wide, &longCell}) {
        EXPECT_THAT(errorOf([&] { saveTable(*table, {scratch.path("t.xlsx"), {}}); }), HasSubstr("Save it as CSV"));
        EXPECT_FALSE(pathExists(scratch.path("t.xlsx")));
    }
}

}  // namespace
}  // namespace npuwb::test
