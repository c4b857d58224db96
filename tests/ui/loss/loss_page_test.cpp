#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QLineEdit>
#include <QTest>

#include "tests/ui/window_fixture.h"
#include "ui/charts/view.h"

namespace npuwb::test {
namespace {

class LossCurvesPage : public WindowFixture {
protected:
    LossCurvesPage() {
        drop({logOf("npu.log", 108), logOf("gpu.log", 100)});
        waitUntilIdle();
    }

    std::string logOf(const std::string& name, int lateLoss) {
        std::string text;
        for (int step = 1; step <= 200; ++step) {
            text +=
                "step " + std::to_string(step) + ", loss: " + std::to_string(step > 160 ? lateLoss : 100) + " <5>\n";
        }
        return scratch.write(name, text);
    }
};

TEST_F(LossCurvesPage, ShadesTheWindowsThatDifferAndSwaps) {
    EXPECT_THAT(pageText(), HasSubstr("The candidate is higher, starting at step 161."));
    const ui::ChartView* curves = find<ui::ChartView>("lossCurves");
    const Lines lines = curves->charts().at(0).lines.value_or(Lines());
    ASSERT_EQ(lines.bands.size(), 1);
    EXPECT_EQ(lines.bands[0].from, 161);
    trigger("swapLogs");
    waitUntilIdle();
    EXPECT_EQ(column("lossWindows", "Result").back(), "lower");
}

TEST_F(LossCurvesPage, ShowsTheWorstOfSeveralCandidatesAndLetsOneChoose) {
    drop({logOf("npu_a.log", 101), logOf("gpu.log", 100), logOf("npu_b.log", 900)});
    waitUntilIdle();
    EXPECT_THAT(pageText(), HasSubstr("Fail: 1 of 2 candidates does not pass"));
    EXPECT_EQ(column("lossWindows", "Result").back(), "higher");
    QTest::keyClick(find<QComboBox>("lossCandidates"), Qt::Key_Up);
    EXPECT_EQ(column("lossWindows", "Result").back(), "agrees");
}

TEST_F(LossCurvesPage, ASeededRunTakesItsOwnLimit) {
    QTest::keyClick(find<QWidget>("seeded"), Qt::Key_Space);
    waitUntilIdle();
    EXPECT_THAT(pageText(), HasSubstr("the runs start to differ at step 161"));
    type("lossTolerance", "0.1");
    QTest::keyClick(find<QLineEdit>("lossTolerance"), Qt::Key_Return);
    waitUntilIdle();
    EXPECT_THAT(pageText(), HasSubstr("agree point by point"));
}

TEST_F(LossCurvesPage, AWindowZoomsBothCharts) {
    clickCell("lossWindows", 1, "Gap");
    EXPECT_EQ(find<ui::ChartView>("lossDifference")->xRange(), std::pair(21.0, 40.0));
    click("Show all");
    EXPECT_EQ(find<ui::ChartView>("lossCurves")->xRange(), std::nullopt);
}

TEST_F(LossCurvesPage, APatternGoesIntoTheCommandAndTheReport) {
    type("lossPattern", R"(p (\d+).*<(\d))");
    QTest::keyClick(find<QLineEdit>("lossPattern"), Qt::Key_Return);
    waitUntilIdle();
    EXPECT_THAT(pageText(), HasSubstr("Pass"));
    click("copyCommand");
    EXPECT_THAT(QApplication::clipboard()->text().toStdString(), HasSubstr(R"(--pattern 'p (\d+).*<(\d)')"));
    answerFileDialog(scratch.path("loss.pdf"));
    window->currentPage()->exportAction()->trigger();
    waitUntilIdle();
    EXPECT_THAT(pdfText(scratch.path("loss.pdf")), AllOf(HasSubstr("Loss curve report"), HasSubstr("--pattern")));
}

}  // namespace
}  // namespace npuwb::test
