#include "ui/environment/devices_tab.h"

#include <QAbstractButton>
#include <QClipboard>
#include <QGuiApplication>
#include <QLabel>
#include <QTest>

#include <atomic>
#include <mutex>

#include "tests/support/smi_fixtures.h"
#include "tests/ui/window_fixture.h"
#include "ui/charts/view.h"
#include "ui/widgets/job_runner.h"
#include "ui/widgets/table_view.h"

namespace npuwb::test {
namespace {

using namespace std::chrono_literals;

/// Answers as the probe would on a host whose npu-smi prints `text`; without text it has no npu-smi.
class ScriptedSmiHost : public Host {
public:
    const HostSpec& spec() const override { return spec_; }

    CommandResult run(const HostCommand& /*command*/, const Job& /*job*/) override {
        const std::scoped_lock lock(mutex_);
        ++runs;
        if (fault_) {
            throw HostError(*fault_, Message::verbatim("The line is down."), "ssh npu-01");
        }
        return {.output = text_.empty() ? "\nnpuwb-smi=\n" : "Welcome\nnpuwb-smi=/bin/npu-smi\n" + text_};
    }

    void answer(const std::string& text, std::optional<HostFault> fault = std::nullopt) {
        const std::scoped_lock lock(mutex_);
        text_ = text;
        fault_ = fault;
    }

    std::atomic<int> runs = 0;

private:
    HostSpec spec_{.ssh = "npu-01"};
    std::mutex mutex_;
    std::string text_;
    std::optional<HostFault> fault_;
};

class DevicesTabTest : public testing::Test {
protected:
    void watch(const std::string& text, std::optional<HostFault> fault = std::nullopt) {
        host->answer(text, fault);
        tab.setInterval(5ms);
        tab.setHost(host);
        // What a window of 1366x768 leaves for it.
        tab.resize(1159, 666);
        tab.show();
        ASSERT_TRUE(QTest::qWaitForWindowActive(&tab));
    }

    ui::JobRunner* addRunner() {
        auto* runner = new ui::JobRunner(&runners);
        QObject::connect(runner, &ui::JobRunner::failed, runner,
                         [this](const Error& error) { failure = error.what(); });
        return runner;
    }

    QList<QAbstractButton*> cards() const { return tab.findChildren<QAbstractButton*>("chipCard"); }
    const std::vector<double>& loads() const {
        const auto* view = tab.findChild<QWidget*>("chipHistory")->findChild<ui::ChartView*>();
        return view->charts().at(0).lines->series.at(0).y;
    }

    std::string text() const {
        QString all;
        for (const QLabel* label : tab.findChildren<QLabel*>()) {
            all += label->isVisible() ? label->text() + "\n" : "";
        }
        return all.toStdString();
    }

    bool comesToShow(const std::string& part) const {
        return QTest::qWaitFor([&] { return text().find(part) != std::string::npos; }, 20000);
    }

    void click(const char* name) {
        for (QAbstractButton* button : tab.findChildren<QAbstractButton*>(name)) {
            if (button->isVisible()) {
                return QTest::mouseClick(button, Qt::LeftButton);
            }
        }
        FAIL() << name << " is not visible";
    }

    /// Over many intervals; a reading that had begun may still end.
    bool leavesHostAlone() const {
        const int before = host->runs;
        QTest::qWait(150);
        return host->runs <= before + 1;
    }

    std::shared_ptr<ScriptedSmiHost> host = std::make_shared<ScriptedSmiHost>();
    std::string failure;
    int hostChoices = 0;
    QObject runners;
    ui::DevicesTab tab{{[this] { return addRunner(); }, [this] { ++hostChoices; }}};
};

TEST_F(DevicesTabTest, FollowsTheHostAndKeepsTheSelection) {
    watch(smi::trainingServer(8, 10));
    ASSERT_TRUE(comesToShow("8 × 910B2, all healthy"));
    EXPECT_THAT(text(), HasSubstr("npu-01, read"));
    QTest::mouseClick(cards().at(4), Qt::LeftButton);
    cards().at(4)->setFocus();
    QTest::keyClick(cards().at(4), Qt::Key_Right);
    host->answer(smi::trainingServer(8, 90));
    ASSERT_TRUE(QTest::qWaitFor([&] { return loads().back() == 90; }, 20000));
    EXPECT_EQ(loads().front(), 10);
    EXPECT_THAT(text(), HasSubstr("NPU 5  910B2"));
    EXPECT_EQ(cards().at(5)->accessibleDescription().toStdString(),
              "910B2, OK. AI Core 90 %, HBM 32 / 64 GB, 40 °C, 96 W. No process listed");
}

TEST_F(DevicesTabTest, ShowsSixteenCardsWithoutScrolling) {
    watch(smi::trainingServer(16));
    ASSERT_TRUE(comesToShow("16 × 910B2"));
    QTest::qWait(20);
    ASSERT_EQ(cards().size(), 16);
    for (const QAbstractButton* card : cards()) {
        EXPECT_EQ(card->visibleRegion().boundingRect(), card->rect());
    }
}

TEST_F(DevicesTabTest, ReadsOnlyWhileVisibleAndNotPaused) {
    watch(smi::trainingServer(1));
    ASSERT_TRUE(comesToShow("healthy"));
    click("pauseDevices");
    EXPECT_THAT(text(), HasSubstr("(paused)"));
    EXPECT_TRUE(leavesHostAlone());
    host->answer(smi::trainingServer(2));
    click("pauseDevices");
    EXPECT_TRUE(comesToShow("2 × 910B2"));
    tab.hide();
    EXPECT_TRUE(leavesHostAlone());
    host->answer(smi::trainingServer(1));
    tab.show();
    EXPECT_TRUE(comesToShow("1 × 910B2"));
}

TEST_F(DevicesTabTest, KeepsAStaleReadingUntilTheHostIsBack) {
    watch(smi::trainingServer(2));
    ASSERT_TRUE(comesToShow("healthy"));
    host->answer("", HostFault::Dropped);
    ASSERT_TRUE(comesToShow("These figures are out of date. The line is down."));
    EXPECT_EQ(cards().size(), 2);
    host->answer(smi::trainingServer(3));
    ASSERT_TRUE(comesToShow("3 × 910B2"));
    EXPECT_THAT(text(), Not(HasSubstr("out of date")));
    EXPECT_EQ(failure, "");
}

TEST_F(DevicesTabTest, DoesNotRepeatARefusedLoginUnasked) {
    watch("", HostFault::PasswordNeeded);
    ASSERT_TRUE(comesToShow("The line is down."));
    EXPECT_TRUE(leavesHostAlone());
    click("copyHostRemedy");
    EXPECT_EQ(QGuiApplication::clipboard()->text().toStdString(), "ssh npu-01");
    host->answer(smi::trainingServer(1));
    click("retryDevices");
    EXPECT_TRUE(comesToShow("1 × 910B2"));
}

TEST_F(DevicesTabTest, OffersAHostAndALabelledSampleWhereThereIsNoNpu) {
    watch("");
    ASSERT_TRUE(comesToShow("No NPU here"));
    click("chooseDevicesHost");
    EXPECT_EQ(hostChoices, 1);
    click("sampleDevices");
    EXPECT_EQ(cards().size(), 8);
    EXPECT_THAT(tab.stamp().text(), HasSubstr("Sample"));
    EXPECT_EQ(tab.report().make({}).stamp, tab.stamp());
    click("backToHost");
    EXPECT_THAT(text(), HasSubstr("No NPU here"));
    EXPECT_TRUE(tab.stamp().empty());
}

TEST_F(DevicesTabTest, PastesAndKeepsThatThroughABadPaste) {
    watch(smi::trainingServer(1));
    ASSERT_TRUE(comesToShow("healthy"));
    QGuiApplication::clipboard()->setText(QString::fromStdString(smi::twoChipCard));
    QTest::keyClick(&tab, Qt::Key_V, Qt::ControlModifier);
    ASSERT_TRUE(comesToShow("Pasted text, time unknown"));
    EXPECT_THAT(text(), HasSubstr("NPU 3.1 reports a major alarm"));
    EXPECT_TRUE(leavesHostAlone());
    QTest::mouseClick(cards().at(0), Qt::LeftButton);
    EXPECT_EQ(tab.findChild<ui::TableView*>("chipProcesses")->tableModel().table().rows.size(), 2);

    QGuiApplication::clipboard()->setText("hello");
    click("pasteDevices");
    ASSERT_TRUE(QTest::qWaitFor([&] { return !failure.empty(); }, 20000));
    EXPECT_THAT(failure, HasSubstr("no table of npu-smi info"));
    EXPECT_EQ(cards().size(), 2);
}

using DevicesInWindow = WindowFixture;

TEST_F(DevicesInWindow, TakesADroppedFileAndThenAPaste) {
    drop({scratch.write("smi.txt", smi::inference)});
    waitUntilIdle();
    EXPECT_THAT(pageText(), HasSubstr("2 × 310, 1 needs attention"));
    QGuiApplication::clipboard()->setText(QString::fromStdString(smi::separateName));
    press(Qt::Key_V, Qt::ControlModifier);
    waitUntilIdle();
    EXPECT_THAT(column("chipProcesses", "Process"), ElementsAre("serve"));
}

}  // namespace
}  // namespace npuwb::test
