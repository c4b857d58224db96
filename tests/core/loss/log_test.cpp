#include "core/loss/read/log.h"

#include <bit>
#include <cmath>

#include "core/loss/compare.h"
#include "core/loss/read/event_file.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

class LossCurves : public testing::Test {
protected:
    LossSeries read(std::string_view content, const std::optional<std::string>& pattern = {}) {
        return *readLossLog(scratch.write("run.log", content), pattern).mainLoss();
    }

    template <typename Number>
    static std::string stored(Number number) {
        return {reinterpret_cast<const char*>(&number), sizeof number};
    }
    static std::string field(int number, const std::string& bytes) {
        return std::string{static_cast<char>(number * 8 + 2), static_cast<char>(bytes.size())} + bytes;
    }
    static std::string event(char step, const std::string& tag, float value, bool asTensor) {
        const std::string scalar = asTensor ? field(8, "\x08\x01" + field(4, stored(value))) : "\x15" + stored(value);
        const std::string payload = "\x09" + stored(1.0) + "\x10" + step + field(5, field(1, field(1, tag) + scalar));
        const std::string length = stored(std::uint64_t{payload.size()});
        return length + stored(recordChecksum(length)) + payload + stored(recordChecksum(payload));
    }

    Scratch scratch;
};

TEST_F(LossCurves, KerasSkipsFalseHeadersAndEvaluation) {
    const LossSeries loss = read(
        "Epoch 1/2\n1/9 [>..] - ETA: 3s - loss: 9.0\b\b\b\r9/9 [===] - 1s 2ms/step - loss: 0.52682022-08-04 "
        "21:27:50.6: I x\n"
        "Epoch 2/2\n8/9 [=>.] - ETA: 0s - loss: 0.3Epoch 1/2\n9/9 [===] - 0s 1ms/step - loss: 7.0\n"
        "9/9 [===] - 1s 2ms/step - loss: 4.7023e-04 - val_loss: 7.0\n3/3 [===] - 0s 1ms/step - loss: 8.0\n");
    EXPECT_EQ(loss.axis, LossAxis::Epoch);
    EXPECT_THAT(loss.y, ElementsAre(9, 0.5268, 4.7023e-04));
    EXPECT_THAT(read("Epoch 1/2\n32/32 - 42s - loss: 0.6\nEpoch 2/2\n - 4s - loss: inf\n").y, ElementsAre(0.6, inf));
}

TEST_F(LossCurves, KerasKeepsTheNanAtWhichARunStopped) {
    const LossSeries loss = read("Epoch 1/3\n9/9 - 1s - loss: 0.5\nEpoch 2/3\n2/9 [>..] - ETA: 1s - loss: nan\n");
    EXPECT_EQ(loss.x.back(), 2);
    EXPECT_TRUE(std::isnan(loss.y.back()));
}

TEST_F(LossCurves, ReadsAValueThatFollowsItsStep) {
    for (const std::string start : {"Loss at step ", "Training loss (for one batch) at step "}) {
        const LossSeries loss = read(std::string(start).append("10: 1.5\n").append(start).append("20: 0.5\n"));
        EXPECT_THAT(loss.x, ElementsAre(10, 20)) << start;
        EXPECT_THAT(loss.y, ElementsAre(1.5, 0.5)) << start;
    }
    EXPECT_THAT(read("step 1 loss 2\nloss scale at step 1: 1024\n").y, ElementsAre(2));
    EXPECT_THAT(read("Step 1: Loss -> 2\nStep 2: Loss -> 1\n").y, ElementsAre(2, 1));
}

TEST_F(LossCurves, WindowsSpellingsOfInfAndNanAreNotOne) {
    const LossSeries loss = read("step 1 loss: 1.#INF\nstep 2 loss: -1.#IND00\nstep 3 loss: 1.#QNAN\n");
    ASSERT_EQ(loss.y.size(), 3U);
    EXPECT_EQ(loss.y[0], inf);
    EXPECT_TRUE(std::isnan(loss.y[1]));
    EXPECT_TRUE(std::isnan(loss.y[2]));
}

TEST_F(LossCurves, ReadsFreeFormLines) {
    for (const char* line : {"I1119 09:26:23.0 14 train.py:125] Step: 10, Loss: 1.5, Time: 0:01:28.7",
                             "INFO - 2022-02-24 21:38:42.7: step 10, batch loss = 9 total loss = 1.5 (1.6 sec/step)",
                             "epoch 0, total_step 10, total loss is 1.5 , inference loss is 43.74",
                             "INFO:tensorflow:loss = 1.5, step = 10 (0.204 sec)", "{'step': 10, 'loss': 1.5}",
                             "\x1b[32miter 10/500\x1b[0m loss 1.5", "step：10，loss：1.5"}) {
        const LossSeries loss = read(std::string("loss_scale = 1024\n") + line + "\n");
        EXPECT_THAT(loss.x, ElementsAre(10)) << line;
        EXPECT_THAT(loss.y, ElementsAre(1.5)) << line;
    }
}

TEST_F(LossCurves, TheLastValueOfAStepWinsButEvaluationStaysApart) {
    const LossSeries loss =
        read(gzipBytes("loss = 1, step = 1\nloss = 2, step = 2\nloss = 3, step = 1\n"
                       "Saving dict for global step 2: loss = 9\nLoss for final step: 0.3.\n"));
    EXPECT_THAT(loss.y, ElementsAre(3, 2));
    EXPECT_EQ(loss.replaced, 1);
}

TEST_F(LossCurves, ASourceLineInThePrefixIsNoSeries) {
    const std::string path = scratch.write("a.log", "train.py:12] step 1, loss:2\ntrain.py:12] step 2, loss:1\n");
    EXPECT_THAT(readLossLog(path).names(), ElementsAre("loss"));
}

TEST_F(LossCurves, StepsThatRestartEachEpochAreCountedOn) {
    EXPECT_THAT(read("epoch 1 step 5 loss 4\nepoch 1 step 10 loss 3\nepoch 2 step 5 loss 2\n").x,
                ElementsAre(5, 10, 15));
}

TEST_F(LossCurves, TablesCountEpochsFromOne) {
    const LossSeries loss = read(
        "\xEF\xBB\xBF"
        "epoch;acc;loss\r\n0;0,1;2,5\r\n1;0,2;NA\r\n2;0,3;-inf\r\n");
    EXPECT_THAT(loss.x, ElementsAre(1, 3));
    EXPECT_THAT(loss.y, ElementsAre(2.5, -inf));
}

TEST_F(LossCurves, APatternReadsWhatNothingElseDoes) {
    const char* text = "#3 -> 0.5, ok\n#4 -> 0.25, ok\n";
    EXPECT_THAT(errorOf([&] { read(text); }), AllOf(HasSubstr("Lines read: 2"), HasSubstr("--pattern")));
    EXPECT_THAT(read(text, R"(#(\d+) -> (\S+))").x, ElementsAre(3, 4));
    EXPECT_EQ(read(text, R"(> (?P<cost>\S+))").name, "cost");
    EXPECT_THAT(errorOf([&] { read(text, "("); }), HasSubstr("not a valid regular expression"));
}

TEST_F(LossCurves, EventFilesSurviveDamageAndAnUnfinishedRecord) {
    EXPECT_EQ(std::rotl(recordChecksum("123456789") - 0xA282EAD8U, 15), 0xE3069283U);
    std::string damaged = event(2, "loss", 7, false);
    damaged[15] ^= 1;
    const LossLog log = readLossLog(scratch.write(
        "events", event(1, "loss", 0.5, false) + damaged + event(3, "loss", 0.25, true) + damaged.substr(0, 20)));
    EXPECT_THAT(log.mainLoss()->y, ElementsAre(0.5, 0.25));
    ASSERT_EQ(log.gaps.size(), 1);
    EXPECT_THAT(log.gaps[0].text(), HasSubstr("left out: 1"));
}

TEST_F(LossCurves, AnEventFolderPairsWithTheConsolesEpochs) {
    scratch.write("tb/train/events.out.tfevents.1", event(0, "epoch_loss", 2, true));
    scratch.write("tb/validation/events.out.tfevents.2", event(0, "epoch_loss", 3, true));
    const std::string table = scratch.write("run.csv", "epoch,loss,val_loss\n0,2,4\n");
    EXPECT_TRUE(holdsLossCurve(scratch.path("tb")));
    EXPECT_FALSE(holdsLossCurve(scratch.write("other.log", "step 1: copying\nstep 2: done\n")));
    const LossComparison result =
        compareLoss({.reference = scratch.path("tb"), .candidate = table, .series = "val_loss"}).worst();
    ASSERT_EQ(result.pairs.size(), 1);
    EXPECT_EQ(result.pairs[0].x, 1);
    EXPECT_EQ(result.pairs[0].reference, 3);
}

TEST_F(LossCurves, ReadsNumbersAsLogsPrintThem) {
    for (const char* value : {"1,234.5", "{1234.5}", "tensor(1234.5, device='cuda:0')", "np.float32(1234.5)", "1234,5",
                              "<tf.Tensor: shape=(), dtype=float32, numpy=1234.5>", "[1234.5]", "1.2345e+03"}) {
        EXPECT_THAT(read(std::string("step {1,000} --> loss: ") + value + ", acc: 1\n").y, ElementsAre(1234.5))
            << value;
    }
    EXPECT_THAT(read("step,loss\n1,\"1,234.5\"\n").y, ElementsAre(1234.5));
}

TEST_F(LossCurves, TheMainLossIsTheTotalOrElseTheCost) {
    const auto mainOf = [&](const std::string& line) {
        return read("step 1 " + line + "\nstep 2 " + line + "\n").name;
    };
    EXPECT_EQ(mainOf("| kl-loss: 2 + rec-loss: 1 = total-loss: 3"), "total-loss");
    EXPECT_EQ(mainOf("val_loss: 2, reg_loss: 1, train_loss: 3"), "train_loss");
    EXPECT_EQ(mainOf("lr0.031 loss_scale: 8 meta_loss: 2"), "meta_loss");
    EXPECT_EQ(mainOf("vt cost: 1 total cost: 2 time cost: 3"), "total cost");
    EXPECT_EQ(mainOf("total cost: 3 sec, cost: 2"), "cost");
    EXPECT_THAT(read("Train step 1, loss: 2\nEval step 1, loss: 9\nTrain step 2, loss: 1\n").y, ElementsAre(2, 1));
}

TEST_F(LossCurves, ManyValuesInAnEpochArePointsOfTheirOwn) {
    std::string text;
    for (int line = 0; line < 10; ++line) {
        text += "Epoch " + std::to_string(line / 4) + "[0/4] loss: " + std::to_string(20 - line) + "\n";
    }
    EXPECT_THAT(read(text).x, ElementsAre(0, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 1.75, 2, 2.25));
    EXPECT_THAT(read("epoch 0.5 loss 3\nepoch 0.5 loss 2\nepoch 0.5 loss 1\n").y, ElementsAre(3, 2, 1));
    EXPECT_THAT(read("epoch 1 loss 3\nepoch 1 loss 3\nepoch 2 loss 2\nepoch 2 loss 2\n").y, ElementsAre(3, 2));
}

TEST_F(LossCurves, StepsAreCountedOnWhereverTheEpochIsNamed) {
    const std::string epoch = "step 0 loss 4\nstep 10 loss 3\n";
    EXPECT_THAT(read("** epoch 0 **\n" + epoch + "** epoch 1 **\n" + epoch).x, ElementsAre(0, 10, 20, 30));
    EXPECT_THAT(read(epoch + epoch + epoch).x, ElementsAre(0, 10, 20, 30, 40, 50));
}

TEST_F(LossCurves, ASecondFitGoesOnCounting) {
    const std::string fit = "Epoch 1/2\n9/9 - 1s - loss: 0.5\nEpoch 2/2\n9/9 - 1s - loss: 0.4\n";
    EXPECT_THAT(read(fit + fit).x, ElementsAre(1, 2, 3, 4));
}

TEST_F(LossCurves, ProgressLinesCountOnlyWhenEpochsAreFew) {
    const auto logOfEpochs = [](int epochs) {
        std::string text;
        for (int epoch = 1; epoch <= epochs; ++epoch) {
            text += "Epoch " + std::to_string(epoch) +
                    "/9\n1/4 [>..] - ETA: 3s - loss: 3\r2/4 [=>.] - ETA: 2s - loss: 2\r" +
                    "4/4 [===] - 1s 2ms/step - loss: 1\n";
        }
        return text;
    };
    EXPECT_THAT(read(logOfEpochs(2)).x, ElementsAre(0.25, 0.5, 1, 1.25, 1.5, 2));
    EXPECT_THAT(read(logOfEpochs(5)).x, ElementsAre(1, 2, 3, 4, 5));
}

TEST_F(LossCurves, ReadsSavedHistoriesAndBareColumns) {
    for (const char* text : {R"({"accuracy": [0.1, 0.2, 0.3], "loss": [3.5, 2, 1]})", "{'loss': [3.5, 2, 1]}",
                             R"({"history": {"loss": [3.5, 2, 1]}, "epoch": [0, 1, 2]})",
                             R"({"loss": {"0": 3.5, "1": 2, "2": 1}, "acc": {"0": 0.1, "1": 0.2, "2": 0.3}})",
                             "[3.5, 2, 1]", "[[1.6e9, 1, 3.5], [1.6e9, 2, 2], [1.6e9, 3, 1]]",
                             R"([{"step": 1, "loss": 3.5}, {"step": 2, "loss": 2}, {"step": 3, "loss": 1}])",
                             "3.5\n2\n1\n", "loss\n3.5\n2\n1\n", ",loss,acc\n0,3.5,0.1\n1,2,0.2\n2,1,0.3\n",
                             "1 3.5\n2 2\n3 1\n", "1,3.5\n2,2\n3,1\n", "step  loss\n1  3.5\n2  2\n3  1\n"}) {
        const LossSeries loss = read(text);
        EXPECT_THAT(loss.x, ElementsAre(1, 2, 3)) << text;
        EXPECT_THAT(loss.y, ElementsAre(3.5, 2, 1)) << text;
    }
    EXPECT_THAT(errorOf([&] { readLossLog(scratch.write("cut.json", R"({"loss": [3.5, 2, )")); }), HasSubstr("line 1"));
}

TEST_F(LossCurves, AnEmptyCellIsAGapUnlessItsLossWasNotDue) {
    const auto gapsOf = [&](const char* text) { return readLossLog(scratch.write("a.csv", text)).gaps.size(); };
    EXPECT_EQ(gapsOf("step,loss,acc\n1,3,0.1\n2,2,0.2\n3,,0.3\n4,1,0.4\n"), 1);
    EXPECT_EQ(gapsOf("step,loss\n1,#DIV/0!\n2,5\n3,4\n4,3\n5,2\n"), 1);
    EXPECT_EQ(gapsOf("epoch,loss,val_loss\n0,3,\n1,2,\n"), 1);
    EXPECT_EQ(gapsOf("epoch,loss,val_loss\n0,3,NA\n1,2,4\n2,2,NA\n3,1,3\n4,1,NA\n"), 0);
    EXPECT_EQ(gapsOf("step,train_loss,val_loss\n1,3,\n2,2,\n2,,4\n3,2,\n4,1,\n4,,3\n"), 0);
}

}  // namespace
}  // namespace npuwb::test
