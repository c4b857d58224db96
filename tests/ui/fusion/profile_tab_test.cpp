#include <QComboBox>
#include <QTabBar>

#include <ranges>

#include "core/report/document_json.h"
#include "tests/ui/window_fixture.h"
#include "ui/charts/view.h"

namespace npuwb::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class ProfileTabTest : public WindowFixture {
protected:
    std::string writeSummary(const std::string& folder, const std::string& rows) {
        return scratch.write(folder + "/op_summary.csv", "Op Name,OP Type,Task Type,Task Duration(us)\n" + rows);
    }
    void dropProfiles(const std::vector<std::string>& paths) {
        drop(paths);
        waitUntilIdle();
    }
    const Bars& bars() const { return find<ui::ChartView>("profileChart")->charts().at(0).bars.value(); }
};

TEST_F(ProfileTabTest, SaysHowToExportAndLabelsItsSample) {
    window->showPage("fusion");
    window->currentPage()->showTab("profile");
    EXPECT_THAT(pageText(), HasSubstr("Drop a profile"));
    trigger("sampleProfile");
    waitUntilIdle();
    EXPECT_THAT(pageText(), AllOf(HasSubstr("Synthetic sample"), HasSubstr("118 µs with fusion and 153 µs without")));

    dropProfiles({writeSummary("mine", "a,Add,AI_CORE,3\n")});
    window->showPage("accuracy");
    window->loadSample();
    waitUntilIdle();
    window->showPage("fusion");
    EXPECT_THAT(column("profileTable", "Operator"), ElementsAre("a"));
}

TEST_F(ProfileTabTest, ShowsADroppedTableAndKeepsCollectivesApart) {
    dropProfiles({writeSummary("run", "a,Add,AI_CORE,3\nconv,Conv2D,AI_CORE,9\na,Add,AI_CORE,4\nsum,x,HCCL,50\n")});
    EXPECT_EQ(window->currentPage()->info().id, "fusion");
    EXPECT_THAT(column("profileTable", "Operator"), ElementsAre("conv", "a"));
    EXPECT_THAT(bars().series.at(0).counts, ElementsAre(9, 7));
    find<QTabBar>("profileViews")->setCurrentIndex(3);
    EXPECT_THAT(column("profileTable", "Operator"), ElementsAre("sum"));

    answerFileDialog(scratch.path("profile.pdf"));
    window->currentPage()->exportAction()->trigger();
    waitUntilIdle();
    EXPECT_THAT(pdfText(scratch.path("profile.pdf")), AllOf(HasSubstr("Conv2D"), Not(HasSubstr("Synthetic"))));
}

TEST_F(ProfileTabTest, TakesTheAutoFusedRunForOnUntilSwapped) {
    writeSummary("one", "autofuse_0,AscBackend,AI_CORE,5\n");
    scratch.write("one/fusion_op.csv", "Fusion Op,Original Ops\nautofuse_0,a;b\n");
    writeSummary("two", "a,Add,AI_CORE,3\nb,Mul,AI_CORE,7\n");
    dropProfiles({scratch.path("one"), scratch.path("two")});
    EXPECT_THAT(bars().series.at(0).counts, ElementsAre(10, 10));
    EXPECT_THAT(bars().series.at(1).counts, ElementsAre(5, 5));
    find<QTabBar>("profileViews")->setCurrentIndex(1);
    find<QComboBox>("profileRun")->setCurrentIndex(0);
    EXPECT_THAT(column("profileTable", "Operator"), ElementsAre("b", "a"));

    trigger("swapProfiles");
    waitUntilIdle();
    EXPECT_THAT(pageText(), HasSubstr("10 µs with fusion and 5 µs without"));

    dropProfiles({scratch.path("one"), scratch.path("two"), writeSummary("three", "a,Add,AI_CORE,3\n")});
    EXPECT_THAT(errorText(), HasSubstr("Give one profile, or two"));
}

TEST(BarChart, IsSavedAndDrawnToScaleAndTellsItsWholeLabel) {
    ChartData chart{
        .bars = Bars{{Message::verbatim("<b>a"), Message::verbatim(std::string(80, 'b'))}, {{msg("Time"), 0, {8, 2}}}}};
    const auto reopened = [&] {
        const Document saved = parseDocument(*bytesInMemory("report", serialise({.blocks = {ChartRow{{chart}}}})));
        return std::get<ChartRow>(saved.blocks.at(0)).charts;
    };
    ui::ChartView view;
    view.resize(400, 200);
    view.setCharts(reopened());
    const QImage image = view.grab().toImage();
    const auto lengthOf = [&](std::ptrdiff_t row) {
        const int y = qRound(view.stripOf({0, row}).center().y());
        return std::ranges::count_if(std::views::iota(0, image.width()), [&](int x) {
            return image.pixelColor(x, y) == ui::currentTheme().seriesColour(0);
        });
    };
    EXPECT_NEAR(lengthOf(0), ui::makePlot(chart, {}, view.size())->area.width(), 15);
    EXPECT_NEAR(lengthOf(0), 4 * lengthOf(1), 4);
    const QPointF middle = view.stripOf({0, 0}).center();
    EXPECT_THAT(view.describeAt(middle).toStdString(), HasSubstr("&lt;b&gt;a"));

    chart.bars->labels.pop_back();
    EXPECT_THAT(errorOf(reopened), HasSubstr("wrong length"));
}

}  // namespace
}  // namespace npuwb::test
