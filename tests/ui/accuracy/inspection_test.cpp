// A planted fault in each kind of output is in view within three clicks of opening the files.

#include <QLineEdit>
#include <QTabBar>
#include <QTabWidget>
#include <QTest>

#include <numeric>

#include "tests/ui/window_fixture.h"
#include "ui/charts/view.h"
#include "ui/images/image_view.h"

namespace npuwb::test {
namespace {

class Inspection : public WindowFixture {
protected:
    void open(const std::vector<std::string>& paths) {
        drop(paths);
        waitUntilIdle();
    }

    void clickView(int tab) {
        QTabBar* bar = find<QTabWidget>("viewTabs")->tabBar();
        QTest::mouseClick(bar, Qt::LeftButton, {}, bar->tabRect(tab).center());
        waitUntilIdle();
    }

    const ChartData& chart(const char* name) {
        waitUntilIdle();
        return find<ui::ChartView>(name)->charts().at(0);
    }

    static Values summingToOne(Values values, std::ptrdiff_t width) {
        for (auto row = values.begin(); row != values.end(); row += width) {
            std::transform(row, row + width, row,
                           [sum = std::accumulate(row, row + width, 0.0)](double value) { return value / sum; });
        }
        return values;
    }

    static constexpr int sampleTab = 1;
    static constexpr int mapTab = 2;
};

TEST_F(Inspection, ALostLabelOpensItsSampleAndTheKeysStepOn) {
    const std::string names = R"({"files": ["a.jpg", "b.jpg", "c.jpg"], "labels": ["cat", "dog"], "Y_hat": )";
    open({scratch.write("cpu.json", names + "[[0.9, 0.8], [0.648, 0.1], [0.2, 0.3]]}"),
          scratch.write("npu.json", names + "[[0.9, 0.8], [0.48, 0.1], [0.2, 0.3]]}")});
    clickCell("changes", 0, "Change");
    EXPECT_EQ(chart("sampleBars").title.text(), "b.jpg loses \"cat\", 0.648 to 0.480");
    press(Qt::Key_F8);
    EXPECT_EQ(chart("sampleBars").title.text(), "Sample c.jpg");
    clickView(sampleTab);
    press(Qt::Key_Left);
    press(Qt::Key_Left);
    press(Qt::Key_Left);
    EXPECT_EQ(chart("sampleBars").title.text(), "Sample a.jpg");
}

TEST_F(Inspection, OneBadClassOfAThousandIsAColumnOfTheMap) {
    const Values scores = summingToOne(uniformValues(20'000), 1000);
    Values wrong = withNoise(scores, 1e-7);
    for (std::size_t row = 0; row < 20; ++row) {
        wrong[row * 1000 + 612] += 0.05;
    }
    open({scratch.write("cpu.npy", npyBytes({20, 1000}, scores)),
          scratch.write("npu.npy", npyBytes({20, 1000}, wrong))});
    clickView(mapTab);
    const HeatMap map = *chart("errorMap").heatMap;
    const std::size_t column = 612 * map.columns / 1000;
    for (std::size_t cell = 0; cell < map.values.size(); ++cell) {
        ASSERT_EQ(map.values[cell] >= 1, cell % map.columns == column) << cell;
    }
    auto* view = find<ui::ChartView>("errorMap");
    const QRectF cell = view->stripOf({0, static_cast<std::ptrdiff_t>(3 * map.columns + column)});
    QTest::mouseClick(view, Qt::LeftButton, {},
                      QPoint(static_cast<int>(cell.left()) + 1, static_cast<int>(cell.center().y())));
    EXPECT_THAT(chart("sampleBars").title.text(), AllOf(HasSubstr("row 3 changes"), HasSubstr("to class 612")));
}

TEST_F(Inspection, AMaskOpensOnTheSampleWithTheStripe) {
    constexpr std::size_t side = 16;
    const Values mask = mapped(uniformValues(3 * side * side, 0, 3), [](double value) { return std::floor(value); });
    Values striped = mask;
    for (std::size_t y = 0; y < side; ++y) {
        striped[(side + y) * side + side - 1] = 4;
    }
    open({scratch.write("cpu.npy", npyBytes({3, side, side}, mask)),
          scratch.write("npu.npy", npyBytes({3, side, side}, striped))});
    clickView(sampleTab);
    auto* images = window->findChild<ui::ImageView*>();
    ASSERT_TRUE(waitUntil([&] { return images->choice() && !images->isBusy(); }));
    EXPECT_EQ(images->choice()->sample, 1);
    press(Qt::Key_Right);
    EXPECT_EQ(images->choice()->sample, 2);
    clickCell("changes", 3, "Change");
    EXPECT_TRUE(waitUntil([&] { return images->choice() && images->choice()->sample == 1; }));
}

TEST_F(Inspection, ADetectorsModesAndOutputsAreAMatrixWhoseCellsSelectTheCharts) {
    const Values boxes = uniformValues(24, 10, 400);
    const Values scores = uniformValues(6, 0.6, 0.9);
    const auto file = [&](const std::string& name, const Values& ownBoxes, const Values& ownScores) {
        return scratch.write(name, zipBytes({{"boxes.npy", npyBytes({3, 2, 4}, ownBoxes)},
                                             {"classes.npy", npyBytes({3, 2}, {1, 2, 3, 4, 5, 6})},
                                             {"scores.npy", npyBytes({3, 2}, ownScores)}}));
    };
    Values shifted = withNoise(boxes, 1e-2);
    shifted[18] += 30;
    Values overflowed = scores;
    overflowed[0] = nan;
    open({file("cpu.npz", boxes, scores), file("npu_hf32.npz", withNoise(boxes, 1e-3), scores),
          file("npu_mixed_float16.npz", shifted, scores),
          file("npu_force_fp16.npz", withNoise(boxes, 1e-2), overflowed)});
    EXPECT_THAT(pageText(), HasSubstr("Fail: only allow_hf32 passes"));
    EXPECT_THAT(column("matrix", "mixed_float16"), ElementsAre("fail", "pass", "pass"));

    clickCell("matrix", 2, "allow_hf32");
    std::vector<double> notFinite;
    std::ranges::transform(chart("histogram").histogram->series, std::back_inserter(notFinite),
                           &ChartSeries::countAfter);
    EXPECT_THAT(notFinite, ElementsAre(0, 0, 1));
    click("Error ÷ limit");
    EXPECT_THAT(chart("histogram").histogram->markers, ElementsAre(testing::Field(&ChartMarker::position, 1)));

    clickCell("matrix", 0, "mixed_float16");
    clickView(sampleTab);
    const ChartData bars = chart("sampleBars");
    EXPECT_EQ(bars.title.text(), "Sample 2");
    EXPECT_THAT(bars.bars->standingOut, ElementsAre(2 * 8 + 2));

    type("tolerance", "0.5");
    waitUntilIdle();
    EXPECT_THAT(window->currentPage()->command(), HasSubstr("boxes=0.5"));
    clickCell("matrix", 2, "force_fp16");
    EXPECT_EQ(find<QLineEdit>("tolerance")->text(), "");
}

}  // namespace
}  // namespace npuwb::test
