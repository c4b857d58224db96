#include "core/accuracy/diagnosis/diagnoses.h"

#include <cmath>
#include <numeric>

#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

class Diagnoses : public testing::TestWithParam<std::size_t> {
protected:
    static constexpr std::size_t width = 12;

    std::vector<std::string> idsFor(const Values& reference, const Values& candidate, double tolerance = 1e-2,
                                    Shape shape = {}) {
        shape = shape.empty() ? Shape{rows, width} : shape;
        const AlignedPair pair{{Tensor::fromValues(shape, reference), Tensor::fromValues(shape, candidate)}};
        const Metrics metrics = measure(pair.tensors);
        std::vector<std::string> ids;
        for (const Diagnosis& diagnosis :
             diagnose(pair, metrics, locateFailures(pair.tensors, metrics, tolerance), tolerance)) {
            EXPECT_FALSE(diagnosis.advice.empty());
            findings += diagnosis.finding.text();
            ids.push_back(diagnosis.id);
        }
        return ids;
    }

    static Values softmaxOf(Values values) {
        for (auto row = values.begin(); row != values.end(); row += width) {
            std::transform(row, row + width, row, [](double value) { return std::exp(value); });
            std::transform(row, row + width, row,
                           [sum = std::accumulate(row, row + width, 0.0)](double value) { return value / sum; });
        }
        return values;
    }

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

TEST_P(Diagnoses, InventNoCauseForUnrelatedValues) {
    const Values other = uniformValues(base.size(), 0.1, 1, 7);
    EXPECT_THAT(idsFor(base, other), ElementsAre("unexplained"));
    EXPECT_THAT(idsFor(base, other, 1e-2, {base.size()}), ElementsAre("unexplained"));
}

}  // namespace
}  // namespace npuwb::test
