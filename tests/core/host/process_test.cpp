#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

TEST(Process, PassesInputEnvironmentOutputAndStatus) {
    const std::string large(1'000'000, 'x');
    const CommandResult result = runProcess({{"sh", "-c", "cat; echo $WORD >&2; exit 3"}, {{"WORD", "hello"}}, large});
    EXPECT_EQ(result.output, large);
    EXPECT_EQ(result.errors, "hello\n");
    EXPECT_EQ(result.status, 3);
}

TEST(Process, EndsAtItsTimeLimit) {
    EXPECT_TRUE(runProcess({.arguments = {"sleep", "600"}, .timeLimit = std::chrono::milliseconds(30)}).timedOut);
}

TEST(Process, EndsWhenCancelled) {
    std::stop_source stop;
    stop.request_stop();
    EXPECT_THROW(runProcess({{"sleep", "600"}}, {stop.get_token()}), Cancelled);
}

TEST(Process, ThatIsMissingIsNamed) {
    EXPECT_THAT(errorOf([] { runProcess({{"no-such-program"}}); }), HasSubstr("Cannot start no-such-program"));
}

}  // namespace
}  // namespace npuwb::test
