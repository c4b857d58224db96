#include <QApplication>
#include <QPainter>
#include <QTest>
#include <QWheelEvent>

#include <cmath>

#include "core/loss/report.h"
#include "core/report/document_json.h"
#include "tests/ui/window_fixture.h"
#include "ui/charts/lines.h"
#include "ui/charts/view.h"
#include "ui/environment/history_chart.h"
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

QImage pictureOf(const ui::Plot& plot, const QBrush& brush = {}) {
    QImage image(plot.size.toSize(), QImage::Format_RGB32);
    image.fill(Qt::white);
    QPainter painter(&image);
    painter.setBrush(brush);
    plot.paint(painter);
    painter.end();
    return image;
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
    shorter.lines->xSpan = {0, 100};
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
            const ui::LinesPlot layout(chart, {}, {600, 200});
            for (const double value : values) {
                EXPECT_TRUE(layout.area.contains(layout.pixelX(0), layout.pixelOfValue(value))) << value;
            }
            view.setCharts({chart});
            view.repaint();
        }
    }
}

TEST(LinesPlot, HasRoundTicksAndFitsTheVisibleRange) {
    EXPECT_THAT(tickLabelsOf(ui::LinesPlot(risingChart(3), {}, {900, 300}).x), testing::ElementsAre("0", "1", "2"));
    ChartData chart = risingChart();
    const ui::LinesPlot zoomed(chart, {.xRange = {{40, 50}}}, {900, 300});
    EXPECT_GT(zoomed.y.low, 38);
    EXPECT_LT(zoomed.y.high, 52);
    chart.lines->isLogarithmic = true;
    chart.lines->series[0].x.back() = 1e6;
    const ui::LinesPlot wide(chart, {}, {900, 300});
    EXPECT_THAT(tickLabelsOf(wide.x), testing::Contains("1,000,000"));
    EXPECT_THAT(tickLabelsOf(wide.y), testing::IsSupersetOf({"1", "10", "100"}));
    EXPECT_EQ(wide.pixelOfValue(0), wide.bottomStrip.center().y());
}

TEST(LinesPlot, LeavesAGapForNan) {
    ChartData chart = risingChart(6);
    chart.lines->series[0].y = {1, 1, nan, nan, 1, 1};
    const ui::LinesPlot plot(chart, {}, {600, 200});
    const QImage image = pictureOf(plot);
    const auto isDrawnAt = [&](double x) {
        const QColor colour = image.pixelColor(qRound(plot.pixelX(x)), static_cast<int>(plot.pixelOfValue(1)));
        return colour.blue() > colour.red() + 60;
    };
    EXPECT_TRUE(isDrawnAt(0.4));
    EXPECT_FALSE(isDrawnAt(2.4));
    EXPECT_TRUE(isDrawnAt(4.4));
}

TEST(LossReport, HasOneXRangeForBothChartsWhenOneRunIsLonger) {
    const Scratch scratch;
    const auto logOf = [&](const char* name, int steps) {
        std::string text;
        for (int step = 0; step <= steps; ++step) {
            text += "step " + std::to_string(step) + ", loss: 1.5\n";
        }
        return scratch.write(name, text);
    };
    const Document report =
        lossReport(compareLoss({.reference = logOf("a.log", 90), .candidate = logOf("b.log", 30)}), {});
    std::vector<ui::XRange> ranges;
    const Document saved = parseDocument(*bytesInMemory("report", serialise(report)));
    for (const Block& block : saved.blocks) {
        if (const auto* row = std::get_if<ChartRow>(&block)) {
            ranges.push_back(ui::LinesPlot(row->charts.at(0), {}, {600, 200}).shown);
        }
    }
    EXPECT_THAT(ranges, testing::ElementsAre(ui::XRange(0, 90), ui::XRange(0, 90)));
}

// The stamp of a report's page leaves its brush in the painter.
TEST(HistogramChart, IsNotFilledWithTheBrushThatThePainterHad) {
    const ChartData chart{.histogram = Histogram{.edges = {1, 10, 100}, .series = {{{}, 0, {2, 3}}, {{}, 2, {9, 8}}}}};
    const auto plot = ui::makePlot(chart, {}, {600, 200});
    EXPECT_TRUE(pictureOf(*plot, Qt::red) == pictureOf(*plot));
}

TEST(DeviceHistoryChart, BreaksWhereNothingWasReadAndTellsEarlierValues) {
    using namespace std::chrono_literals;
    const ReadingTime start;
    ui::HistoryChart chart(ChipMeasure::Load);
    chart.setTrace("AI Core", {{start, false, 10}, {start + 30s, false, 20}, {start + 90s, true, 30}}, false);
    chart.resize(400, 200);
    chart.show();
    const auto* view = chart.findChild<ui::ChartView*>();
    const Lines& lines = view->charts().at(0).lines.value();
    EXPECT_THAT(lines.series.at(0).y, testing::ElementsAre(10, 20, testing::IsNan(), 30));
    EXPECT_EQ(lines.xSpan->from, -120);
    for (const double x : {-62, -58}) {
        EXPECT_THAT(view->describeAt(view->positionOfX(x)).toStdString(), HasSubstr("20 % · 60 s earlier"));
    }
}

TEST(HeatMapChart, ColoursZeroAndNanApartAndTellsIndices) {
    ui::ChartView view;
    view.resize(600, 300);
    view.setCharts({smallHeatMap()});
    const QImage image = view.grab().toImage();
    const auto colourOf = [&](int cell) { return image.pixelColor(view.stripOf({0, cell}).center().toPoint()); };
    EXPECT_EQ(colourOf(3), ui::currentTheme().bad);
    EXPECT_NE(colourOf(0), colourOf(1));
    EXPECT_NE(colourOf(1), colourOf(2));
    EXPECT_THAT(view.describeAt(view.stripOf({0, 1}).center()).toStdString(),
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
