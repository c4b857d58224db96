#include "core/io/isolated_call.h"

#include <unistd.h>

#include <csignal>
#include <stdexcept>

#include "core/base/limits.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

TEST(IsolatedCall, ReturnsAllThatTheChildSent) {
    const std::string large(mebibyte, 'x');
    const Bytes answer = callIsolated("a.h5", 0, [&](const SendBytes& send) {
        send("start");
        send(large);
    });
    ASSERT_NE(answer, nullptr);
    EXPECT_EQ(answer->name(), "a.h5");
    EXPECT_TRUE(answer->slice(0, answer->size()) == "start" + large);
}

TEST(IsolatedCall, ReturnsNoPartOfTheAnswerOfAChildThatFails) {
    const auto crash = [](const SendBytes& send) {
        send("part");
        std::raise(SIGSEGV);
    };
    const auto fail = [](const SendBytes& send) {
        send("part");
        throw std::runtime_error("damaged");
    };
    EXPECT_EQ(callIsolated("a.h5", 0, crash), nullptr);
    EXPECT_EQ(callIsolated("a.h5", 0, fail), nullptr);
}

TEST(IsolatedCall, CancellingEndsAChildThatWaits) {
    std::stop_source source;
    source.request_stop();
    const auto wait = [](const SendBytes& /*send*/) { ::pause(); };
    EXPECT_THROW(callIsolated("a.h5", 0, wait, {.stop = source.get_token()}), Cancelled);
}

}  // namespace
}  // namespace npuwb::test
