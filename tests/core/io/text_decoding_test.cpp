#include "core/io/text_decoding.h"

#include "core/base/unicode.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

std::string decoded(const std::string& bytes, const std::string& encoding = {}) {
    return decodeText(bytesInMemory("f", bytes), {.encoding = parseEncoding(encoding)})->slice(0, 1U << 30U);
}

std::string encoded(const std::string& text, const char* encoding) {
    return convertText(text, "UTF-8", encoding).value();
}

TEST(TextDecoding, TakesTheMarkThenTheUsersChoiceThenTheBytesAsTheyAre) {
    const std::string text = "分数,0.5\n1,2\n";
    EXPECT_EQ(decoded("\xEF\xBB\xBF" + text, "GBK"), text);
    EXPECT_EQ(decoded("\xFF\xFE" + encoded(text, "UTF-16LE"), "GBK"), text);
    EXPECT_EQ(decoded("\xFE\xFF" + encoded(text, "UTF-16BE")), text);
    EXPECT_EQ(decoded(encoded(text, "GBK"), "gbk"), text);
    EXPECT_EQ(decoded(encoded(text, "UTF-16LE"), "utf_16"), text);
    EXPECT_EQ(decoded("caf\xE9", "latin-1"), "café");
    EXPECT_EQ(decoded(encoded(text, "GBK")), encoded(text, "GBK"));
}

TEST(TextDecoding, KeepsACharacterThatLiesAcrossTwoBlocks) {
    const std::string text = std::string((1U << 20U) - 1, '0') + "分\n";
    EXPECT_EQ(decoded(encoded(text, "GBK"), "GBK"), text);
}

TEST(TextDecoding, RefusesWhatIsCutOrIsNoText) {
    EXPECT_THAT(errorOf([] { decoded("\xFF\xFE" + encoded("1,2\n", "UTF-16LE") + "x"); }), HasSubstr("truncated"));
    EXPECT_THAT(errorOf([] { parseEncoding("klingon"); }), HasSubstr("no encoding \"klingon\""));
    EXPECT_THAT(errorOf([] { parseEncoding("-"); }), HasSubstr("no encoding"));
    EXPECT_EQ(decodeText(bytesInMemory("f", rawBytes<float>({1, 2, 3})), {}), nullptr);
    EXPECT_EQ(decodeText(bytesInMemory("f", rawBytes<float>({1, 2, 3})), {.encoding = "GBK"}), nullptr);
}

TEST(TextDecoding, AStrayByteSpoilsOnlyItself) {
    EXPECT_EQ(displayable("内存\xFF不足"), "内存\\xff不足");
    EXPECT_EQ(decoded(encoded("内存", "GBK") + "\xFF" + encoded("不足", "GBK"), "GBK"), "内存\uFFFD不足");
    EXPECT_NE(displayable(encoded("猫", "GBK")), displayable(encoded("狗", "GBK")));
}

TEST(TerminalCodes, AreDroppedInAllTheirForms) {
    EXPECT_EQ(withoutTerminalCodes("\x1b[1;31ma\x1b[0m\x1b[?25lb\b\x1b]0;title\ac\x1b(Bd\x1b"), "abcd");
}

}  // namespace

}  // namespace npuwb::test
