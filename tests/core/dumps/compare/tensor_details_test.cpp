#include "core/dumps/compare/tensor_details.h"

#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

TensorDetails detailsOf(const Shape& shape, const Values& npu) {
    const TensorPair pair{Tensor::fromValues(shape, Values(npu.size(), 1)), Tensor::fromValues(shape, npu)};
    return {pair, true, measure(pair)};
}

TEST(TensorDetails, TheHeatMapKeepsTheWorstOverTheOtherAxes) {
    const TensorDetails details = detailsOf({2, 2, 3}, {1, 2, 1, 1, 1, nan, 1, -4, 1, 1.5, 1, 9});
    const HeatMap map = errorHeatMap(details, {.x = 2, .y = 1}).heatMap.value();
    EXPECT_EQ(map.columns, 3);
    EXPECT_THAT(map.values, ElementsAre(0, 5, 0, 0.5, 0, testing::IsNan()));
    EXPECT_THAT(errorHeatMap(details, {.x = 0, .y = 0}).heatMap->values, ElementsAre(testing::IsNan(), 8));
    EXPECT_EQ(worstElementsTable(details).rows.at(0).at(0).display(), "[0, 1, 2]");
    EXPECT_EQ(worstElementsTable(details).rows.at(1).at(0).display(), "[1, 1, 2]");
    EXPECT_EQ(differenceOf(details).at(7), -5);
}

TEST(TensorDetails, ALongAxisSharesCellsAndAScalarHasOne) {
    Values values(1000, 1);
    values[999] = 3;
    const HeatMap map = errorHeatMap(detailsOf({1, 1000}, values), defaultHeatAxes({1, 1000})).heatMap.value();
    EXPECT_EQ(map.xExtent, 1000);
    EXPECT_EQ(map.values.size(), 128);
    EXPECT_EQ(map.values.back(), 2);
    EXPECT_THAT(errorHeatMap(detailsOf({}, {4}), defaultHeatAxes({})).heatMap->values, ElementsAre(3));
}

TEST(TensorDetails, TheHistogramCountsEveryElement) {
    const ChartSeries series = tensorHistogram(detailsOf({5}, {1, 1, 1.5, 1e30, inf})).histogram->series.at(0);
    EXPECT_EQ(series.countBefore, 2);
    EXPECT_EQ(series.countAfter, 1);
    EXPECT_EQ(series.counts.front() + series.counts.back(), 2);
}

}  // namespace
}  // namespace npuwb::test
