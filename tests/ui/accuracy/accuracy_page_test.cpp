#include "ui/accuracy/accuracy_page.h"

#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QDialog>
#include <QGuiApplication>
#include <QLineEdit>
#include <QMenu>
#include <QTabWidget>
#include <QTableWidget>
#include <QTest>

#include <filesystem>

#include "core/base/text_converter.h"
#include "tests/ui/window_fixture.h"
#include "ui/charts/view.h"
#include "ui/project/session.h"
#include "ui/theme/theme.h"

namespace npuwb::test {
namespace {

class AccuracyPage : public WindowFixture {
protected:
    void open(const std::vector<std::string>& paths) {
        drop(paths);
        waitUntilIdle();
    }

    /// Sparse, so that it takes no room but long to compare.
    std::string hugeFile(const std::string& name) {
        std::string path = scratch.write(name, npyBytes("<f4", "(20000000000,)", ""));
        std::filesystem::resize_file(path, std::filesystem::file_size(path) + 80'000'000'000);
        return path;
    }

    Values values = uniformValues(200);
    std::string cpu = scratch.write("cpu_pred_scores.json", "{\"Y_hat\": " + jsonRows(values, 10) + "}");
    std::string hf32 = scratch.write("npu_hf32.npy", npyBytes({20, 10}, withNoise(values, 1e-3)));
    std::string fp32 = scratch.write("npu_fp32.npy", npyBytes({20, 10}, withNoise(values, 1e-3)));
};

TEST_F(AccuracyPage, ComparesDroppedFilesInAnyOrder) {
    open({hf32});
    EXPECT_THAT(pageText(), HasSubstr("Now add the reference"));
    open({cpu});
    EXPECT_THAT(column("summary", "Mode"), ElementsAre("allow_hf32"));
    EXPECT_THAT(pageText(), AllOf(HasSubstr("Pass: the candidate agrees"), Not(HasSubstr("Emulated"))));
}

TEST_F(AccuracyPage, AddsACandidateAndExplainsItsFailure) {
    open({cpu, hf32});
    answerFileDialog(fp32);
    click("addCandidate");
    waitUntilIdle();
    EXPECT_THAT(column("summary", "Verdict"), ElementsAre("pass", "fail"));
    EXPECT_THAT(pageText(), HasSubstr("HF32 or TF32 may be on"));
    click("modeSettings");
    click("copyCode");
    EXPECT_THAT(QApplication::clipboard()->text().toStdString(), HasSubstr("enable_tensor_float_32_execution(False)"));
    press(Qt::Key_Delete);
    waitUntilIdle();
    EXPECT_THAT(column("summary", "Candidate"), ElementsAre("npu_hf32.npy"));
}

TEST_F(AccuracyPage, ChangesTheModeFromTheTable) {
    open({cpu, fp32});
    clickCell("summary", 0, "Mode");
    auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
    ASSERT_NE(menu, nullptr);
    menu->setActiveAction(menu->actions().at(3));
    QTest::keyClick(menu, Qt::Key_Return);
    waitUntilIdle();
    EXPECT_THAT(column("summary", "Mode"), ElementsAre("mixed_float16"));
    EXPECT_THAT(column("summary", "Verdict"), ElementsAre("pass"));
    EXPECT_EQ(find<QComboBox>("modePicker")->currentText(), "mixed_float16");
}

TEST_F(AccuracyPage, FollowsTheToleranceAsItIsTyped) {
    open({cpu, hf32, fp32});
    type("tolerance", "1e-4");
    waitUntilIdle();
    EXPECT_THAT(column("summary", "Verdict"), ElementsAre("fail", "fail"));
    type("tolerance", "");
    waitUntilIdle();
    EXPECT_THAT(column("summary", "Tolerance"), ElementsAre("1e-02", "1e-05"));
}

TEST_F(AccuracyPage, SwapsAndTakesLabels) {
    open({cpu, hf32, scratch.write("labels.npy", npyBytes({20}, Values(20, 3)))});
    EXPECT_THAT(pageText(), HasSubstr("on 20 labelled rows"));
    click("swap");
    waitUntilIdle();
    EXPECT_THAT(column("summary", "Candidate"), ElementsAre("cpu_pred_scores.json"));
}

TEST_F(AccuracyPage, SwapsBackAlsoBeforeTheFirstSwapIsCompared) {
    open({cpu, fp32, hf32});
    clickCell("summary", 1, "Verdict");
    const CompareRequest before = static_cast<ui::AccuracyPage*>(window->currentPage())->session().request();
    for (const bool waits : {true, false}) {
        click("swap");
        if (waits) {
            waitUntilIdle();
        }
        click("swap");
        waitUntilIdle();
        EXPECT_TRUE(static_cast<ui::AccuracyPage*>(window->currentPage())->session().request() == before) << waits;
    }
}

TEST_F(AccuracyPage, TakesAnotherPairOneSideAtATime) {
    open({cpu, hf32});
    const auto write = [&](const std::string& name, std::size_t count) {
        return scratch.write(name,
                             npyBytes({count}, withNoise(uniformValues(count), name.size() % 2 == 0 ? 1e-4 : 2e-4)));
    };
    write("cpu/a.npy", 5);
    write("npu/a.npy", 5);
    for (const std::string folder : {"cpu", "npu"}) {
        open({scratch.path(folder)});
        EXPECT_EQ(errorText(), "") << folder;
    }
    EXPECT_THAT(column("summary", "Candidate"), ElementsAre("npu"));

    open({cpu, hf32});
    open({write("cpu_b.npy", 7)});
    open({write("npu_b.npy", 7)});
    EXPECT_THAT(column("summary", "Candidate"), ElementsAre("npu_b.npy"));
    open({write("npu_c.npy", 9)});
    open({write("cpu_c.npy", 9)});
    EXPECT_THAT(column("summary", "Candidate"), ElementsAre("npu_c.npy"));
    EXPECT_EQ(errorText(), "");
}

TEST_F(AccuracyPage, KeepsItsResultAfterBadInput) {
    open({cpu, hf32});
    open({scratch.write("<b>cut.json", "[[0.5, 0.")});
    EXPECT_THAT(errorText(), AllOf(HasSubstr("<b>cut.json, line 1"), HasSubstr("truncated")));
    EXPECT_THAT(column("summary", "Candidate"), ElementsAre("npu_hf32.npy"));
    open({fp32});
    EXPECT_EQ(errorText(), "");
    EXPECT_EQ(column("summary", "Candidate").size(), 2);
}

TEST_F(AccuracyPage, KeepsItsResultAfterCancel) {
    open({cpu, hf32});
    drop({hugeFile("cpu_huge.npy"), hugeFile("npu_huge.npy")});
    ASSERT_TRUE(waitUntil([&] { return pageText().find("Comparing") != std::string::npos; }));
    click("cancelJob");
    EXPECT_TRUE(std::ranges::none_of(window->pages(), &ui::Page::isBusy));
    EXPECT_THAT(pageText(), HasSubstr("Cancelled"));
    type("tolerance", "1");
    waitUntilIdle();
    EXPECT_THAT(column("summary", "Candidate"), ElementsAre("npu_hf32.npy"));
}

TEST_F(AccuracyPage, StopsItsJobWhenTheWindowCloses) {
    drop({hugeFile("cpu_huge.npy"), hugeFile("npu_huge.npy")});
    ASSERT_TRUE(window->isBusy());
    restart();
    EXPECT_THAT(pageText(), HasSubstr("Not started"));
}

TEST_F(AccuracyPage, OffersTheKeysOfAFileWithSeveralOutputs) {
    open({scratch.write("cpu.json", R"({"boxes": [1.0, 2], "classes": [4, 5], "p": [0.5]})"),
          scratch.write("npu.json", R"({"boxes": [1.02, 2], "classes": [5, 4], "p": [0.5]})")});
    EXPECT_THAT(column("summary", "Verdict"), ElementsAre("fail", "fail", "pass"));
    inDialog([](QWidget* dialog) {
        auto* outputs = dialog->findChild<QTableWidget*>();
        outputs->item(1, 3)->setText("0.05");
        outputs->item(2, 0)->setCheckState(Qt::Unchecked);
        qobject_cast<QDialog*>(dialog)->accept();
    });
    click("options");
    waitUntilIdle();
    EXPECT_THAT(column("summary", "Verdict"), ElementsAre("pass", "pass"));
    EXPECT_THAT(pageText(), HasSubstr("Excluded by the user: classes"));
    QTest::keyClick(find<QComboBox>("keyPicker"), Qt::Key_Up);
    waitUntilIdle();
    EXPECT_THAT(pageText(), HasSubstr("Not chosen: boxes, p."));
}

TEST_F(AccuracyPage, NamesAChangedDecisionAndTakesAThresholdAndCriteria) {
    const std::string names = R"({"files": ["a.jpg", "b.jpg"], "labels": ["cat", "dog"], "Y_hat": )";
    open({scratch.write("cpu.json", names + "[[0.9, 0.8], [0.52, 0.1]]}"),
          scratch.write("npu.json", names + "[[0.9, 0.8], [0.49, 0.1]]}")});
    EXPECT_THAT(pageText(), HasSubstr("b.jpg loses \"cat\", 0.520 to 0.490"));
    const auto verdictsAfter = [&](const char* field, const QString& text) {
        type(field, text);
        waitUntilIdle();
        return column("summary", "Verdict");
    };
    EXPECT_THAT(verdictsAfter("criteria", "max_diff<=0.05, changed=0"), ElementsAre("fail"));
    EXPECT_THAT(verdictsAfter("threshold", "0.3"), ElementsAre("pass"));
    window->currentPage()->copyCommandAction()->trigger();
    EXPECT_THAT(QGuiApplication::clipboard()->text().toStdString(),
                AllOf(HasSubstr("--threshold 0.3"), HasSubstr("--criterion 'max_diff<=0.05'")));
}

TEST_F(AccuracyPage, LeavesNoTextInAFieldThatTheVerdictDoesNotRestOn) {
    open({cpu, hf32});
    press(Qt::Key_Shift);  // Only an active window has a field with the focus.
    type("criteria", "max_diff<=1, cosine>0.9x");
    waitUntilIdle();
    QTest::keyClick(find<QLineEdit>("criteria"), Qt::Key_Return);
    EXPECT_THAT(errorText(), HasSubstr("0.9x"));
    EXPECT_EQ(find<QLineEdit>("criteria")->text(), "");
    EXPECT_THAT(column("summary", "Tolerance"), ElementsAre("1e-02"));
}

TEST_F(AccuracyPage, UndoesATypedValueInOneStep) {
    open({cpu, hf32});
    press(Qt::Key_Shift);
    type("tolerance", "1");
    waitUntilIdle();
    QTest::qWait(120);
    QTest::keyClicks(find<QLineEdit>("tolerance"), "e-3");
    press(Qt::Key_Return);
    waitUntilIdle();
    ASSERT_TRUE(waitUntil([&] { return !find<QLineEdit>("tolerance")->hasFocus(); }));
    press(Qt::Key_Z, Qt::ControlModifier);
    waitUntilIdle();
    EXPECT_THAT(column("summary", "Tolerance"), ElementsAre("1e-02"));
}

TEST_F(AccuracyPage, AsksForTheTypeOfARawFile) {
    open(
        {scratch.write("cpu.json", "[1.0, 2.0]"), scratch.write("npu.bin", rawBytes<std::uint16_t>({0x3C00, 0x4000}))});
    click("float16");
    waitUntilIdle();
    EXPECT_THAT(column("summary", "Max diff"), ElementsAre("0"));
}

TEST_F(AccuracyPage, ListsTheElementsOfAClickedBin) {
    click("loadSample");
    window->showPage("accuracy");
    waitUntilIdle();
    EXPECT_THAT(pageText(), HasSubstr("Emulated on CPU"));
    clickCell("summary", 0, "Verdict");
    auto* chart = find<ui::ChartView>("histogram");
    const ui::BinAddress nonFinite{0, std::ssize(chart->charts()[0].histogram->edges) - 1};
    EXPECT_THAT(chart->describe(nonFinite).toStdString(), AllOf(HasSubstr("NaN/Inf"), HasSubstr(">490<")));
    QTest::mouseClick(chart, Qt::LeftButton, {}, chart->stripOf(nonFinite).center().toPoint());
    waitUntilIdle();
    EXPECT_THAT(column("elements", "Candidate"), AllOf(testing::SizeIs(490), testing::Each("NaN")));
    click("Show the worst again");
    EXPECT_EQ(column("elements", "Candidate").size(), 110);
    click("One chart each");
    EXPECT_EQ(chart->charts().size(), 5);
    EXPECT_TRUE(waitUntil([&] { return chart->height() >= chart->heightForWidth(chart->width()); }));
}

TEST_F(AccuracyPage, ComputesCostlyMetricsOfALargePairWhenTheirTabOpens) {
    const Values large = uniformValues(600'000);
    open({scratch.write("cpu.npy", npyBytes({600, 1000}, large)),
          scratch.write("npu.npy", npyBytes({600, 1000}, withNoise(large, 1e-9)))});
    const auto& session = static_cast<ui::AccuracyPage*>(window->currentPage())->session();
    EXPECT_EQ(session.result()->comparisons.front().details, nullptr);
    find<QTabWidget>("detailTabs")->setCurrentIndex(5);
    waitUntilIdle();
    EXPECT_THAT(column("metrics", "Metric"), testing::Contains(HasSubstr("ULP")));
}

TEST_F(AccuracyPage, ExportsThePdfAndTheChart) {
    open({cpu, hf32, fp32});
    answerFileDialog(scratch.path("report"));
    press(Qt::Key_E, Qt::ControlModifier);
    waitUntilIdle();
    EXPECT_THAT(pdfText(scratch.path("report.pdf")), HasSubstr("Fail: only allow_hf32 passes"));
    EXPECT_THAT(pageText(), HasSubstr("Wrote " + scratch.path("report.pdf")));
    for (const char* name : {"chart.png", "chart.svg", "chart.pdf"}) {
        answerFileDialog(scratch.path(name));
        trigger("exportHistogram");
    }
    EXPECT_EQ(QImage(QString::fromStdString(scratch.path("chart.png"))).width(), 1920);
    EXPECT_THAT(readFile(scratch.path("chart.svg")),
                AllOf(HasSubstr("npu_fp32.npy"), HasSubstr("limit 1e-05"), Not(HasSubstr("<image"))));
    EXPECT_THAT(pdfText(scratch.path("chart.pdf")), HasSubstr("npu_hf32.npy"));
}

TEST_F(AccuracyPage, IsRestoredFromTheRecentListWithItsOptions) {
    open({cpu, hf32});
    type("tolerance", "0.25");
    waitUntilIdle();
    restart();
    EXPECT_EQ(window->findChildren<QWidget*>("recentEntry").size(), 1);
    click("recentEntry");
    waitUntilIdle();
    EXPECT_THAT(column("summary", "Tolerance"), ElementsAre("0.25"));
    std::filesystem::remove(hf32);
    restart();
    EXPECT_FALSE(find<QWidget>("recentEntry")->isEnabled());
}

TEST_F(AccuracyPage, RepaintsItsChartInTheDarkTheme) {
    open({cpu, hf32});
    const auto background = [&] { return find<QWidget>("histogram")->grab().toImage().pixelColor(0, 0); };
    EXPECT_EQ(background(), ui::Theme::light().surface);
    trigger("dark");
    EXPECT_EQ(background(), ui::Theme::dark().surface);
    EXPECT_EQ(settings.value("theme"), "dark");
    trigger("light");
}

TEST_F(AccuracyPage, TheChosenEncodingReadsTheFilesAgainAndIsKeptInTheProjectAndTheCommand) {
    const std::string gbk = convertText(R"({"猫": [1, 2]})", "UTF-8", "GBK").value();
    drop({scratch.write("cpu.json", gbk), scratch.write("npu.json", gbk)});
    waitUntilIdle();
    const auto& session = static_cast<ui::AccuracyPage*>(window->currentPage())->session();
    EXPECT_NE(session.result()->comparisons.front().output, "猫");
    auto* menu = window->findChild<QMenu*>("encodings");
    Q_EMIT menu->aboutToShow();
    menu->actions().at(1)->trigger();
    waitUntilIdle();
    EXPECT_EQ(session.result()->comparisons.front().output, "猫");
    EXPECT_EQ(window->project().current().encoding, "GBK");
    window->currentPage()->copyCommandAction()->trigger();
    EXPECT_THAT(QGuiApplication::clipboard()->text().toStdString(), testing::EndsWith("npu.json --encoding GBK"));
    window->project().startNew();
    EXPECT_EQ(window->project().current().encoding, "");
}

}  // namespace
}  // namespace npuwb::test
