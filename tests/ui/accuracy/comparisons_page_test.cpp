#include "ui/accuracy/comparisons_page.h"

#include <QComboBox>
#include <QInputDialog>
#include <QTest>

#include <filesystem>

#include "core/project/migration.h"
#include "core/project/project_file.h"
#include "tests/ui/window_fixture.h"
#include "ui/project/session.h"

namespace npuwb::test {
namespace {

class SeveralComparisons : public WindowFixture {
protected:
    void open(const std::vector<std::string>& paths) {
        drop(paths);
        waitUntilIdle();
    }

    void name(const char* button, const QString& text) {
        inDialog([text](QWidget* dialog) {
            qobject_cast<QInputDialog*>(dialog)->setTextValue(text);
            qobject_cast<QInputDialog*>(dialog)->accept();
        });
        click(button);
        waitUntilIdle();
    }

    void choose(const char* list, const QString& text) {
        auto* box = find<QComboBox>(list);
        const int wanted = box->findText(text);
        ASSERT_GE(wanted, 0);
        for (int steps = std::abs(wanted - box->currentIndex()); steps > 0; --steps) {
            QTest::keyClick(box, wanted > box->currentIndex() ? Qt::Key_Down : Qt::Key_Up);
        }
        waitUntilIdle();
    }

    void undo() {
        press(Qt::Key_Z, Qt::ControlModifier);
        waitUntilIdle();
    }

    Project held() { return window->project().current(); }
    StepState state() { return window->project().stateOf(WorkStep::Predictions); }
    std::string inView() { return find<QComboBox>("comparisonPicker")->currentText().toStdString(); }

    Words names() {
        Words all;
        std::ranges::transform(held().comparisons, std::back_inserter(all), &NamedComparison::name);
        return all;
    }

    void expectTheReportsState() {
        const StepState reported = assessMigration(held(), "").steps.at(3).state;
        EXPECT_EQ(toJson(state().assessment), toJson(reported.assessment));
        EXPECT_EQ(state().summary.text(), reported.summary.text());
    }

    std::string cpu = scratch.write("cpu.json", "[1, 2, 3]");
    std::string good = scratch.write("npu_mixed_float16.json", "[1, 2, 3.001]");
    std::string bad = scratch.write("npu_force_fp16.json", "[1, 2, 9]");
    std::string otherCpu = scratch.write("val/cpu_val.json", "[4, 5, 6]");
    std::string otherNpu = scratch.write("val/npu_val.json", "[4, 5, 6.001]");
    std::string file = scratch.path("model.npuwb");
};

TEST_F(SeveralComparisons, TheStepCoversThoseThatAreNotInView) {
    open({cpu, bad});
    name("addComparison", "val");
    EXPECT_THAT(pageText(), HasSubstr("Compare CPU and NPU predictions"));
    open({otherCpu, otherNpu});
    EXPECT_THAT(names(), ElementsAre("main", "val"));
    EXPECT_EQ(state().verdict(), Verdict::Fail);
    expectTheReportsState();
    scratch.write("npu_force_fp16.json", "[1, 2, 3.002]");
    press(Qt::Key_F5);
    waitUntilIdle();
    EXPECT_EQ(state().verdict(), Verdict::Pass);
    choose("comparisonPicker", "main");
    EXPECT_THAT(pageText(), HasSubstr("force_fp16"));
    expectTheReportsState();
}

TEST_F(SeveralComparisons, AChosenModePassesOnceTheModesAreStated) {
    open({cpu, good, bad});
    EXPECT_THAT(state().usableModes, ElementsAre("mixed_float16"));
    choose("chosenMode", "mixed_float16");
    EXPECT_EQ(state().verdict(), Verdict::Suspect);
    click("Confirm the guessed modes");
    waitUntilIdle();
    EXPECT_EQ(state().verdict(), Verdict::Pass);
    expectTheReportsState();
    window->showPage("overview");
    EXPECT_THAT(pageText(), HasSubstr("Chosen mode: mixed_float16"));
}

TEST_F(SeveralComparisons, OtherFilesStartAnotherAndTheSameFilesKeepTheirs) {
    open({cpu, good});
    choose("chosenMode", "mixed_float16");
    click("Confirm the guessed modes");
    waitUntilIdle();
    const NamedComparison first = held().comparisons.at(0);
    open({otherCpu, scratch.write("val/npu_cut.json", "[4, 5")});
    EXPECT_THAT(held().comparisons, ElementsAre(first));
    open({otherCpu, otherNpu});
    EXPECT_EQ(inView(), "cpu_val");
    open({cpu, good});
    EXPECT_EQ(inView(), "main");
    EXPECT_THAT(held().comparisons, ElementsAre(first, testing::_));
}

TEST_F(SeveralComparisons, FilesThatCouldNotBeReadAreNotKeptBesideTheNextTry) {
    open({cpu, scratch.write("npu_cut.json", "[4, 5")});
    open({otherCpu, otherNpu});
    EXPECT_THAT(names(), ElementsAre("main"));
    EXPECT_EQ(state().verdict(), Verdict::Pass);
}

TEST_F(SeveralComparisons, RenamingRemovingAndChoosingCanBeUndone) {
    open({cpu, good});
    open({otherCpu, otherNpu});
    name("renameComparison", "main");
    EXPECT_THAT(errorText(), HasSubstr("already a comparison"));
    name("renameComparison", "<b>val</b>");
    click("removeComparison");
    waitUntilIdle();
    choose("chosenMode", "allow_fp32");
    EXPECT_THAT(names(), ElementsAre("main"));
    undo();
    EXPECT_EQ(held().chosenMode, "");
    undo();
    EXPECT_EQ(inView(), "<b>val</b>");
    undo();
    EXPECT_THAT(names(), ElementsAre("main", "cpu_val"));
    EXPECT_EQ(state().verdict(), Verdict::Pass);
}

TEST_F(SeveralComparisons, AMissingFileOfOneIsKeptAndPreventsAPass) {
    saveProject({.comparisons = {{"main", {cpu, {{good, "mixed_float16"}}}},
                                 {"val", {otherCpu, {{otherNpu, "mixed_float16"}}}}},
                 .chosenMode = "mixed_float16"},
                file);
    std::filesystem::remove(otherNpu);
    open({file});
    window->showPage("accuracy");
    waitUntilIdle();
    EXPECT_THAT(state().assessment.problems(), ElementsAre("val:unreadable-comparison"));
    choose("comparisonPicker", "val");
    EXPECT_THAT(errorText(), HasSubstr("npu_val.json"));
    EXPECT_THAT(state().assessment.problems(), ElementsAre("val:unreadable-comparison"));
    EXPECT_FALSE(window->project().isModified());
    choose("chosenMode", "force_fp16");
    EXPECT_TRUE(window->project().isModified());
}

TEST_F(SeveralComparisons, ARunFillsThePageUnaskedOnlyIfItIsBlankAndTheRunHasTheChosenMode) {
    window->showPage("accuracy");
    const auto takes = [this](const std::string& mode) {
        const CompareRequest request{cpu, {{good, mode}}};
        return dynamic_cast<ui::ComparisonsPage&>(*window->currentPage())
            .takesUnasked({.request = toText(toJson(request))});
    };
    EXPECT_TRUE(takes("force_fp16"));
    choose("chosenMode", "mixed_float16");
    EXPECT_FALSE(takes("force_fp16"));
    EXPECT_TRUE(takes("mixed_float16"));
    name("addComparison", "val");
    EXPECT_FALSE(takes("mixed_float16"));
}

TEST_F(SeveralComparisons, TheyAreRecovered) {
    open({cpu, good});
    open({otherCpu, otherNpu});
    choose("chosenMode", "allow_fp32");
    const Project before = held();
    window->project().recovery().keepNow();
    window.reset();
    restart();
    click("recover");
    waitUntilIdle();
    EXPECT_EQ(held().comparisons, before.comparisons);
    EXPECT_EQ(held().chosenMode, "allow_fp32");
}

TEST_F(SeveralComparisons, TheSamplesChosenModeDoesNotJudgeTheUsersFiles) {
    window->loadSample();
    waitUntilIdle();
    EXPECT_EQ(held().chosenMode, "force_fp16");
    open({cpu, good});
    EXPECT_EQ(held().chosenMode, "");
    EXPECT_THAT(names(), ElementsAre("main"));
}

}  // namespace
}  // namespace npuwb::test
