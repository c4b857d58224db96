#include "core/accuracy/diagnosis/diagnoses.h"

#include <cmath>
#include <random>

#include "tests/core/accuracy/judging.h"

namespace npuwb::test {
namespace {

class Diagnoses : public testing::TestWithParam<std::size_t> {
protected:
    static constexpr std::size_t width = 12;

    std::vector<std::string> idsFor(const Values& reference, const Values& candidate, double tolerance = 1e-2,
                                    Shape shape = {}) {
        shape = shape.empty() ? Shape{rows, width} : shape;
        const MeasuredPair measured = measuredOf(pairOf(reference, candidate, shape));
        const Failures failures = locateFailures(measured.aligned->tensors, measured.survey.metrics, tolerance);
        std::vector<std::string> ids;
        for (const Diagnosis& diagnosis :
             diagnose(measured, judgeOutput(measured, {tolerance}, {}), failures, tolerance)) {
            EXPECT_FALSE(diagnosis.advice.empty());
            findings += diagnosis.finding.text();
            ids.push_back(diagnosis.id);
        }
        return ids;
    }

    static Values softmaxOf(const Values& values) { return softmaxRows(values, width); }

    std::size_t rows = GetParam();
    Values base = uniformValues(rows * width, 0.1, 1);
    Values healthy = withNoise(base, 1e-7);
    std::string findings;
};

// The larger size takes the paths that probe a few blocks first.
INSTANTIATE_TEST_SUITE_P(Rows, Diagnoses, testing::Values(40, 2000));

TEST_P(Diagnoses, AreNoneForAHealthyPair) {
    EXPECT_THAT(idsFor(base, healthy), IsEmpty());
}

TEST_P(Diagnoses, NameTheRowsThatOverflow) {
    healthy[3 * width] = nan;
    EXPECT_THAT(idsFor(base, healthy), ElementsAre("nonfinite", "few_rows"));
    EXPECT_THAT(findings, HasSubstr("rows (3)"));
}

TEST_P(Diagnoses, FindClipping) {
    base[7] = -90000;
    healthy[7] = -65504;
    EXPECT_THAT(idsFor(base, healthy), ElementsAre("saturated", "few_rows"));
}

TEST_P(Diagnoses, TellTheSixteenBitGridsFromHf32) {
    const auto rounded = [&](int bits) {
        return mapped(base, [=](double value) {
            return std::ldexp(std::round(std::ldexp(value, bits - std::ilogb(value))), std::ilogb(value) - bits);
        });
    };
    EXPECT_THAT(idsFor(base, rounded(10), 1e-5), ElementsAre("fp16_grid"));
    EXPECT_THAT(findings, HasSubstr("a float16 value"));
    EXPECT_THAT(idsFor(base, rounded(7)), ElementsAre("fp16_grid"));
    EXPECT_THAT(findings, HasSubstr("a bfloat16 value"));
    EXPECT_THAT(idsFor(base, withNoise(base, 1e-3), 1e-5), ElementsAre("hf32_level"));
}

TEST_P(Diagnoses, DoubtIdenticalFloats) {
    EXPECT_THAT(idsFor(base, base), ElementsAre("identical"));
}

TEST_P(Diagnoses, FindAnOutputThatWasNeverWritten) {
    EXPECT_THAT(idsFor(base, Values(base.size())), ElementsAre("constant"));
}

TEST_P(Diagnoses, GiveTheScaleAndOffset) {
    EXPECT_THAT(idsFor(base, mapped(healthy, [](double value) { return 255 * value - 128; })), ElementsAre("scale"));
    EXPECT_THAT(findings, HasSubstr("255 × reference − 128"));
    EXPECT_THAT(idsFor(base, mapped(healthy, [](double value) { return value / 255; })), ElementsAre("scale"));
}

TEST_P(Diagnoses, FindAMissingActivationOnEitherSide) {
    const Values logits = uniformValues(base.size(), -6, 6);
    EXPECT_THAT(idsFor(softmaxOf(logits), logits), ElementsAre("activation"));
    EXPECT_THAT(idsFor(logits, mapped(logits, [](double value) { return 1 / (1 + std::exp(-value)); })),
                ElementsAre("activation"));
    EXPECT_THAT(idsFor(base, mapped(base, [](double value) { return std::log(value); })), ElementsAre("activation"));
    EXPECT_THAT(findings, AllOf(HasSubstr("softmax of the candidate"), HasSubstr("sigmoid of the reference"),
                                HasSubstr("exp of the candidate")));
}

TEST_P(Diagnoses, FindAMissingSoftmaxOverChannels) {
    const Values logits = uniformValues(base.size(), -6, 6);
    Values twoChannels(base.size());
    for (std::size_t i = 0; i < logits.size(); ++i) {
        twoChannels[i] = 1 / (1 + std::exp(logits[i % width < 6 ? i + 6 : i - 6] - logits[i]));
    }
    EXPECT_THAT(idsFor(twoChannels, logits, 1e-2, {rows, 2, 3, 2}), ElementsAre("activation"));
}

TEST_P(Diagnoses, FindShuffledRowsEvenWhenManyAreAlike) {
    const Values confident = softmaxOf(uniformValues(base.size(), -40, 40));
    Values shuffled = withNoise(confident, 5e-4);
    std::rotate(shuffled.begin(), shuffled.begin() + 7 * width, shuffled.end());
    EXPECT_THAT(idsFor(confident, shuffled), ElementsAre("row_order"));
    std::ranges::reverse(healthy);
    EXPECT_THAT(idsFor(base, healthy, 1e-2, {base.size()}), ElementsAre("row_order"));
}

TEST_P(Diagnoses, FindNchwBehindAnEqualShape) {
    Values nchw(base.size());
    for (std::size_t i = 0; i < base.size(); ++i) {
        nchw[i / width * width + i % 3 * 4 + i % width / 3] = healthy[i];
    }
    EXPECT_THAT(idsFor(base, nchw, 1e-2, {rows, 2, 2, 3}), ElementsAre("layout"));
    EXPECT_THAT(findings, AllOf(HasSubstr("(0, 2, 3, 1)"), HasSubstr("NCHW")));
}

TEST_P(Diagnoses, CallErrorsNearZeroHarmless) {
    base[0] = 1e-20;
    healthy[0] = 1e-6;
    EXPECT_THAT(idsFor(base, healthy), ElementsAre("near_zero"));
}

TEST_P(Diagnoses, FindRowsAndChannelsThatWereNotComputed) {
    Values candidate = healthy;
    std::fill(candidate.begin() + 8 * width, candidate.end(), 0);
    EXPECT_THAT(idsFor(base, candidate), ElementsAre("zero_rows"));
    for (std::size_t row = 0; row < rows; ++row) {
        healthy[row * width + 9] = 0;
    }
    EXPECT_THAT(idsFor(base, healthy), ElementsAre("zero_channels"));
    EXPECT_THAT(findings, AllOf(HasSubstr("rows (8, 9, 10"), HasSubstr("axis 1 (9)")));
}

TEST_P(Diagnoses, FindRowsThatAreShiftedOrAllAlike) {
    Values candidate = healthy;
    std::rotate(candidate.begin(), candidate.end() - width, candidate.end());
    EXPECT_THAT(idsFor(base, candidate), ElementsAre("shifted_rows"));
    EXPECT_THAT(findings, HasSubstr("row i − 1"));
    for (std::size_t i = width; i < candidate.size(); ++i) {
        candidate[i] = candidate[i % width];
    }
    EXPECT_THAT(idsFor(base, candidate), ElementsAre("same_rows"));
}

TEST_P(Diagnoses, CallNoLoneSampleAShiftOfRows) {
    const Values scores = softmaxRows(uniformValues(rows, -8, 8), rows);
    Values candidate = scores;
    std::rotate(candidate.begin(), candidate.end() - 1, candidate.end());
    EXPECT_THAT(idsFor(scores, candidate, 1e-2, {1, rows}), Contains("shifted_values"));
    for (std::size_t i = width; i < base.size(); ++i) {
        base[i] = base[i % width];
    }
    candidate = withNoise(base, 1e-7);
    std::reverse(candidate.end() - width, candidate.end());
    EXPECT_THAT(idsFor(base, candidate), ElementsAre("few_rows"));
}

TEST_P(Diagnoses, TellOneWrongClassFromAFewWrongRows) {
    const Values logits = uniformValues(rows * width, -8, 8);
    Values oneClass = logits;
    Values fewRows = logits;
    for (std::size_t row = 0; row < rows; ++row) {
        oneClass[row * width + 7] += 2.5;
        if (row % 20 == 3) {
            std::reverse(&fewRows[row * width], &fewRows[row * width + width]);
        }
    }
    EXPECT_THAT(idsFor(softmaxOf(logits), softmaxOf(oneClass)), ElementsAre("one_column"));
    EXPECT_THAT(findings, HasSubstr("in column 7"));
    EXPECT_THAT(idsFor(softmaxOf(logits), softmaxOf(fewRows)), ElementsAre("few_rows"));
}

TEST_P(Diagnoses, NeverCallABiasRounding) {
    Values candidate = withNoise(base, 4e-3);
    for (std::size_t row = 0; row < rows; ++row) {
        candidate[row * width + 2] += 0.03;
    }
    EXPECT_THAT(idsFor(base, candidate), Not(Contains("rounding")));
}

TEST_P(Diagnoses, FindBgr) {
    for (std::size_t i = 0; i < healthy.size(); i += 3) {
        std::swap(healthy[i], healthy[i + 2]);
    }
    EXPECT_THAT(idsFor(base, healthy, 1e-2, {rows, 2, 2, 3}), ElementsAre("channel_order"));
}

TEST_P(Diagnoses, LocateABorderAStripeAndATile) {
    const Values image = uniformValues(2048, -1, 1);
    const auto withFault = [&](const auto& isInside) {
        Values candidate = withNoise(image, 1e-7);
        for (std::size_t i = 0; i < candidate.size(); ++i) {
            candidate[i] += isInside(i / 64, i / 2 % 32) ? 0.3 : 0;
        }
        return idsFor(image, candidate, 1e-2, {1, 32, 32, 2});
    };
    EXPECT_THAT(withFault([](std::size_t y, std::size_t x) { return y == 31 || x == 31; }), Contains("region"));
    EXPECT_THAT(withFault([](std::size_t, std::size_t x) { return x % 16 == 7; }), Contains("region"));
    EXPECT_THAT(withFault([](std::size_t y, std::size_t x) { return y / 8 == 1 && x / 8 == 2; }), Contains("region"));
    EXPECT_THAT(findings,
                AllOf(HasSubstr("border: rows 31; columns 31"), HasSubstr("stripes of the image: columns 7, 23"),
                      HasSubstr("rows 8 to 15, columns 16 to 23")));
    EXPECT_THAT(withFault([](std::size_t y, std::size_t x) { return (y * 7 + x * 3) % 10 == 0; }),
                Not(Contains("region")));
}

using Noise = Diagnoses;
INSTANTIATE_TEST_SUITE_P(Draws, Noise, testing::Values(100));

TEST_P(Noise, NearTheLimitIsRoundingAndNothingElse) {
    std::mt19937 random(16);
    std::normal_distribution<double> normal;
    for (const Shape& shape : {Shape{1, 8}, {1, 1000}, {2000}, {400, 2}, {64, 10}, {16, 100}, {1, 16, 16, 3}}) {
        std::size_t right = 0;
        for (std::size_t draw = 0; draw < GetParam(); ++draw) {
            const Values reference = mapped(Values(elementCount(shape)), [&](double) { return 2 * normal(random); });
            const Values noise =
                mapped(reference, [&](double value) { return normal(random) * (0.5 + std::abs(value)); });
            Values candidate = reference;
            const auto addNoise = [&](double size) {
                std::ranges::transform(reference, noise, candidate.begin(),
                                       [&](double value, double error) { return value + size * error; });
            };
            addNoise(1e-3);
            addNoise(std::uniform_real_distribution(1.01, 2.5)(random) * 1e-5 /
                     *measure(pairOf(reference, candidate)).maxScaledDiff);
            right += idsFor(reference, candidate, 1e-2, shape) == std::vector<std::string>{"rounding"} ? 1 : 0;
        }
        EXPECT_GE(right, 99) << formatShape(shape);
    }
}

TEST_P(Diagnoses, InventNoCauseForUnrelatedValues) {
    const Values other = uniformValues(base.size(), 0.1, 1, 7);
    EXPECT_THAT(idsFor(base, other), ElementsAre("unexplained"));
    EXPECT_THAT(idsFor(base, other, 1e-2, {base.size()}), ElementsAre("unexplained"));
}

}  // namespace
}  // namespace npuwb::test
