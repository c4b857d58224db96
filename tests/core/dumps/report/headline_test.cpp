#include "core/dumps/report/report.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

TEST(DumpHeadline, APassDoesNotVouchForTensorsThatWereLeftOut) {
    DumpResult result;
    result.notComparedByReason = {{SkipReason::NoCounterpart, 1}};
    EXPECT_EQ(dumpHeadline(result).tone, toneOf(Verdict::Pass));
    result.notComparedByReason = {{SkipReason::NoReference, 1}};
    EXPECT_EQ(dumpHeadline(result).tone, Tone::Warning);
    EXPECT_THAT(dumpHeadline(result).title.text(), testing::HasSubstr("could be checked"));
}

}  // namespace
}  // namespace npuwb::test
