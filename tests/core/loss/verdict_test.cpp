#include <rapidcheck.h>

#include <cmath>

#include "core/loss/report.h"
#include "core/loss/words.h"
#include "core/project/acceptance.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

class LossVerdicts : public testing::Test {
protected:
    /// Falls from 2.3 to 0.3, with 3 % of noise.
    static Values curve(std::size_t count, unsigned seed) {
        Values values = uniformValues(count, 0.97, 1.03, seed);
        for (std::size_t i = 0; i < count; ++i) {
            values[i] *= 0.3 + 2 * std::exp(-6.0 * static_cast<double>(i) / static_cast<double>(count));
        }
        return values;
    }

    static std::string lineOf(std::size_t step, const std::string& loss) {
        return "step " + std::to_string(step) + ", loss: " + loss + "\n";
    }

    static std::string textOf(const Values& values, std::size_t firstStep = 0) {
        std::string text;
        for (std::size_t i = 0; i < values.size(); ++i) {
            text += lineOf(firstStep + 10 * i, std::to_string(values[i]));
        }
        return text;
    }

    static Values changed(Values values, std::size_t from, std::size_t to, double factor) {
        std::for_each(&values[from], values.data() + to, [&](double& value) { value *= factor; });
        return values;
    }

    LossResult compareTexts(const std::string& reference, const std::string& candidate, LossRequest request = {}) {
        request.reference = scratch.write("gpu.log", reference);
        request.candidate = scratch.write("npu.log", candidate);
        return compareLoss(request);
    }

    std::string headline(const std::string& reference, const std::string& candidate, const LossRequest& request = {}) {
        return lossHeadline(compareTexts(reference, candidate, request)).title.text();
    }

    std::string headline(const Values& reference, const Values& candidate, const LossRequest& request = {}) {
        return headline(textOf(reference), textOf(candidate), request);
    }

    Scratch scratch;
    const Values reference = curve(200, 1);
    const Values healthy = curve(200, 2);
};

using testing::StartsWith;

TEST_F(LossVerdicts, NoisePassesUnlessSeededAndAShiftIsPlaced) {
    EXPECT_THAT(headline(reference, healthy), StartsWith("Pass"));
    EXPECT_THAT(headline(reference, healthy, {.seeded = true}), StartsWith("Fail: the runs start to differ"));
    EXPECT_THAT(headline(reference, healthy, {.seeded = true, .tolerance = 0.07}), StartsWith("Pass"));
    EXPECT_THAT(errorOf([&] { headline(reference, healthy, {.tolerance = 0.07}); }), HasSubstr("needs --seeded"));
    const Callout shifted = lossHeadline(compareTexts(textOf(reference), textOf(changed(healthy, 140, 200, 0.8))));
    EXPECT_EQ(shifted.title.text(), "Suspect: 3 of 10 windows differ");
    EXPECT_THAT(shifted.lines.at(0).text(), HasSubstr("lower, starting at step 1,400"));
}

TEST_F(LossVerdicts, FivePointsAreEnough) {
    EXPECT_THAT(headline(curve(5, 1), curve(5, 2)), StartsWith("Pass"));
    EXPECT_THAT(headline(curve(5, 1), changed(curve(5, 2), 3, 5, 2)), StartsWith("Suspect"));
    EXPECT_EQ(headline(curve(4, 1), curve(4, 2)), "Suspect: too few points");
    EXPECT_EQ(headline(Values{1, 3, 0.5, 2, 0.7, 2.5}, Values{2, 1, 1, 2, 1, 2}),
              "Suspect: there are too few points for this much noise");
}

TEST_F(LossVerdicts, AnExplosionDoesNotWidenItsOwnBand) {
    EXPECT_THAT(headline(reference, changed(healthy, 199, 200, 1e12)), StartsWith("Fail: the candidate leaves"));
    EXPECT_EQ(headline(reference, changed(healthy, 90, 91, 30)), "Suspect: the candidate has a spike at step 900");
    EXPECT_THAT(
        headline(changed(curve(4000, 1), 0, 1, 100), changed(changed(curve(4000, 2), 0, 1, 100), 3000, 3001, 100)),
        HasSubstr("has a spike"));
    EXPECT_THAT(headline(changed(reference, 198, 200, 1e12), healthy), StartsWith("Suspect"));
    EXPECT_THAT(headline(curve(4000, 1), changed(curve(4000, 2), 3997, 4000, 7)), HasSubstr("ends too high"));
}

TEST_F(LossVerdicts, ASpikeOfTheReferenceNeitherHidesAFaultNorRaisesOne) {
    const Values spiked = changed(reference, 150, 151, 1e6);
    EXPECT_THAT(headline(spiked, healthy), StartsWith("Pass"));
    EXPECT_THAT(headline(spiked, changed(healthy, 140, 160, 2)), StartsWith("Suspect"));
    EXPECT_THAT(headline(spiked, changed(healthy, 150, 151, 1e6)), StartsWith("Pass"));
}

TEST_F(LossVerdicts, ZeroFailsUnlessRoundingExplainsIt) {
    EXPECT_THAT(headline(reference, changed(healthy, 150, 151, 0)), StartsWith("Fail: the candidate is exactly 0"));
    EXPECT_THAT(headline(Values{1, 0.1, 0.01, 0.0002, 0.0001}, Values{1, 0.101, 0.01, 0.0001, 0}), StartsWith("Pass"));
}

TEST_F(LossVerdicts, ARunInsideTheBandMustStillLearnAndMove) {
    const auto raised = [](Values values) {
        std::ranges::for_each(values, [](double& value) { value += 100; });
        return values;
    };
    EXPECT_EQ(headline(raised(reference), raised(uniformValues(200, 2.2, 2.3, 3))),
              "Suspect: the candidate learns too little");
    const Values flat = uniformValues(200, 0.9, 1.1, 1);
    EXPECT_THAT(headline(flat, Values(200, 1.0001)), HasSubstr("stops changing"));
    Values jumping = uniformValues(200, 0.99, 1.01, 2);
    for (std::size_t i = 0; i < jumping.size(); ++i) {
        jumping[i] += i % 2 == 0 ? 0.08 : -0.08;
    }
    EXPECT_THAT(headline(uniformValues(200, 0.99, 1.01, 1), jumping), HasSubstr("noisier"));
}

TEST_F(LossVerdicts, EveryFormOfNanFails) {
    for (const char* line :
         {"step 5000, loss: nan", "step 10, loss: -inf\nstep 10, loss: 2.2", "step 20, val_loss: {nan}",
          "epoch 3, loss = NaN", "final loss: nan", "ERROR:tensorflow:Model diverged with loss = NaN.",
          "Batch 7: Invalid loss, terminating training", "InvalidArgumentError: grad : Tensor had NaN values",
          "WARNING: NaN loss detected, skipping", "Loss became NaN", "NaN loss, stopping", "step 10, loss_cls nan",
          "step 10, loss(val): nan", "step 10, loss: [2.2, 0.1, nan]", "step 10, loss: 2.2/nan",
          "step 10 took 3 min loss: nan", "step 10 [G] loss: nan [D] loss: 2.2", "Eval: loss is inf"}) {
        const std::string broken = line + ("\n" + textOf(healthy));
        EXPECT_EQ(compareTexts(textOf(reference), broken).verdict(), Verdict::Fail) << line;
        EXPECT_EQ(compareTexts(broken, textOf(reference)).verdict(), Verdict::Fail) << line;
    }
    for (const char* line : {"val_loss improved from inf to 0.5", "step 0, best_loss: inf", "step 0, loss_scale: inf",
                             "No NaN loss detected", "max_loss: inf", "Check NaN in loss every 100 steps",
                             "steps: 200, loss: mse", "stop when NaN loss detected", "step 0, grad_norm: inf"}) {
        EXPECT_THAT(headline(textOf(reference), line + ("\n" + textOf(healthy))), StartsWith("Pass")) << line;
    }
    EXPECT_EQ(lossReport(compareTexts(textOf({nan}), textOf({nan})), {}).title.text(), "Loss curve report");
}

TEST_F(LossVerdicts, OtherLossesAndOtherDevicesAreJudgedToo) {
    const auto withValidation = [&](const Values& training, double factor) {
        std::string text;
        for (std::size_t i = 0; i < training.size(); ++i) {
            text += lineOf(10 * i, std::to_string(training[i]) + ", val_loss: " + std::to_string(factor * training[i]));
        }
        return text;
    };
    EXPECT_THAT(headline(withValidation(reference, 1), withValidation(healthy, 1.2)), StartsWith("Pass"));
    EXPECT_EQ(headline(withValidation(reference, 1), withValidation(healthy, 2)),
              "Suspect: in val_loss, 8 of 10 windows differ");
    EXPECT_EQ(headline(withValidation(reference, 1), withValidation(reference, 1.2), {.seeded = true}),
              "Fail: in val_loss, the runs start to differ at step 0");
    const std::string withoutValidation = textOf(healthy);
    EXPECT_EQ(headline(withValidation(reference, 1), withoutValidation), "Suspect: val_loss could not be compared");
    EXPECT_THAT(headline(withValidation(reference, 1), withoutValidation, {.series = "loss"}), StartsWith("Pass"));
    EXPECT_THAT(headline(textOf(reference) + "Test loss: 0.3\n", textOf(healthy) + "Test loss: 95\n"),
                HasSubstr("in Test loss, the candidate ends too high"));
    std::string twoDevices;
    for (std::size_t i = 0; i < healthy.size(); ++i) {
        twoDevices += lineOf(10 * i, "2.3") + lineOf(10 * i, std::to_string(healthy[i]));
    }
    EXPECT_THAT(headline(textOf(reference), twoDevices), HasSubstr("ends too high"));
    EXPECT_THAT(headline(textOf(curve(200, 3)) + textOf(reference), textOf(Values(200, 0.001)) + textOf(healthy)),
                StartsWith("Suspect: in loss #1"));
    EXPECT_EQ(headline(textOf(reference) + "step 1 err: 1\nstep 2 err: 1\n",
                       textOf(healthy) + "step 1 err: nan\nstep 2 err: nan\n"),
              "Fail: err of the candidate ends as NaN");
    EXPECT_THAT(headline(textOf(reference), textOf(Values(200, 0)) + textOf(healthy)), HasSubstr("exactly 0"));
}

TEST_F(LossVerdicts, WhatIsMissingIsAGap) {
    const std::string whole = textOf(reference);
    const auto part = [&](int from, int to) {
        return textOf({healthy.begin() + from, healthy.begin() + to}, 10 * static_cast<std::size_t>(from));
    };
    EXPECT_THAT(headline(whole, part(0, 190)), StartsWith("Pass"));
    EXPECT_EQ(headline(whole, part(0, 120)), "Suspect: the candidate ends early");
    EXPECT_EQ(headline(part(0, 120), whole), "Suspect: the reference ends early");
    EXPECT_EQ(headline(whole, part(50, 200)), "Suspect: the candidate starts late");
    EXPECT_EQ(headline(whole, part(0, 100) + part(140, 200)), "Suspect: the candidate is missing a part of the run");
    EXPECT_THAT(headline(whole, part(0, 200) + part(0, 20)), HasSubstr("was restarted and did not finish"));
    EXPECT_THAT(headline(whole, part(0, 199) + "Traceback (most recent call last):\nValueError: x\n"),
                HasSubstr("crash"));
    for (const char* after : {"ActualLoss = 0.3", "Eval step 1990, loss: 0.3", "RuntimeError: step 1990, loss: 0.3"}) {
        EXPECT_THAT(headline(whole, part(0, 199) + "Segmentation fault (core dumped)\n" + after), HasSubstr("crash"))
            << after;
    }
    EXPECT_THAT(headline(whole, part(0, 199) + "step 1990, loss: None\n"), HasSubstr("not complete"));
    EXPECT_EQ(headline(whole, whole), "Suspect: the same log was given twice");
    EXPECT_THAT(headline(whole, whole, {.seeded = true}), StartsWith("Pass"));
}

TEST_F(LossVerdicts, OffsetStepsPairWithTheNearestAndDisjointOnesAreRefused) {
    const LossResult result = compareTexts(textOf(reference), textOf(healthy, 1));
    EXPECT_TRUE(result.worst().isPairedByNearest);
    EXPECT_EQ(result.verdict(), Verdict::Pass);
    EXPECT_THAT(errorOf([&] { compareTexts(textOf(reference), textOf({1}, 5000)); }), HasSubstr("do not overlap"));
}

TEST_F(LossVerdicts, SeveralReferencesGiveTheBand) {
    const auto scaled = [&](const char* name, unsigned seed, double factor) {
        return scratch.write(name, textOf(changed(curve(200, seed), 0, 200, factor)));
    };
    const Values higher = changed(healthy, 0, 200, 1.2);
    EXPECT_THAT(headline(reference, higher), StartsWith("Suspect"));
    EXPECT_THAT(headline(reference, higher, {.moreReferences = {scaled("b", 3, 1.15), scaled("c", 4, 0.95)}}),
                StartsWith("Pass"));
    const Values slightlyHigher = changed(healthy, 0, 200, 1.07);
    EXPECT_THAT(headline(reference, slightlyHigher), StartsWith("Pass"));
    EXPECT_THAT(headline(reference, slightlyHigher, {.moreReferences = {scaled("b", 3, 1), scaled("c", 4, 1)}}),
                StartsWith("Suspect"));
    const std::string stuck = scratch.write("stuck", textOf(uniformValues(200, 2.2, 2.3, 5)));
    EXPECT_THAT(headline(reference, higher, {.moreReferences = {stuck}}), HasSubstr("do not agree with each other"));
}

TEST_F(LossVerdicts, EachCandidateHasItsOwnVerdict) {
    const std::string broken = scratch.write("fp16.log", textOf(changed(healthy, 150, 200, nan)));
    const LossResult result = compareTexts(textOf(reference), textOf(healthy), {.moreCandidates = {broken}});
    EXPECT_EQ(lossHeadline(result).title.text(), "Fail: 1 of 2 candidates does not pass");
    EXPECT_EQ(toJson(result).at("candidates").at(0).at("verdict"), "pass");
    EXPECT_EQ(toJson(result).at("candidate").at("path"), broken);
    EXPECT_THAT(result.assessment.problems(), ElementsAre("fp16.log:loss:nonfinite"));
}

TEST_F(LossVerdicts, ADamagedLogNeverPasses) {
    EXPECT_TRUE(rc::check([&] {
        // Over a tenth of the run is removed, or any one value is spoiled.
        const auto from = *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, 175));
        const auto to = *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(from + 25, 201));
        const auto spoiled = *rc::gen::element<std::string>("removed", "nan", "-inf", "0.0", "1e9", "None", "", "####");
        std::string damaged;
        for (std::size_t i = 0; i < healthy.size(); ++i) {
            if (spoiled != "removed" || i < from || i >= to) {
                damaged += lineOf(10 * i, spoiled != "removed" && i == from ? spoiled : std::to_string(healthy[i]));
            }
        }
        RC_PRE(!damaged.empty());
        RC_ASSERT(compareTexts(textOf(reference), damaged).verdict() != Verdict::Pass);
    }));
}

TEST_F(LossVerdicts, AnAcceptanceIsBoundToHowManyPointsAreWrong) {
    const auto whyLapsedAfter = [&](const Values& then, const Values& now, const LossRequest& request = {}) {
        const auto stateOf = [&](const Values& candidate) {
            return StepState{compareTexts(textOf(reference), textOf(candidate), request).assessment};
        };
        return joinMessages(whyLapsed(stateOf(now), acceptProblems(stateOf(then), "Known", ""))).text();
    };
    const Values few = changed(reference, 100, 110, 1.1);
    EXPECT_EQ(whyLapsedAfter(few, changed(reference, 100, 115, 1.1), {.seeded = true}), "");
    EXPECT_THAT(whyLapsedAfter(few, changed(reference, 100, 200, 1.1), {.seeded = true}),
                HasSubstr("100 values over the limit, but had 10 when"));
    EXPECT_THAT(whyLapsedAfter(changed(healthy, 180, 200, 0.8), changed(healthy, 140, 200, 0.8)),
                HasSubstr("60 values over the limit"));
    Values spiky = healthy;
    spiky[110] = 9;
    const Values once = spiky;
    spiky[130] = spiky[150] = spiky[170] = 9;
    EXPECT_THAT(whyLapsedAfter(once, spiky), HasSubstr("values over the limit"));
}

}  // namespace
}  // namespace npuwb::test
