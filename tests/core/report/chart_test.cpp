#include <rapidcheck.h>

#include <cmath>

#include "core/report/chart_thinning.h"
#include "core/report/document_json.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

LineSeries seriesOver(std::vector<double> y) {
    LineSeries series{.y = std::move(y)};
    while (series.x.size() < series.y.size()) {
        series.x.push_back(static_cast<double>(series.x.size()));
    }
    return series;
}

ChartData firstChartIn(const std::string& text) {
    return std::get<ChartRow>(parseDocument(*bytesInMemory("report.json", text)).blocks.at(0)).charts.at(0);
}

std::string reportWithChart(const std::string& chart) {
    return R"({"format":"npu-workbench-report","version":1,"blocks":[{"charts":{"charts":[)" + chart + "]}}]}";
}

TEST(ChartThinning, KeepsTheEndsTheExtremesAndTheGapOfAColumn) {
    const LineSeries kept = thinned(seriesOver({5, 5, 9, 5, -1, 5, nan, nan, 2, 5, 4}), 0, 10, 1);
    EXPECT_EQ(kept.x, (std::vector<double>{0, 2, 4, 6, 8, 10}));
    EXPECT_TRUE(std::isnan(kept.y[3]));
}

TEST(ChartThinning, KeepsAShortStretchWholeWithItsNeighbours) {
    const LineSeries series = seriesOver(std::vector<double>(100, 1));
    EXPECT_EQ(thinned(series, 10.5, 13, 50).x, (std::vector<double>{10, 11, 12, 13, 14}));
    EXPECT_EQ(thinned(series, 10.2, 10.8, 50).x, (std::vector<double>{10, 11}));
    EXPECT_EQ(thinned(series, 200, 300, 50).x, std::vector<double>{99});
    EXPECT_TRUE(thinned({}, 0, 1, 50).x.empty());
}

TEST(ChartThinning, IsBoundedAndLosesNoExtreme) {
    EXPECT_TRUE(rc::check([](const std::vector<int>& values) {
        const auto columns = *rc::gen::inRange<std::size_t>(1, 8);
        LineSeries series = seriesOver({values.begin(), values.end()});
        series.x.push_back(static_cast<double>(values.size()));
        series.y.push_back(0);
        const LineSeries kept = thinned(series, 0, series.x.back(), columns);
        RC_ASSERT(kept.x.size() <= 6 * columns);
        RC_ASSERT(std::ranges::is_sorted(kept.x));
        RC_ASSERT(kept.x.back() == series.x.back());
        RC_ASSERT(std::ranges::max(kept.y) == std::ranges::max(series.y));
        RC_ASSERT(std::ranges::min(kept.y) == std::ranges::min(series.y));
    }));
}

TEST(SavedChart, KeepsLinesAndHeatMapsWithValuesThatAreNotFinite) {
    const ChartData chart{
        .lines = Lines{{{msg("pass"), -1, LineSeries::Stroke::Dots, {1, 2, 3}, {nan, -HUGE_VAL, 0.1}}},
                       true,
                       {{1, 2, msg("fail")}},
                       {{msg("fail"), 2}},
                       {{msg("limit {}", 3), 3}}},
        .heatMap = HeatMap{2, 1, 9, 1, {nan, HUGE_VAL}, msg("Max diff")}};
    const std::string saved = serialise({.blocks = {ChartRow{{chart}}}});
    const ChartData loaded = firstChartIn(saved);
    EXPECT_EQ(serialise({.blocks = {ChartRow{{loaded}}}}), saved);
    const Lines& lines = loaded.lines.value();
    EXPECT_TRUE(lines.isLogarithmic);
    EXPECT_EQ(lines.series.at(0).stroke, LineSeries::Stroke::Dots);
    EXPECT_TRUE(std::isnan(lines.series[0].y.at(0)));
    EXPECT_EQ(lines.series[0].y.at(1), -HUGE_VAL);
    EXPECT_EQ(lines.bands.at(0).to, 2);
    EXPECT_EQ(lines.markers.at(0).position, 2);
    EXPECT_EQ(lines.levels.at(0).position, 3);
    EXPECT_EQ(loaded.heatMap.value().xExtent, 9);
    EXPECT_EQ(loaded.heatMap->values.at(1), HUGE_VAL);
}

TEST(SavedChart, FromBeforeLinesAndHeatMapsStillOpens) {
    const ChartData chart = firstChartIn(reportWithChart(
        R"({"x_title":"x","histogram":{"edges":[1.0,2.0],"open_below":false,"open_above":true,
        "series":[{"name":"a","style":0,"counts":[4.0],"count_before":0.0,"count_after":1.0}],"markers":[]}})"));
    EXPECT_EQ(chart.histogram.value().series.at(0).counts, std::vector<double>{4});
    EXPECT_FALSE(chart.lines || chart.heatMap);
}

TEST(SavedChart, OfTheWrongSizeIsRefused) {
    const auto errorWith = [](const std::string& chart) {
        return errorOf([&] { firstChartIn(reportWithChart(chart)); });
    };
    EXPECT_THAT(errorWith(R"({"lines":{"series":[{"x":[1,2],"y":[1]}]}})"), HasSubstr("wrong length"));
    EXPECT_THAT(errorWith(R"({"lines":{"series":[{"x":[2,1],"y":[1,1]}]}})"), HasSubstr("must rise"));
    EXPECT_THAT(errorWith(R"({"lines":{"series":[{"x":["NaN"],"y":[1]}]}})"), HasSubstr("must rise"));
    EXPECT_THAT(errorWith(R"({"heat_map":{"columns":2,"rows":2,"values":[1,2,3]}})"), HasSubstr("wrong size"));
    EXPECT_THAT(errorWith(R"({"heat_map":{"columns":4294967296,"rows":4294967296}})"), HasSubstr("wrong size"));
}

}  // namespace
}  // namespace npuwb::test
