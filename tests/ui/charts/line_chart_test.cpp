#include <QApplication>
#include <QTest>
#include <QWheelEvent>

#include <cmath>

#include "tests/ui/window_fixture.h"
#include "ui/charts/heat_map.h"
#include "ui/charts/lines_layout.h"
#include "ui/charts/view.h"
#include "ui/report/pdf_renderer.h"

namespace npuwb::test {
namespace {

/// y = x, for x from 0 to before `count`.
ChartData risingChart(int count = 101) {
    LineSeries series{Message::verbatim("<b>run")};
    for (int step = 0; step < count; ++step) {
        series.x.push_back(step);
        series.y.push_back(step);
    }
    return {.xTitle = Message::verbatim("Step"), .lines = Lines{{series}}};
}

ChartData smallHeatMap() {
    return {.heatMap = HeatMap{2, 2, 10, 2, {0, 1e-4, 0.5, nan}, Message::verbatim("Largest error")}};
}

std::vector<std::string> tickLabelsOf(const ui::ChartAxis& axis) {
    std::vector<std::string> labels;
    for (const auto& tick : axis.ticks) {
        labels.push_back(tick.label.toStdString());
    }
    return labels;
}

class LineChart : public testing::Test {
protected:
    LineChart() {
        view.resize(800, 300);
        view.setCharts({risingChart()});
        view.show();
        QObject::connect(&view, &ui::ChartView::xClicked, [this](double x) { clicks.push_back(x); });
    }

    QPoint at(double x) const { return view.positionOfX(x).toPoint(); }

    void drag(double from, double to, Qt::KeyboardModifiers modifiers = {}) {
        const QPoint end = at(to);
        QTest::mousePress(&view, Qt::LeftButton, modifiers, at(from));
        QMouseEvent move(QEvent::MouseMove, end, end, Qt::NoButton, Qt::LeftButton, modifiers);
        QApplication::sendEvent(&view, &move);
        QTest::mouseRelease(&view, Qt::LeftButton, modifiers, end);
    }

    void turnWheel(double x, int notches) {
        QWheelEvent wheel(at(x), at(x), {}, {0, 120 * notches}, {}, {}, Qt::NoScrollPhase, false);
        QApplication::sendEvent(&view, &wheel);
    }

    void expectRange(double from, double to) const {
        EXPECT_NEAR(view.xRange().value().first, from, 0.3);
        EXPECT_NEAR(view.xRange().value().second, to, 0.3);
    }

    ui::ChartView view;
    std::vector<double> clicks;
};

TEST_F(LineChart, ZoomsByDraggingPansWithinTheDataAndResets) {
    drag(60, 20);
    expectRange(20, 60);
    view.setCharts({risingChart()});
    drag(40, 30, Qt::ShiftModifier);
    expectRange(30, 70);
    drag(31, 69, Qt::ShiftModifier);
    expectRange(0, 40);
    QTest::mouseDClick(&view, Qt::LeftButton, {}, at(10));
    EXPECT_FALSE(view.xRange());
    drag(20, 60);
    QTest::keyClick(&view, Qt::Key_Home);
    EXPECT_FALSE(view.xRange());
}

TEST_F(LineChart, ZoomsAroundThePointerByTheWheelAndNoFurtherThanThePoints) {
    turnWheel(50, 1);
    expectRange(10, 90);
    turnWheel(50, 100);
    expectRange(49, 51);
    turnWheel(50, -100);
    EXPECT_FALSE(view.xRange());
}

TEST_F(LineChart, ClicksAndKeysPickPointsAndTheViewFollows) {
    view.setXRange({{20, 30}});
    QTest::mouseClick(&view, Qt::LeftButton, {}, at(29.7));
    view.setMarkedX(30);
    QTest::keyClick(&view, Qt::Key_Right);
    QTest::keyClick(&view, Qt::Key_Right);
    QTest::keyClick(&view, Qt::Key_Left);
    EXPECT_EQ(clicks, (std::vector<double>{30, 31, 32, 31}));
    expectRange(26, 36);
}

TEST_F(LineChart, LinkedToAnotherLinesUpAndSharesItsZoom) {
    ChartData shorter = risingChart(50);
    shorter.lines->series[0].y.assign(50, -1.5e-5);
    ui::ChartView other;
    other.resize(800, 150);
    view.linkX(other);
    other.setCharts({shorter});
    EXPECT_EQ(other.positionOfX(40).x(), view.positionOfX(40).x());
    drag(20, 60);
    EXPECT_EQ(other.xRange(), view.xRange());
}

TEST_F(LineChart, HoverTellsValuesAndKeepsTextAsText) {
    view.setPointDescriber([](double x) { return "<i>op" + QString::number(x); });
    EXPECT_THAT(view.describeAt(at(41.8)).toStdString(),
                AllOf(HasSubstr("Step 42"), HasSubstr("&lt;b&gt;run"), HasSubstr("&lt;i&gt;op42"), HasSubstr(">42<")));
    EXPECT_EQ(view.describeAt({1, 1}), "");
}

TEST_F(LineChart, GivesEveryValueAPlaceHoweverOddTheData) {
    for (const bool isLogarithmic : {false, true}) {
        for (const std::vector<double>& values : std::vector<std::vector<double>>{
                 {}, {0}, {7}, {nan, nan}, {-1, 0, 1}, {1e-320, 1e308, -1e308}, {1, 1 + 1e-15}, {HUGE_VAL, 2}}) {
            ChartData chart = risingChart(static_cast<int>(values.size()));
            chart.lines->series[0].y = values;
            chart.lines->isLogarithmic = isLogarithmic;
            const ui::LinesLayout layout(chart, {}, {600, 200});
            for (const double value : values) {
                EXPECT_TRUE(layout.plot.contains(layout.pixelX(0), layout.pixelOfValue(value))) << value;
            }
            view.setCharts({chart});
            view.repaint();
        }
    }
}

TEST(LinesLayout, HasRoundTicksAndFitsTheVisibleRange) {
    EXPECT_THAT(tickLabelsOf(ui::LinesLayout(risingChart(3), {}, {900, 300}).x), testing::ElementsAre("0", "1", "2"));
    ChartData chart = risingChart();
    const ui::LinesLayout zoomed(chart, {.xRange = {{40, 50}}}, {900, 300});
    EXPECT_GT(zoomed.y.low, 38);
    EXPECT_LT(zoomed.y.high, 52);
    chart.lines->isLogarithmic = true;
    chart.lines->series[0].x.back() = 1e6;
    const ui::LinesLayout wide(chart, {}, {900, 300});
    EXPECT_THAT(tickLabelsOf(wide.x), testing::Contains("1,000,000"));
    EXPECT_THAT(tickLabelsOf(wide.y), testing::IsSupersetOf({"1", "10", "100"}));
    EXPECT_EQ(wide.pixelOfValue(0), wide.bottomStrip.center().y());
}

TEST(HeatMapChart, ColoursZeroAndNanApartAndTellsIndices) {
    ui::ChartView view;
    view.resize(600, 300);
    view.setCharts({smallHeatMap()});
    const ui::HeatMapLayout layout(smallHeatMap(), {}, view.size());
    const QImage image = view.grab().toImage();
    const auto colourOf = [&](std::size_t cell) { return image.pixelColor(layout.areaOf(cell).center().toPoint()); };
    EXPECT_EQ(colourOf(3), ui::currentTheme().bad);
    EXPECT_NE(colourOf(0), colourOf(1));
    EXPECT_NE(colourOf(1), colourOf(2));
    EXPECT_THAT(view.describeAt(layout.areaOf(1).center()).toStdString(),
                AllOf(HasSubstr("5 to 9"), HasSubstr("1.00e-04")));
}

TEST_F(LineChart, AndHeatMapStayVectorInReportsAndExports) {
    const Scratch scratch;
    view.setCharts({risingChart(), smallHeatMap()});
    ui::renderPdf({.blocks = {ChartRow{view.charts()}}}, {scratch.path("r.pdf"), {}});
    for (const char* name : {"c.pdf", "c.svg", "c.png"}) {
        view.saveAs({scratch.path(name), {}});
    }
    for (const char* name : {"r.pdf", "c.pdf"}) {
        EXPECT_THAT(pdfText(scratch.path(name)), AllOf(HasSubstr("Step"), HasSubstr("NaN/Inf")));
        EXPECT_THAT(readFile(scratch.path(name)), Not(HasSubstr("/Subtype /Image")));
    }
    EXPECT_THAT(readFile(scratch.path("c.svg")), AllOf(HasSubstr("Largest error"), Not(HasSubstr("<image"))));
    EXPECT_EQ(QImage(QString::fromStdString(scratch.path("c.png"))).width(), 1920);
}

}  // namespace
}  // namespace npuwb::test
