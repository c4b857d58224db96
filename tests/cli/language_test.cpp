
#include "core/base/json.h"
#include "core/base/line_wrap.h"
#include "core/base/strings.h"
#include "core/base/text_converter.h"
#include "core/base/unicode.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

using Environment = std::map<std::string, std::string>;

const Environment chinese = {{"LANG", "zh_CN.UTF-8"}};
const Environment gbk = {{"LANG", "zh_CN.GBK"}};

bool speaksChinese(const Environment& environment, std::vector<std::string> arguments = {}) {
    arguments.emplace_back("--help");
    const CommandResult done = run("npuwb", arguments, environment);
    EXPECT_EQ(done.status, 0) << done.errors;
    return contains(done.output, "用法：");
}

TEST(Language, FollowsTheLocaleInGettextsOrder) {
    for (const char* name : {"zh_CN.UTF-8", "zh_CN.utf8", "zh_SG", "zh", "zh_Hans", "zh-Hans-CN", "zh_CN@pinyin"}) {
        EXPECT_TRUE(speaksChinese({{"LANG", name}})) << name;
    }
    for (const char* name : {"", "C", "C.UTF-8", "en_GB.UTF-8", "de_DE", "zh_TW.UTF-8", "zh_Hant"}) {
        EXPECT_FALSE(speaksChinese({{"LANG", name}})) << name;
    }
    EXPECT_TRUE(speaksChinese({{"LANG", "en_US"}, {"LC_MESSAGES", "zh_CN"}, {"LC_ALL", ""}}));
    EXPECT_FALSE(speaksChinese({{"LC_MESSAGES", "zh_CN"}, {"LC_ALL", "en_US"}}));
    EXPECT_TRUE(speaksChinese({{"LC_ALL", "en_US"}, {"LANGUAGE", "fr:zh_CN:en"}}));
    EXPECT_FALSE(speaksChinese({{"LANG", "zh_CN"}, {"LANGUAGE", "en:zh_CN"}}));
    EXPECT_FALSE(speaksChinese({{"LC_ALL", "C"}, {"LANGUAGE", "zh_CN"}}));
}

TEST(Language, TheVariableAndThenTheFlagOverrideTheLocale) {
    EXPECT_TRUE(speaksChinese({{"LC_ALL", "C"}, {"NPUWB_LANG", "zh"}}));
    EXPECT_FALSE(speaksChinese({{"LANG", "zh_CN"}, {"NPUWB_LANG", "en"}}));
    EXPECT_FALSE(speaksChinese({{"NPUWB_LANG", "zh"}}, {"lint", "--lang=en"}));
    for (const char* name : {"zh", "zh-CN", "zh_CN", "zh_CN.UTF-8"}) {
        EXPECT_TRUE(speaksChinese({}, {"--lang", name})) << name;
    }
    const CommandResult refused = run("npuwb", {"api", "--lang", "fr"}, chinese);
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.errors, AllOf(HasSubstr("fr"), HasSubstr("请")));
}

TEST(Language, AScriptsOwnLangFlagIsNotOurs) {
    EXPECT_THAT(run("npuwb", {"sweep", "--", "--lang", "fr"}).errors, Not(HasSubstr("no language")));
}

TEST(Language, HelpHasNoEnglishHeadingAndKeepsItsColumns) {
    EXPECT_THAT(run("npuwb", {"--help"}, chinese).output,
                AllOf(HasSubstr("用法：npuwb [选项] [子命令]\n"), HasSubstr("\n子命令：\n"), HasSubstr("\n  fusion ")));
    EXPECT_THAT(run("npuwb", {"fusion", "--help"}, chinese).output,
                AllOf(HasSubstr("\n  flags "), Not(HasSubstr("compare"))));
    EXPECT_THAT(run("npuwb", {"fusion", "cases", "-h"}, chinese).output,
                AllOf(HasSubstr("用法：npuwb fusion cases [选项] [DIR]\n"),
                      HasSubstr("\n位置参数：\n  DIR" + std::string(25, ' ')),
                      HasSubstr("\n选项：\n  -h,--help" + std::string(19, ' ') + "显示")));
}

TEST(Language, UsageErrorsNameTheMistakeInBothLanguages) {
    struct Case {
        std::vector<std::string> arguments;
        std::string english;
        std::string translated;
    };
    const std::vector<Case> cases = {
        {{"comprae"}, "Did you mean compare?", "没有子命令"},
        {{"fusion", "flag"}, "Did you mean flags?", "npuwb fusion --help"},
        {{"lint", "--levle=info"}, "Did you mean --level?", "没有选项"},
        {{"lint", "--level"}, "--level needs a value", "--level 需要一个值"},
        {{"lint", "--level", "info", "--level", "error"}, "--level is given more than once", "--level 指定了多次"},
        {{"lint", "--json=perhaps"}, "--json takes no value", "--json 不带取值"},
        {{"diff", "a", "b", "c"}, "Too many arguments", "参数过多"},
        {{"compare", "/no/such.npy", "/no/other.npy"}, "No such file or directory", "没有那个文件或目录"}};
    for (const Case& wrong : cases) {
        const CommandResult done = run("npuwb", wrong.arguments, chinese);
        EXPECT_EQ(done.status, 2);
        EXPECT_EQ(done.output, "");
        EXPECT_THAT(done.errors, HasSubstr(wrong.translated));
        EXPECT_THAT(run("npuwb", wrong.arguments).errors, HasSubstr(wrong.english));
    }
}

TEST(Language, AGbkTerminalGetsGbkTextAndUtf8Json) {
    EXPECT_EQ(convertText(run("npuwb", {"--help"}, gbk).output, "GBK", "UTF-8"), run("npuwb", {"-h"}, chinese).output);
    EXPECT_EQ(convertText(run("npuwb", {"x"}, gbk).errors, "GBK", "UTF-8"), run("npuwb", {"x"}, chinese).errors);
    EXPECT_EQ(convertText(run("npuwb", {"loss", "--sample"}, {{"LC_ALL", "zh_CN.GB18030"}}).output, "GB18030", "UTF-8"),
              run("npuwb", {"loss", "--sample"}, chinese).output);
    EXPECT_THAT(convertText(run("npuwb", {"lint", "−精度😀"}, gbk).errors, "GBK", "UTF-8").value_or(""),
                HasSubstr("-精度?"));

    const std::string json = run("npuwb", {"api", "精度", "--json"}, chinese).output;
    EXPECT_THAT(json, HasSubstr("precision_mode"));
    EXPECT_EQ(run("npuwb", {"api", "\xBE\xAB\xB6\xC8", "--json"}, gbk).output, json);
    EXPECT_TRUE(isUtf8(run("npuwb", {"config", "--preset", "dump"}, gbk).output));
}

TEST(Language, PortedCodeAndFixIdsDoNotDependOnIt) {
    const Scratch scratch;
    scratch.write("project/train.py",
                  "import tensorflow as tf\nimport horovod.tensorflow as hvd\nhvd.init()\n"
                  "data = tf.data.Dataset.range(9).batch(2)\nwith tf.Session() as session:\n    session.run(1)\n");
    const auto idsAfterPorting = [&](const std::string& language) {
        const Json result = Json::parse(
            run("npuwb", {"port", "-i", scratch.path("project"), "-o", scratch.path(language), "-r",
                          scratch.path(language + "-report"), "-d", "horovod", "--json", "--lang", language})
                .output);
        std::vector<std::string> ids;
        for (const Json& finding : result.at("findings")) {
            ids.push_back(finding.at("rule").get<std::string>() + " " + finding.value("id", ""));
        }
        return ids;
    };
    const std::vector<std::string> ids = idsAfterPorting("en");
    EXPECT_THAT(ids, Contains(HasSubstr(":train.py:")));
    EXPECT_EQ(idsAfterPorting("zh_CN"), ids);
    // A tree's name holds the second in which it was written.
    const auto treeIn = [&](const char* language) { return listFolder(scratch.path(language)).at(0); };
    EXPECT_EQ(run("npuwb", {"diff", treeIn("en"), treeIn("zh_CN")}).status, 0);
}

TEST(Language, LintKeepsItsLevelWord) {
    const Scratch scratch;
    const std::string script = scratch.write(
        "train.py", "import npu_device\nnpu_device.global_options().no_such = 1\nnpu_device.open().as_default()\n");
    EXPECT_THAT(run("npuwb", {"lint", script}, chinese).output, AllOf(HasSubstr(": error"), HasSubstr("没有配置项")));
}

TEST(Language, ChineseWrapsBetweenCharactersButNotAtMarksOrInPaths) {
    EXPECT_EQ(wrapLines("一二三四五六七", 2, 10), "一二三四\n  五六七");
    EXPECT_EQ(wrapLines("一二三四。五", 0, 8), "一二三\n四。五");
    EXPECT_EQ(wrapLines("一二三（四）", 0, 8), "一二三\n（四）");
    EXPECT_EQ(wrapLines("见 数据/模型.npy，再试", 0, 10), "见\n数据/模型.npy，\n再试");
    EXPECT_EQ(wrapLines("one two three", 0, 8), "one two\nthree");
}

TEST(Language, JoinedMessagesTakeFullWidthMarks) {
    const Message page = msg("Page {} of {}", 1, 2);
    EXPECT_EQ(joinMessages({page, page, Message::verbatim("x")}, "; ").text(Language::Chinese),
              "第 1 页，共 2 页；第 1 页，共 2 页；x");
    EXPECT_EQ(joinMessages({msg("{} takes no value.", "a"), page}).text(Language::Chinese),
              "a 不带取值。第 1 页，共 2 页");
    EXPECT_EQ(joinMessages({Message::verbatim("1"), Message::verbatim("2")}, ", ").text(Language::Chinese), "1, 2");
}

}  // namespace
}  // namespace npuwb::test
