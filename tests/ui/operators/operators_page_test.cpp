#include <QAbstractButton>
#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QLabel>
#include <QTabWidget>
#include <QTest>

#include <filesystem>

#include "core/dumps/report/report.h"
#include "core/project/content.h"
#include "tests/support/dump_writer.h"
#include "tests/ui/window_fixture.h"
#include "ui/charts/view.h"

namespace npuwb::test {
namespace {

class OperatorsPageTest : public WindowFixture {
protected:
    /// A chain op0 … op5 over one (2, 3, 4) tensor, which each operator of `faults` scales by its factor.
    std::string writeChain(const std::string& folder, const std::map<std::size_t, double>& faults = {}) const {
        Values values = clean;
        for (std::size_t op = 0; op < 6; ++op) {
            values = mapped(values, [&](double value) { return value * (faults.contains(op) ? faults.at(op) : 1); });
            const std::string name = "op" + std::to_string(op);
            lastFile = writeDump(
                scratch, folder,
                {.name = name, .outputs = {{.shape = {2, 3, 4}, .values = values, .originName = name}}, .task = op});
        }
        return scratch.path(folder);
    }

    std::string writeCpuRun(const std::string& folder = "tf") const {
        for (int op = 0; op < 6; ++op) {
            writeReference(scratch, folder, "op" + std::to_string(op), {2, 3, 4}, clean);
        }
        return scratch.path(folder);
    }

    void dropAndWait(const std::vector<std::string>& paths) {
        drop(paths);
        waitUntilIdle();
    }

    void pick(const char* box, int index) {
        find<QComboBox>(box)->setCurrentIndex(index);
        Q_EMIT find<QComboBox>(box)->activated(index);
        waitUntilIdle();
    }

    void showTab(const char* tabs, int index) {
        find<QTabWidget>(tabs)->setCurrentIndex(index);
        waitUntilIdle();
    }

    std::string labelText(const char* name) const { return find<QLabel>(name)->text().toStdString(); }
    std::string pageId() const { return window->currentPage()->info().id.toStdString(); }
    std::optional<Verdict> verdict() const { return window->currentPage()->state().verdict(); }

    /// Quarters, which float32 holds exactly.
    const Values clean = mapped(uniformValues(24, 4, 40), [](double value) { return std::floor(value) / 4; });
    mutable std::string lastFile;
};

TEST_F(OperatorsPageTest, SaysHowToDumpAndOffersASampleLabelledSynthetic) {
    window->showPage("operators");
    EXPECT_THAT(pageText(), AllOf(HasSubstr("Find the operator"), HasSubstr("To dump with TensorFlow 2")));
    click("loadSample");
    waitUntilIdle();
    EXPECT_EQ(pageId(), "operators");
    EXPECT_EQ(verdict(), Verdict::Fail);
    EXPECT_THAT(pageText(), HasSubstr("Synthetic"));
    EXPECT_THAT(labelText("headline"), HasSubstr(labelText("operatorName")));
    EXPECT_THAT(ui::RecentList(settings).entries(), IsEmpty());

    // The user's own dump is not compared with the sample's reference.
    dropAndWait({writeChain("npu")});
    EXPECT_EQ(labelText("headline"), "No overflow found");
    EXPECT_THAT(pageText(), Not(HasSubstr("Synthetic")));
}

TEST_F(OperatorsPageTest, ShowsTheSelectedOperatorInTheGraph) {
    window->showPage("operators");
    click("loadSample");
    waitUntilIdle();
    const std::string selected = labelText("operatorName");
    click("Show in graph");
    waitUntilIdle();
    EXPECT_EQ(pageId(), "fusion");
    EXPECT_EQ(labelText("graphNodeName"), selected);
}

TEST_F(OperatorsPageTest, NamesAndSelectsTheCauseWhicheverFolderComesFirst) {
    dropAndWait({writeChain("npu", {{2, 1.25}}), writeCpuRun()});
    EXPECT_EQ(pageId(), "operators");
    EXPECT_EQ(labelText("headline"), "The error begins at op2");
    EXPECT_EQ(labelText("operatorName"), "op2");
    EXPECT_THAT(column("operatorTable", "Finding"),
                ElementsAre("fine", "fine", "cause", "inherits", "inherits", "inherits"));
    EXPECT_EQ(find<ui::ChartView>("errorChart")->markedX(), 3);
    click("copyCode");
    EXPECT_THAT(QApplication::clipboard()->text().toStdString(), Not(IsEmpty()));

    dropAndWait({scratch.path("tf"), writeChain("healthy")});
    EXPECT_EQ(verdict(), Verdict::Pass);
}

TEST_F(OperatorsPageTest, LinksChartAndTableBothWaysThroughSortAndFilter) {
    dropAndWait({writeCpuRun(), writeChain("npu", {{1, 1.05}, {4, 2}})});
    auto* chart = find<ui::ChartView>("errorChart");
    clickCell("operatorTable", 5, "Operator");
    EXPECT_EQ(chart->markedX(), 6);
    type("operatorFilter", "op5");
    EXPECT_THAT(pageText(), HasSubstr("1 of 6"));
    QTest::mouseClick(chart, Qt::LeftButton, {}, chart->positionOfX(3).toPoint());
    EXPECT_EQ(labelText("operatorName"), "op2");
    EXPECT_EQ(column("operatorTable", "Operator").size(), 6);

    find<ui::TableView>("operatorTable")->model()->sort(0, Qt::DescendingOrder);
    EXPECT_EQ(labelText("operatorName"), "op2");
    press(Qt::Key_F7);
    EXPECT_EQ(labelText("operatorName"), "op1");
    press(Qt::Key_F7);
    EXPECT_EQ(labelText("operatorName"), "op4");
    click("goToCause");
    EXPECT_EQ(chart->markedX(), 2);
}

TEST_F(OperatorsPageTest, ShowsATensorInDetailAndExportsEachSide) {
    dropAndWait({writeCpuRun(), writeChain("npu", {{2, 1.25}})});
    EXPECT_TRUE(find<ui::ChartView>("tensorHistogram")->charts().at(0).histogram);
    showTab("tensorTabs", 1);
    EXPECT_EQ(labelText("imageStatus"), "12 of 12 over the limit · 3 rows × 4 columns");
    pick("imageSample", 1);
    EXPECT_EQ(find<QComboBox>("imageSample")->currentText(), "Sample 1");
    showTab("tensorTabs", 2);
    EXPECT_EQ(column("worstElements", "Index").size(), 24);
    clickCell("worstElements", 0, "Index");
    QTest::keyClick(find<ui::TableView>("worstElements"), Qt::Key_Return);
    waitUntilIdle();
    EXPECT_THAT(labelText("imageStatus"), AllOf(HasSubstr("Row "), HasSubstr("× the limit")));

    for (const auto& [action, factor] :
         {std::pair("exportNpuValues", 1.25), {"exportReferenceValues", 1.0}, {"exportDifference", 0.25}}) {
        const std::string path = scratch.path(std::string(action) + ".npy");
        answerFileDialog(path);
        trigger(action);
        waitUntilIdle();
        const Values expected = mapped(clean, [factor = factor](double value) { return value * factor; });
        const std::string saved = readFile(path);
        EXPECT_TRUE(saved.ends_with(rawBytes<float>(expected)) || saved.ends_with(rawBytes<double>(expected)))
            << action;
    }
}

TEST_F(OperatorsPageTest, SearchesADumpAloneForOverflowUntilAReferenceJoins) {
    dropAndWait({writeChain("npu", {{1, 1.25}, {3, inf}})});
    EXPECT_EQ(labelText("headline"), "Overflow begins at op3");
    EXPECT_FALSE(window->findChild<QAction*>("exportDifference")->isEnabled());
    dropAndWait({writeCpuRun()});
    EXPECT_EQ(pageId(), "operators");
    EXPECT_EQ(column("operatorTable", "Error").at(1), "0.250");
    click("dumpReferenceRemove");
    waitUntilIdle();
    EXPECT_EQ(column("operatorTable", "Largest magnitude").size(), 6);
}

TEST_F(OperatorsPageTest, TakesTheReferenceOfTwoDumpsByNameAndSwapsThem) {
    dropAndWait({writeChain("fusion_on", {{2, 2}}), writeChain("fusion_off")});
    EXPECT_EQ(column("operatorTable", "Error").at(2), "1");
    click("swapDumps");
    waitUntilIdle();
    EXPECT_EQ(column("operatorTable", "Error").at(2), "0.500");
}

TEST_F(OperatorsPageTest, OffersDevicesAndStepsAndRemembersTheChoice) {
    writeChain("npu/20240101000000/0/net/1/0");
    writeChain("npu/20240101000000/0/net/1/7", {{4, 2}});
    writeChain("npu/20240101000000/1/net/1/0", {{1, 2}});
    dropAndWait({writeCpuRun(), scratch.path("npu")});
    EXPECT_THROW(find<QComboBox>("npuGraph"), std::runtime_error);
    pick("npuDevice", 1);
    EXPECT_EQ(labelText("headline"), "The error begins at op1");
    pick("npuDevice", 0);
    pick("npuStep", 1);
    EXPECT_EQ(labelText("headline"), "The error begins at op4");
    click("copyCommand");
    EXPECT_THAT(QApplication::clipboard()->text().toStdString(),
                AllOf(HasSubstr("npuwb dumps"), HasSubstr("--step 7")));

    restart();
    click("recentEntry");
    waitUntilIdle();
    EXPECT_EQ(labelText("headline"), "The error begins at op4");
}

TEST_F(OperatorsPageTest, CountsADamagedFileAndKeepsItsResultWhenAnInputIsWrong) {
    const std::string npu = writeChain("npu", {{2, 1.25}});
    std::filesystem::resize_file(lastFile, 20);
    dropAndWait({writeCpuRun(), npu});
    EXPECT_EQ(find<QTabWidget>("operatorTabs")->tabText(1), "Not compared (1)");
    clickCell("operatorTable", 5, "Operator");
    EXPECT_THAT(pageText(), HasSubstr(fileName(lastFile)));
    EXPECT_FALSE(window->findChild<QAction*>("exportNpuValues")->isEnabled());

    scratch.write("other/readme.md", "nothing");
    dropAndWait({scratch.path("other"), npu});
    EXPECT_THAT(errorText(), HasSubstr("other"));
    EXPECT_EQ(labelText("headline"), "The error begins at op2");
    dropAndWait({npu, writeChain("b"), writeChain("c")});
    EXPECT_THAT(errorText(), HasSubstr("Too many inputs"));
}

TEST_F(OperatorsPageTest, GivesNoVerdictOnceCancelledAndStartsAgainOnReload) {
    drop({writeCpuRun(), writeChain("npu", {{2, 1.25}})});
    trigger("cancel");
    waitUntilIdle();
    EXPECT_EQ(verdict(), std::nullopt);
    EXPECT_FALSE(window->currentPage()->exportAction()->isEnabled());
    press(Qt::Key_F5);
    waitUntilIdle();
    EXPECT_EQ(verdict(), Verdict::Fail);
}

TEST_F(OperatorsPageTest, ShowsOperatorsAsTheyComeAndNeverPassesACancelledRun) {
    window->showPage("operators");
    ui::Page* page = window->currentPage();
    const auto watch = QObject::connect(page, &ui::Page::stateChanged, page, [page] {
        if (page->state().summary.text().ends_with("so far")) {
            page->cancelJobs();
        }
    });
    dropAndWait({writeCpuRun(), writeChain("npu")});
    QObject::disconnect(watch);
    EXPECT_THAT(labelText("headline"), AllOf(HasSubstr("Cancelled after"), HasSubstr("of 6 operators")));
    EXPECT_EQ(column("operatorTable", "Operator").at(0), "op0");
    EXPECT_EQ(verdict(), std::nullopt);
    EXPECT_FALSE(page->exportAction()->isEnabled());
}

TEST_F(OperatorsPageTest, ExportsThePdfAndTheVendorsCsv) {
    dropAndWait({writeCpuRun(), writeChain("npu", {{2, 1.25}})});
    answerFileDialog(scratch.path("out.pdf"));
    click("exportPdf");
    waitUntilIdle();
    EXPECT_THAT(pdfText(scratch.path("out.pdf")), HasSubstr("The error begins at op2"));
    answerFileDialog(scratch.path("out.csv"));
    click("exportDumpCsv");
    waitUntilIdle();
    EXPECT_THAT(readFile(scratch.path("out.csv")), AllOf(HasSubstr("CosineSimilarity"), HasSubstr("op2:output:0")));
}

TEST_F(OperatorsPageTest, TakesApartOneFolderThatHoldsTheWholeSet) {
    const DumpRequest sample = sampleDumpRequest();
    std::filesystem::copy(parentFolder(sample.npu), scratch.path("set"), std::filesystem::copy_options::recursive);
    dropAndWait({scratch.path("set")});
    EXPECT_EQ(verdict(), Verdict::Fail);
    EXPECT_EQ(find<QAbstractButton>("dumpGraph")->text(), "ge_proto_00001_Build.txt");
    click("dumpGraphRemove");
    waitUntilIdle();
    EXPECT_EQ(find<QAbstractButton>("dumpGraph")->text(), "Add…");
    dropAndWait({scratch.path("set/graph/ge_proto_00001_Build.txt")});
    EXPECT_EQ(find<QAbstractButton>("dumpGraph")->text(), "ge_proto_00001_Build.txt");
}

TEST_F(OperatorsPageTest, LeavesFoldersOfNpyFilesToAccuracy) {
    dropAndWait({writeCpuRun("cpu"), writeCpuRun("npu")});
    EXPECT_EQ(pageId(), "accuracy");
    window->showPage("operators");
    scratch.write("plain/0.npy", npyBytes({2}, {1, 2}));
    dropAndWait({scratch.path("plain")});
    EXPECT_EQ(pageId(), "accuracy");
    window->showPage("operators");
    window->showPage("predictions");
    EXPECT_EQ(pageId(), "accuracy");
}

TEST(ContentRouting, SendsLogsToTheDoctorOrToLossCurvesByTheirCompany) {
    const Scratch scratch;
    std::string lines;
    for (int step = 1; step <= 20; ++step) {
        lines += "step " + std::to_string(step) + ", loss = " + std::to_string(1.0 / step) + "\n";
    }
    const std::string gpu = scratch.write("gpu.log", lines);
    const std::string npu = scratch.write("npu.txt", lines);
    const std::string crash = scratch.write("crash.log", "[ERROR] RUNTIME: no device\n");
    const std::string table = scratch.write("training.log", "epoch,accuracy,loss\n0,0.5,1.5\n1,0.6,1.2\n2,0.7,1.0\n");
    const std::string scores = scratch.write("scores.csv", "id,score,loss\n0,0.5,1.5\n1,0.6,1.2\n2,0.7,1.0\n");
    using Sorted = std::map<ContentKind, std::vector<std::string>>;
    EXPECT_EQ(sortContent({gpu}), (Sorted{{ContentKind::Log, {gpu}}}));
    EXPECT_EQ(sortContent({gpu}, ContentKind::LossLog), (Sorted{{ContentKind::LossLog, {gpu}}}));
    EXPECT_EQ(sortContent({gpu, npu}), (Sorted{{ContentKind::LossLog, {gpu, npu}}}));
    EXPECT_EQ(sortContent({gpu, crash}), (Sorted{{ContentKind::Log, {gpu, crash}}}));
    EXPECT_EQ(sortContent({gpu, table}), (Sorted{{ContentKind::LossLog, {gpu, table}}}));
    EXPECT_EQ(detectContent(table), ContentKind::LossLog);
    EXPECT_EQ(detectContent(scores), ContentKind::Predictions);
    EXPECT_EQ(detectContent(scratch.write("run/train/events.out.tfevents.1.host", std::string(24, '\0'))),
              ContentKind::LossLog);
    EXPECT_EQ(detectContent(scratch.path("run")), ContentKind::LossLog);
}

}  // namespace
}  // namespace npuwb::test
