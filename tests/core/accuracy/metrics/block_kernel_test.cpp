#include "core/accuracy/metrics/block_kernel.h"

#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

TEST(Leaders, HoldEveryValueWithinTheSlackOfTheFifthLargest) {
    constexpr double slack = 0.01;
    for (std::size_t count = leaderLanes; count < 700; count += 7) {
        const Values all = uniformValues(2 * count, -1, 1);
        const std::span<const double> values = std::span(all).last(count);
        Values sorted(values.begin(), values.end());
        std::ranges::sort(sorted, std::greater());
        std::vector<std::uint32_t> leaders(count + 1);
        leaders.resize(findLeaders(values, slack, leaders));
        for (std::uint32_t i = 0; i < count; ++i) {
            EXPECT_TRUE(values[i] < sorted[4] - slack || std::ranges::count(leaders, i) == 1) << count << " " << i;
        }
    }
}

}  // namespace
}  // namespace npuwb::test
