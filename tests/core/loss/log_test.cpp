#include "core/loss/read/log.h"

#include <bit>
#include <cmath>

#include "core/loss/read/event_file.h"
#include "core/loss/report.h"
#include "core/loss/words.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

class LossCurves : public testing::Test {
protected:
    LossSeries read(std::string_view content, const std::optional<std::string>& pattern = {}) {
        return *readLossLog(scratch.write("run.log", content), pattern).mainLoss();
    }

    std::string logOf(const std::string& name, const Values& values, int firstStep = 0) {
        std::string text;
        for (std::size_t i = 0; i < values.size(); ++i) {
            text += "step " + std::to_string(firstStep + 10 * static_cast<int>(i)) +
                    ", loss: " + std::to_string(values[i]) + "\n";
        }
        return scratch.write(name, text);
    }

    LossResult compare(const Values& reference, const Values& candidate, bool seeded = false) {
        return compareLoss(
            {.reference = logOf("a.log", reference), .candidate = logOf("b.log", candidate), .seeded = seeded});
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

TEST_F(LossCurves, KerasGivesOnePointAnEpochDespiteFalseHeadersAndEvaluation) {
    const LossSeries loss = read(
        "Epoch 1/2\n1/9 [>..] - ETA: 3s - loss: 9.0\b\b\b\r9/9 [===] - 1s 2ms/step - loss: 0.52682022-08-04 "
        "21:27:50.6: I x\n"
        "Epoch 2/2\n8/9 [=>.] - ETA: 0s - loss: 0.3Epoch 1/2\n9/9 [===] - 0s 1ms/step - loss: 7.0\n"
        "9/9 [===] - 1s 2ms/step - loss: 4.7023e-04 - val_loss: 7.0\n3/3 [===] - 0s 1ms/step - loss: 8.0\n");
    EXPECT_EQ(loss.axis, LossAxis::Epoch);
    EXPECT_THAT(loss.x, ElementsAre(1, 2));
    EXPECT_THAT(loss.y, ElementsAre(0.5268, 4.7023e-04));
    EXPECT_THAT(read("Epoch 1/2\n32/32 - 42s - loss: 0.6\nEpoch 2/2\n - 4s - loss: inf\n").y, ElementsAre(0.6, inf));
}

TEST_F(LossCurves, KerasKeepsTheNanAtWhichARunStopped) {
    const LossSeries loss = read("Epoch 1/3\n9/9 - 1s - loss: 0.5\nEpoch 2/3\n2/9 [>..] - ETA: 1s - loss: nan\n");
    ASSERT_THAT(loss.x, ElementsAre(1, 2));
    EXPECT_TRUE(std::isnan(loss.y[1]));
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
    ASSERT_EQ(log.remarks.size(), 1);
    EXPECT_THAT(log.remarks[0].text(), HasSubstr("left out: 1"));
}

TEST_F(LossCurves, AnEventFolderPairsWithTheConsolesEpochs) {
    scratch.write("tb/train/events.out.tfevents.1", event(0, "epoch_loss", 2, true));
    scratch.write("tb/validation/events.out.tfevents.2", event(0, "epoch_loss", 3, true));
    const std::string table = scratch.write("run.csv", "epoch,loss,val_loss\n0,2,4\n");
    EXPECT_TRUE(holdsLossCurve(scratch.path("tb")));
    EXPECT_FALSE(holdsLossCurve(scratch.write("other.log", "step 1: copying\nstep 2: done\n")));
    const LossResult result = compareLoss({.reference = scratch.path("tb"), .candidate = table, .series = "val_loss"});
    ASSERT_EQ(result.pairs.size(), 1);
    EXPECT_EQ(result.pairs[0].x, 1);
    EXPECT_EQ(result.pairs[0].reference, 3);
    EXPECT_EQ(result.verdict(), std::nullopt);
}

TEST_F(LossCurves, NoisePassesUnlessSeededAndAShiftIsPlaced) {
    const Values reference = uniformValues(1000, 0.8, 1.2, 1);
    Values candidate = uniformValues(1000, 0.8, 1.2, 2);
    EXPECT_EQ(compare(reference, candidate).verdict(), Verdict::Pass);
    EXPECT_EQ(compare(reference, candidate, true).verdict(), Verdict::Fail);
    std::for_each(candidate.begin() + 700, candidate.end(), [](double& value) { value -= 0.2; });
    const LossResult result = compare(reference, candidate);
    EXPECT_EQ(result.verdict(), Verdict::Suspect);
    EXPECT_EQ(result.differingWindows().size(), 3);
    EXPECT_THAT(lossHeadline(result).lines.at(0).text(), HasSubstr("lower, from step 7,000"));
}

TEST_F(LossCurves, ASteadyGapUnderOnePerCentPasses) {
    EXPECT_EQ(compare(Values(100, 1), Values(100, 1.009)).verdict(), Verdict::Pass);
    EXPECT_EQ(compare(Values(100, 1), Values(100, 1.011)).verdict(), Verdict::Suspect);
    EXPECT_EQ(compare(Values(99, 1), Values(99, 2)).verdict(), std::nullopt);
}

TEST_F(LossCurves, ANanFailsEvenBeyondTheCommonRange) {
    const LossResult result = compare({1, 1}, {1, 1, nan});
    EXPECT_EQ(result.verdict(), Verdict::Fail);
    EXPECT_THAT(lossHeadline(result).title.text(), HasSubstr("the candidate is NaN at step 20"));
    EXPECT_THAT(lossCaveats(result).at(0).text(), HasSubstr("without a partner: 1 of 3"));
    EXPECT_EQ(lossReport(compare({nan}, {nan}), {}).title.text(), "Loss curve report");
}

TEST_F(LossCurves, TheHeadlineSaysWhenARunEndsEarly) {
    const auto lastLine = [&](std::size_t reference, std::size_t candidate) {
        return lossHeadline(compare(Values(reference, 1), Values(candidate, 1))).lines.back().text();
    };
    EXPECT_THAT(lastLine(1000, 200),
                HasSubstr("candidate ends early, at step 1,990; the reference goes on to step 9,990"));
    EXPECT_THAT(lastLine(200, 1000), HasSubstr("reference ends at step 1,990"));
    EXPECT_THAT(lastLine(1000, 950), Not(HasSubstr(" ends ")));
}

TEST_F(LossCurves, OffsetStepsPairWithTheNearestAndDisjointOnesAreRefused) {
    const std::string reference = logOf("a.log", Values(200, 1));
    const LossResult result = compareLoss({reference, logOf("b.log", Values(200, 1), 1)});
    EXPECT_TRUE(result.isPairedByNearest);
    EXPECT_EQ(result.pairs.size(), 199);
    EXPECT_THAT(errorOf([&] {
                    compareLoss({reference, logOf("c.log", {1}, 5000)});
                }),
                HasSubstr("no stretch in common"));
}

}  // namespace
}  // namespace npuwb::test
