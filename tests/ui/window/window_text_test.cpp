#include <QApplication>
#include <QRegularExpression>

#include "core/base/resources.h"
#include "core/base/strings.h"
#include "tests/ui/window_fixture.h"
#include "ui/theme/elision.h"
#include "ui/theme/window_sentences.h"
#include "ui/theme/window_words.h"

namespace npuwb::test {
namespace {

TEST(Elision, ShowsANumberWholeOrNotAtAll) {
    const QFontMetrics metrics(QApplication::font());
    const QRegularExpression number(R"(-?\d[\d.,e-]*)");
    const QStringList whole = {"0.123456", "-1.5e-07", "12,345", "310", "49", "256"};
    for (const char* text : {"0.123456", "from 0.123456 to -1.5e-07 in 12,345 rows", "block_310/conv_49 … of 256 rows",
                             "共 256 行，其中 49 行的误差为 0.123456"}) {
        for (const Qt::TextElideMode mode : {Qt::ElideRight, Qt::ElideMiddle}) {
            for (int width = 0; width <= metrics.horizontalAdvance(text); ++width) {
                const QString shown = ui::elided(metrics, text, mode, width);
                EXPECT_LE(metrics.horizontalAdvance(shown), width + 1);
                for (const QRegularExpressionMatch& found : number.globalMatch(shown)) {
                    ASSERT_TRUE(whole.contains(found.captured())) << shown.toStdString();
                }
            }
            EXPECT_EQ(ui::elided(metrics, text, mode, metrics.horizontalAdvance(text)), text);
        }
    }
}

TEST(WindowWords, NameTheControlAndLeaveCommandsAndUsersTextAlone) {
    const Message nested = joinMessages({msg("{}: {}", "a --key b.npy", msg("--batch must be at least 1."))});
    EXPECT_EQ(ui::inWindowWords(nested), "a --key b.npy: “Batch” must be at least 1.");
    EXPECT_EQ(nested.text(), "a --key b.npy: --batch must be at least 1.");
    EXPECT_EQ(ui::inWindowWords(msg("Run each with --pick NUMBER, or npuwb tune --pick 2. Add --model.")),
              "Run each with “Model number”, or npuwb tune --pick 2. Add “Model”.");
    const Message foreign = msg("Run msprof --output=DIR, or map it with --device.");
    EXPECT_EQ(ui::inWindowWords(foreign), foreign.text());
}

TEST(WindowWords, EachSentenceStandsForAMessageAndFitsItsArguments) {
    const Catalogue catalogue = parseCatalogue(resource("i18n/zh_CN.po"));
    const auto placeholders = [](const std::string& source) { return QString::fromStdString(source).count("{}"); };
    for (const ui::WindowSentence& sentence : ui::windowSentences()) {
        int matches = 0;
        for (const auto& [source, chinese] : catalogue) {
            if (contains(source, sentence.phrase) && source != sentence.wording.source()) {
                ++matches;
                EXPECT_LE(placeholders(sentence.wording.source()), placeholders(source)) << source;
            }
        }
        EXPECT_EQ(matches, 1) << sentence.phrase;
    }
}

TEST(WindowWords, NoMessageKeepsAFlagOfTheInputs) {
    const QRegularExpression flag("--(key|dtype|shape|exclude|kind|labels|tol|python|graph|series|record)\\b");
    for (const auto& [source, chinese] : parseCatalogue(resource("i18n/zh_CN.po"))) {
        for (const Language language : {Language::English, Language::Chinese}) {
            const std::string text = ui::inWindowWords({source, std::vector(9, Message::verbatim("x"))}, language);
            EXPECT_TRUE(contains(text, "npuwb ") || !QString::fromStdString(text).contains(flag)) << text;
        }
    }
}

using WindowErrors = WindowFixture;

TEST_F(WindowErrors, NameNoFlagWhereTheTerminalDoes) {
    const std::string arrays = R"({"a": [1, 2], "b": [3, 4]})";
    const std::vector<std::vector<std::string>> pairs = {
        {scratch.write("cpu.bin", std::string(64, '\1')), scratch.write("npu.bin", std::string(64, '\1'))},
        {scratch.write("cpu.json", "[1, 2]"), scratch.write("npu.json", arrays)}};
    for (const std::vector<std::string>& paths : pairs) {
        restart();
        drop(paths);
        waitUntilIdle();
        EXPECT_THAT(errorText(), AllOf(testing::ContainsRegex("[Cc]hoose"), Not(HasSubstr("--"))));
        EXPECT_THAT(run("npuwb", {"compare", paths[0], paths[1]}).errors, HasSubstr(" --"));
    }
}

}  // namespace
}  // namespace npuwb::test
