#include "core/base/error.h"
#include "core/base/number_format.h"
#include "core/base/number_parse.h"
#include "core/base/strings.h"
#include "core/base/text_converter.h"
#include "core/base/unicode.h"
#include "core/io/delimited_text.h"
#include "core/io/text_chunks.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

TEST(NumberFormat, KeepsWhatMattersInEachStyle) {
    EXPECT_EQ(formatNumber(1.3709e-6), "1.37e-06");
    EXPECT_EQ(formatNumber(0.11193), "0.112");
    EXPECT_EQ(formatNumber(-0.0), "0");
    EXPECT_EQ(formatNumber(nan), "NaN");
    EXPECT_EQ(formatNumber(-inf, NumberStyle::Percent), "-Inf");
    EXPECT_EQ(formatNumber(1e-5, NumberStyle::Setting), "1e-05");
    EXPECT_EQ(formatNumber(2.5e-3, NumberStyle::Setting), "2.5e-03");
    EXPECT_EQ(formatNumber(-0.0125, NumberStyle::Points), "-1.25");
    EXPECT_EQ(formatCount(1234567), "1,234,567");
    EXPECT_EQ(formatNumber(1999.7, NumberStyle::Count), "2,000");
    EXPECT_EQ(formatBytes(1536), "1.5 KiB");
}

TEST(NumberFormat, NeverRoundsToPerfect) {
    EXPECT_EQ(formatNumber(0.999995, NumberStyle::Cosine), "1 − 5.0e-06");
    EXPECT_EQ(formatNumber(0.99982, NumberStyle::Cosine), "0.99982");
    EXPECT_EQ(formatNumber(1 - 6.5e-14, NumberStyle::Cosine), "1 − 6.5e-14");
    EXPECT_EQ(formatNumber(1, NumberStyle::Cosine), "1");
    EXPECT_EQ(formatNumber(0.9999998, NumberStyle::Percent), "99.999980 %");
    EXPECT_EQ(formatNumber(2e-7, NumberStyle::Percent), "0.000020 %");
}

TEST(NumberParse, TakesWholeTextsOnly) {
    EXPECT_EQ(parseNumber("+1.5E3"), 1500);
    EXPECT_EQ(parseNumber("−2,5", ','), -2.5);
    EXPECT_EQ(parseNumber("1e999"), inf);
    EXPECT_EQ(parseNumber("-Infinity"), -inf);
    for (const char* text : {"", "1.5x", "1,5", "+-1", "0x10", " 1"}) {
        EXPECT_EQ(parseNumber(text), std::nullopt) << text;
    }
}

TEST(Message, LeavesPlaceholdersInArgumentsAlone) {
    EXPECT_EQ(msg("{} has {}", "a{}b%1", 3).text(), "a{}b%1 has 3");
    EXPECT_EQ(plural(1, "{} file", "{} files", 1).text(), "1 file");
    EXPECT_EQ(Message::fact("use {x}").text(), "use {x}");
    EXPECT_EQ(listOf({"a", "b", "c"}, 2).text(), "a, b and 1 more");
    EXPECT_TRUE(joinMessages({{}, {}}).empty());
}

TEST(Message, IsTranslatedWhenRendered) {
    const Message message = msg("Page {} of {}", 2, 7);
    EXPECT_EQ(message.text(Language::English), "Page 2 of 7");
    EXPECT_EQ(message.text(Language::Chinese), "第 2 页，共 7 页");
    EXPECT_EQ(Message::verbatim("pass").text(Language::Chinese), "pass");
    EXPECT_THAT(errorOf([] { languageFromCode("fr"); }), HasSubstr("zh_CN"));
}

TEST(Catalogue, ReadsContinuedAndPluralEntriesButNotFuzzyOnes) {
    const Catalogue catalogue = parseCatalogue(
        "msgid \"\"\n\"a \\\"b\\\"\"\nmsgstr \"甲\"\n\"\\n乙\"\n\n"
        "msgid \"one\"\nmsgid_plural \"many\"\nmsgstr[0] \"个\"\n\n"
        "#, fuzzy\nmsgid \"old\"\nmsgstr \"旧\"\n\nmsgid \"new\"\nmsgstr \"\"\n");
    EXPECT_EQ(catalogue, (Catalogue{{"a \"b\"", "甲\n乙"}, {"one", "个"}, {"many", "个"}}));
}

TEST(Strings, QuoteForAShell) {
    const std::string awkward = "a b'c $(d) \"e\"";
    EXPECT_EQ(run("sh", {"-c", "printf %s " + shellWord(awkward)}).output, awkward);
    EXPECT_EQ(shellWord("mode=a/b.npy"), "mode=a/b.npy");
}

TEST(Strings, SortNaturally) {
    std::vector<std::string> names = {"img10", "img2", "img02", "img", "a3"};
    std::ranges::sort(names, naturalLess);
    EXPECT_THAT(names, ElementsAre("a3", "img", "img02", "img2", "img10"));
}

TEST(TextEncoding, MakesAnyBytesSafeToShow) {
    EXPECT_EQ(displayable("\xB7\xD6"), "\\xb7\\xd6");
    EXPECT_EQ(displayable("caf\xE9"), "caf\\xe9");
    EXPECT_EQ(displayable("a\x1b[31m"), "a?[31m");
    EXPECT_EQ(terminalWidth("a分é"), 4);
}

TEST(TextChunks, PlaceAnErrorByLineAndCharacter) {
    EXPECT_STREQ(errorAt(*bytesInMemory("f.txt", "a\r\nb\r分x"), 8, msg("bad")).what(), "f.txt, line 3, column 2: bad");
}

TEST(DelimitedText, SplitsQuotedCells) {
    std::vector<std::string_view> cells;
    splitCells(R"( "a,b" , 2 ,,"")", ',', cells);
    EXPECT_THAT(cells, ElementsAre("a,b", "2", "", ""));
    splitCells("  1 \t 2  ", ' ', cells);
    EXPECT_THAT(cells, ElementsAre("1", "2"));
}

TEST(DelimitedText, WritesNoFormula) {
    EXPECT_EQ(csvText("=cmd()"), "'=cmd()");
    EXPECT_EQ(csvText("-1.5"), "-1.5");
    EXPECT_EQ(csvText("a,\"b\""), "\"a,\"\"b\"\"\"");
}

}  // namespace
}  // namespace npuwb::test
