#include <numeric>

#include "core/accuracy/dropped_files.h"
#include "core/accuracy/output_standards.h"
#include "core/accuracy/report/charts.h"
#include "core/accuracy/report/sample_pictures.h"
#include "core/accuracy/report/text.h"
#include "core/accuracy/report/verdict_matrix.h"
#include "core/accuracy/samples/error_map.h"
#include "core/accuracy/samples/sample_scores.h"
#include "tests/core/accuracy/comparing.h"

namespace npuwb::test {
namespace {

class SampleViews : public Compare {
protected:
    CompareResult compared(const Shape& shape, const Values& reference, const Values& candidate) {
        return compare({.reference = scratch.write("cpu.npy", npyBytes(shape, reference)),
                        .candidates = {{scratch.write("npu.npy", npyBytes(shape, candidate))}}});
    }

    static ChartData worstBars(const CompareResult& result, std::size_t comparison = 0) {
        return std::get<ChartRow>(worstSamplePictures(result, result.comparisons.at(comparison), 1, {}).at(0))
            .charts.at(0);
    }

    static std::vector<std::string> labelsOf(const ChartData& chart) {
        std::vector<std::string> labels;
        std::ranges::transform(chart.bars->labels, std::back_inserter(labels),
                               [](const Message& one) { return one.text(); });
        return labels;
    }
};

TEST_F(SampleViews, EveryElementHasOnePlaceInOneSample) {
    for (const Shape& shape :
         std::vector<Shape>{{6}, {1, 6}, {6, 1}, {2, 3}, {2, 3, 4}, {1, 1}, {3, 2, 1, 1}, {2, 3, 8, 8}}) {
        const std::size_t count = std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies());
        for (const double high : {1.0, 50.0}) {
            const Values values = uniformValues(count, 0, high);
            const CompareResult result = compared(shape, values, withNoise(values, 1e-4));
            const Samples samples(result.comparisons.front());
            ASSERT_EQ(samples.count() * samples.width(), count) << formatShape(shape);
            for (std::size_t element = 0; element < count; ++element) {
                const Samples::Place place = samples.placeOf(element);
                EXPECT_EQ(samples.elementAt(place), element);
                EXPECT_THAT(samples.read(result.comparisons.front().tensors().reference, place, 1),
                            ElementsAre(values[element]));
            }
        }
    }
}

TEST_F(SampleViews, ShowALostLabelBesideTheTopScoresOfEveryMode) {
    const auto file = [&](const std::string& name, const std::string& last) {
        return scratch.write(
            name,
            R"({"files": ["a.jpg", "b.jpg"], "labels": ["cat", "dog", "cow"], "Y_hat": [[0.9, 0.8, 0.1], [0.1, 0.7, )" +
                last + "]]}");
    };
    const CompareResult result =
        compare({.reference = file("cpu.json", "0.52"),
                 .candidates = {{file("npu_hf32.json", "0.5201")}, {file("npu_fp16.json", "0.49")}}});
    const ChartData chart = worstBars(result, 1);
    EXPECT_EQ(chart.title.text(), "b.jpg loses \"cow\", 0.520 to 0.490");
    EXPECT_THAT(labelsOf(chart), ElementsAre("dog", "cow", "cat"));
    ASSERT_EQ(chart.bars->series.size(), 3);
    EXPECT_THAT(chart.bars->series[2].counts, ElementsAre(0.7, 0.49, 0.1));
    EXPECT_THAT(chart.bars->standingOut, ElementsAre(2 * 3 + 1));
    EXPECT_EQ(chart.bars->markers.at(0).position, 0.5);
    EXPECT_EQ(headline(result).title.text(), "Fail: only allow_hf32 passes");
}

TEST_F(SampleViews, LeaveOutACandidateWhoseRowsLieElsewhere) {
    const CompareResult result =
        compare({.reference = scratch.write("cpu.csv", "id,x,y\na,1.5,2.5\nb,3.5,4.5\nc,5.5,6.5\n"),
                 .candidates = {{scratch.write("first.csv", "id,x,y\nb,3.5,4.9\nc,5.5,6.5\n")},
                                {scratch.write("second.csv", "id,x,y\na,1.5,2.5\nc,5.5,6.5\n")}}});
    const ChartData chart = worstBars(result);
    EXPECT_EQ(chart.bars->series.size(), 2);
    EXPECT_THAT(chart.xTitle.text(), HasSubstr("Not shown: second.csv"));
}

TEST_F(SampleViews, TheMapKeepsOneBadValueAndOneNanAmongManyAndLeadsToThem) {
    const Values values = uniformValues(300'000, -3, 3);
    Values wrong = withNoise(values, 1e-4);
    wrong[123'456] += 1;
    wrong[299'999] = nan;
    const ErrorMap map = mapErrors(compared({300, 1000}, values, wrong).comparisons.front());
    std::vector<std::size_t> flagged;
    for (std::size_t cell = 0; cell < map.worstElements.size(); ++cell) {
        flagged.insert(flagged.end(), map.chart.heatMap->values[cell] < 1 ? 0 : 1, map.worstElements[cell]);
    }
    EXPECT_THAT(flagged, ElementsAre(123'456, 299'999));
    EXPECT_EQ(map.chart.title.text(), "The worst is at [299, 999]");
}

TEST_F(SampleViews, TheBinsFromOneOnHoldJustTheElementsOverTheirLimits) {
    const Values values = uniformValues(5000, -40, 40);
    const CompareResult result = compared({50, 100}, values, withNoise(values, 0.4));
    const Comparison& comparison = result.comparisons.front();
    const Histogram histogram = *overLimitHistogram(result, result.comparisons).histogram;
    const auto first = std::ranges::find(histogram.edges, 1.0) - histogram.edges.begin();
    const std::vector<double>& counts = histogram.series.front().counts;
    ASSERT_GT(comparison.failures->overLimit, 0);
    EXPECT_EQ(std::accumulate(counts.begin() + first, counts.end(), 0.0), comparison.failures->overLimit);
    ElementFilter filter = filterOfBin(histogram, first);
    filter.limit = elementLimitOf(comparison);
    EXPECT_EQ(findElements(comparison.tensors(), filter, 5000).size(), counts[static_cast<std::size_t>(first)]);
}

TEST_F(SampleViews, TheLimitLineIsThatOfTheCriteria) {
    CompareRequest request = requestFor("[0.1, 0.7]", "[0.12, 0.7]");
    const auto markersWith = [&](const std::string& criteria) {
        setStandards(request, "", {.criteria = parseCriteria(criteria)});
        const CompareResult result = compare(request);
        return errorHistogram(result, result.comparisons).histogram->markers;
    };
    EXPECT_THAT(markersWith("max_diff<=0.03，cosine>0.9"), ElementsAre(testing::Field(&ChartMarker::position, 0.03)));
    EXPECT_THAT(markersWith("cosine>0.9"), IsEmpty());
}

TEST_F(SampleViews, TheWorstSampleIsTheOneThatACheckFoundThoughItsErrorsAreSmall) {
    Values values = uniformValues(2000, -1, 1);
    std::transform(&values[1550], &values[1600], &values[1550], [](double value) { return value / 1000; });
    Values wrong = withNoise(values, 2e-3);
    std::fill_n(&wrong[1550], 50, 0);
    const CompareResult result = compared({40, 50}, values, wrong);
    ASSERT_NE(result.verdict(), Verdict::Pass);
    EXPECT_EQ(worstBars(result).title.text(), "Sample 31");
}

TEST_F(SampleViews, ASettingUnderAnOutputsWholeNameIsForThatOutputAlone) {
    CompareRequest request = requestFor(R"({"boxes": [1.5, 2.5], "rpn/boxes": [1.5, 2.5], "boxes.aux": [1.5, 2.5]})",
                                        R"({"boxes": [1.6, 2.5], "rpn/boxes": [1.6, 2.5], "boxes.aux": [1.6, 2.5]})");
    const auto failing = [&] {
        std::vector<std::string> outputs;
        for (const Comparison& one : compare(request).comparisons) {
            outputs.insert(outputs.end(), one.verdict() == Verdict::Fail ? 1 : 0, one.output);
        }
        return outputs;
    };
    for (const OutputStandards& own : {OutputStandards{.tolerance = 0.5}, {.criteria = parseCriteria("cosine>0.9")}}) {
        setStandards(request, "boxes", own);
        EXPECT_THAT(failing(), testing::UnorderedElementsAre("rpn/boxes", "boxes.aux"));
    }
    request.outputs["boxes"].excluded = true;
    EXPECT_THAT(failing(), Contains("rpn/boxes"));
}

TEST_F(SampleViews, SwappedSidesKeepAStrictMode) {
    const CompareRequest request = requestFor("[0.1, 0.7]", "[0.101, 0.7]", "npu_fp32.json");
    EXPECT_EQ(compare(withSwapped(request, 0)).verdict(), Verdict::Fail);
}

TEST_F(SampleViews, TheMatrixHasACellForAMissingOutput) {
    const CompareResult result =
        compare({.reference = scratch.write("cpu.json", R"({"a": [1.5], "b": [2.5]})"),
                 .candidates = {{scratch.write("npu_fp32.json", R"({"a": [1.5]})")},
                                {scratch.write("npu_fp16.json", R"({"a": [1.501], "b": [3.5]})")}}});
    const VerdictMatrix matrix = verdictMatrix(result);
    std::vector<std::string> cells;
    for (const std::vector<Cell>& row : matrix.table.rows) {
        std::ranges::transform(row, std::back_inserter(cells), &Cell::display);
    }
    EXPECT_THAT(cells, ElementsAre("a", "pass", "pass", "b", "missing", "fail"));
    EXPECT_THAT(matrix.comparisons[1], ElementsAre(std::nullopt, std::nullopt, std::optional<std::size_t>(2)));
    EXPECT_EQ(headline(result).title.text(), "Fail: none of 2 candidates passes");
}

}  // namespace
}  // namespace npuwb::test
