#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

TEST(Application, HelpFollowsTheOptionAndElseTheLocale) {
    const std::map<std::string, std::string> chinese = {{"NPUWB_LANG", "zh_CN"}};
    EXPECT_THAT(run("npu-workbench", {"--help"}, chinese).output, Not(HasSubstr("Print the version")));
    EXPECT_THAT(run("npu-workbench", {"--help", "--lang", "en"}, chinese).output, HasSubstr("Print the version"));
    EXPECT_THAT(run("npu-workbench", {"--lang", "zh_CN", "--help"}).output, Not(HasSubstr("Print the version")));
}

}  // namespace
}  // namespace npuwb::test
