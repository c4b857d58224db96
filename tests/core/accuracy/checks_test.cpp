#include <numeric>

#include "core/tensor/views.h"
#include "tests/core/accuracy/judging.h"

namespace npuwb::test {
namespace {

OutputKind kindOf(const Values& values, const Shape& shape, DType dtype = DType::Float64) {
    return findNature(pairOf(values, values, shape, dtype), false, {}).kind;
}

/// Each value is off by up to a thousandth of itself.
Values rounded(const Values& values) {
    const Values noise = uniformValues(values.size(), -1e-3, 1e-3, 5);
    Values result = values;
    std::ranges::transform(values, noise, result.begin(),
                           [](double value, double share) { return value * (1 + share); });
    return result;
}

TEST(Kinds, AreFoundFromTheReference) {
    const Values logits = uniformValues(1024, -3, 3);
    const Values whole = mapped(logits, [](double value) { return std::round(40 * value + 120); });
    EXPECT_EQ(kindOf(whole, {1024}), OutputKind::Ids);
    EXPECT_EQ(kindOf(mapped(whole, [](double value) { return 1e9 * value; }), {1024}), OutputKind::Values);
    EXPECT_EQ(kindOf(softmaxRows(logits, 16), {64, 16}), OutputKind::Classes);
    EXPECT_EQ(kindOf(softmaxRows(logits, 16), {64, 16, 1, 1}), OutputKind::Classes);
    EXPECT_EQ(kindOf(softmaxRows(logits, 1024), {1024}), OutputKind::Classes);
    EXPECT_EQ(kindOf(mapped(softmaxRows(logits, 16), [](double value) { return std::log(value); }), {64, 16}),
              OutputKind::Classes);
    EXPECT_EQ(kindOf(uniformValues(1024), {64, 16}), OutputKind::MultiLabel);
    EXPECT_EQ(kindOf(mapped(softmaxRows(logits, 16), [](double value) { return std::sqrt(value); }), {64, 16}),
              OutputKind::Embeddings);
    EXPECT_EQ(kindOf(logits, {1, 16, 16, 4}), OutputKind::Image);
    EXPECT_EQ(kindOf(logits, {64, 16}), OutputKind::Values);
    EXPECT_EQ(kindOf({whole.begin(), whole.begin() + 768}, {1, 16, 16, 3}, DType::UInt8), OutputKind::Image);
}

TEST(ElementLimit, ScalesWithTheValueOrTheMedian) {
    EXPECT_THAT(brokenChecks(pairOf({1.5, 0.5}, {1.5, 0.75}), 0.25), Contains("element-limit"));
    EXPECT_THAT(brokenChecks(pairOf({100.5, 0, 0}, {101.4, 0, 0})), IsEmpty());
    EXPECT_THAT(brokenChecks(pairOf({100.5, 0, 0}, {101.6, 0, 0})), ElementsAre("element-limit"));
    EXPECT_THAT(brokenChecks(pairOf({100.5, 0, 0}, {100.5, 0.5, 0})), Contains("element-limit"));
    EXPECT_THAT(brokenChecks(pairOf({100.5, 80, 0}, {100.5, 80, 0.5})), IsEmpty());
    EXPECT_THAT(brokenChecks(pairOf({1e308}, {-1e308})), Contains("element-limit"));
    EXPECT_THAT(brokenChecks(pairOf({1.5, 1}, {1.5, inf})), ElementsAre("nonfinite"));
    EXPECT_THAT(brokenChecks(pairOf({1.5, -inf}, {1.5, -inf})), IsEmpty());
}

TEST(Checks, JudgeScoresBesideBoxes) {
    Values reference = uniformValues(600, 2, 640);
    for (std::size_t row = 0; row < 100; ++row) {
        reference[6 * row + 5] /= 640;
    }
    Values candidate = rounded(reference);
    EXPECT_THAT(brokenChecks(pairOf(reference, candidate, {100, 6})), IsEmpty());
    candidate[6 * 40 + 5] += 0.05;
    EXPECT_THAT(brokenChecks(pairOf(reference, candidate, {100, 6})), ElementsAre("small-slice"));
    EXPECT_THAT(brokenChecks(pairOf({400.5, 300, 500, 450, 0.9, 0.1}, {400.5, 300, 500, 450, 0.1, 0.9}, {1, 6})),
                ElementsAre("mask"));
}

TEST(Checks, JudgeWhatAMaskLeaves) {
    for (const double mask : {-100.0, -1e4, -1e9}) {
        Values reference = uniformValues(800, -4, 4);
        for (std::size_t i = 0; i < reference.size(); ++i) {
            reference[i] = i % 7 < 2 ? reference[i] : mask;
        }
        Values candidate = rounded(reference);
        EXPECT_THAT(brokenChecks(pairOf(reference, candidate, {20, 40})), IsEmpty());
        candidate[70] += 0.2;
        EXPECT_THAT(brokenChecks(pairOf(reference, candidate, {20, 40})), ElementsAre("mask")) << mask;
    }
}

TEST(Checks, FindOneWrongSliceOfSmallValuesAlongAnyAxis) {
    for (const Shape& shape :
         {Shape{1000, 40}, {40, 1000}, {5000, 8}, {2, 500, 40}, {2, 10, 10, 200}, {2, 200, 10, 10}}) {
        const Values reference = uniformValues(40'000, -0.004, 0.004);
        EXPECT_THAT(brokenChecks(pairOf(reference, rounded(reference), shape)), IsEmpty());
        for (std::size_t axis = 0; axis < shape.size(); ++axis) {
            Values candidate = rounded(reference);
            for (std::size_t i = 0; i < candidate.size(); ++i) {
                candidate[i] *= unravel(i, shape)[axis] == 1 ? 0.6 : 1;
            }
            EXPECT_THAT(brokenChecks(pairOf(reference, candidate, shape)), Contains("slice"))
                << formatShape(shape) << axis;
        }
    }
}

TEST(Checks, SeeVariationAroundALargeMean) {
    const Values pressure = uniformValues(200, 101'000, 101'600);
    EXPECT_THAT(brokenChecks(pairOf(pressure, Values(200, 101'300.5))), ElementsAre("constant", "spread"));
    Values table = uniformValues(400, 280, 300);
    Values candidate = table;
    for (std::size_t row = 0; row < 200; ++row) {
        table[2 * row] = pressure[row];
        candidate[2 * row] = 101'300.5;
    }
    EXPECT_THAT(brokenChecks(pairOf(table, candidate, {200, 2})), ElementsAre("slice-spread"));
}

TEST(Checks, FindAShareAndAnOutlierAmongSmallScores) {
    Values reference = uniformValues(2000, 0.001, 0.004);
    for (std::size_t i = 0; i < reference.size(); i += 50) {
        reference[i] = 0.9;
    }
    Values candidate = reference;
    for (std::size_t i = 1; i < candidate.size(); i += 2) {
        candidate[i] /= 2;
    }
    EXPECT_THAT(brokenChecks(pairOf(reference, candidate)), ElementsAre("share"));
    candidate = withNoise(reference, 1e-6);
    candidate[77] = 0;
    EXPECT_THAT(brokenChecks(pairOf(reference, candidate)), ElementsAre("outlier"));
}

TEST(Checks, WantAColumnOfClassIdsEqual) {
    Values reference = uniformValues(60, 100, 600);
    for (std::size_t i = 5; i < reference.size(); i += 6) {
        reference[i] = std::round(reference[i]);
    }
    Values candidate = reference;
    candidate[11] += 1;
    EXPECT_THAT(brokenChecks(pairOf(reference, candidate, {10, 6})), ElementsAre("whole-numbers"));
}

TEST(Decisions, AreTiesOnlyWithinTheNoise) {
    const auto countsFor = [](double reference, double candidate, double noise) {
        Values scores = uniformValues(40, 0.6, 0.9);
        Values others = withNoise(scores, noise);
        scores[3] = reference;
        others[3] = candidate;
        const DecisionCounts counts = *judgementOf(pairOf(scores, others)).decisions;
        return std::pair<int, int>(counts.changed, counts.ties);
    };
    EXPECT_EQ(countsFor(0.5004, 0.4999, 1e-7), std::pair(0, 1));
    EXPECT_EQ(countsFor(0.504, 0.499, 1e-7), std::pair(1, 0));
    EXPECT_EQ(countsFor(0.504, 0.499, 3e-3), std::pair(0, 1));
    // Noise beyond the tolerance makes nothing a tie.
    EXPECT_EQ(countsFor(0.54, 0.49, 0.09), std::pair(1, 0));
    EXPECT_EQ(countsFor(0.5004, nan, 1e-3), std::pair(1, 0));
}

TEST(Decisions, ThatAllGoOneWayAreNoTies) {
    const Values scores = uniformValues(400, 0.48, 0.52);
    EXPECT_EQ(judgementOf(pairOf(scores, withNoise(scores, 0.008))).decisions->changed, 0);
    EXPECT_GT(
        judgementOf(pairOf(scores, mapped(scores, [](double score) { return score - 0.008; }))).decisions->changed, 50);
}

TEST(Decisions, RankWideRowsAsAPlainSortDoes) {
    for (const std::size_t width : {2, 5, 31, 64, 100, 1000, 1500}) {
        const std::size_t rows = 60;
        // Coarse values make equal ones common.
        const auto coarse = [](double value) { return std::round(value * 300) / 100 + 0.001; };
        const Values reference = mapped(uniformValues(rows * width, -1, 1, 3), coarse);
        const Values candidate = mapped(withNoise(uniformValues(rows * width, -1, 1, 3), 0.002), coarse);
        const auto topOf = [&](const Values& values, std::size_t row) {
            std::vector<std::size_t> order(width);
            std::iota(order.begin(), order.end(), row * width);
            std::ranges::stable_sort(order, std::greater(), [&](std::size_t index) { return values[index]; });
            order.resize(std::min<std::size_t>(width, 5));
            return order;
        };
        std::size_t otherFirst = 0;
        std::size_t otherOrder = 0;
        for (std::size_t row = 0; row < rows; ++row) {
            otherFirst += topOf(reference, row)[0] != topOf(candidate, row)[0] ? 1 : 0;
            otherOrder += topOf(reference, row) != topOf(candidate, row) ? 1 : 0;
        }
        const DecisionFigures figures =
            measuredOf(pairOf(reference, candidate, {rows, width}), OutputKind::Classes).survey.decisions;
        EXPECT_EQ(figures.decisions.flips(), otherFirst) << width;
        EXPECT_EQ(figures.ranking.flips(), otherOrder) << width;
    }
}

TEST(Decisions, OfPixelsGiveIouInEitherLayout) {
    Values reference(200, 0.1);
    for (std::size_t pixel = 0; pixel < 100; ++pixel) {
        reference[2 * pixel + (pixel < 40 ? 0 : 1)] = 0.9;
    }
    Values candidate = reference;
    for (std::size_t pixel = 30; pixel < 40; ++pixel) {
        std::swap(candidate[2 * pixel], candidate[2 * pixel + 1]);
    }
    const TensorPair last = pairOf(reference, candidate, {1, 10, 10, 2});
    const auto channelsFirst = [](const Tensor& tensor) {
        return withAxisLast(tensor.reshaped({100, 2}), 0).reshaped({1, 2, 10, 10});
    };
    for (const TensorPair& pair : {last, {channelsFirst(last.reference), channelsFirst(last.candidate)}}) {
        const DecisionFigures figures = measuredOf(pair).survey.decisions;
        EXPECT_EQ(figures.topOneShare(), 0.9);
        EXPECT_DOUBLE_EQ(*figures.intersectionOverUnion(), (30.0 / 40 + 60.0 / 70) / 2);
        EXPECT_EQ(pair.reference.at(judgementOf(pair).decisions->changes.front().index), 0.9);
    }
}

TEST(Decisions, OfEmbeddingsAreTheirNeighbours) {
    const Values reference = uniformValues(640, -1, 1);
    Values candidate = reference;
    std::copy_n(&reference[32], 16, candidate.begin());
    const Judgement judgement = judgementOf(pairOf(reference, candidate, {40, 16}), 1e-2, OutputKind::Embeddings);
    EXPECT_GE(judgement.decisions->changed, 2);
    EXPECT_THAT(judgement.checks,
                Contains(testing::Field(&OutputCheck::finding,
                                        testing::ResultOf([](const Message& text) { return text.text(); },
                                                          HasSubstr("Row 0 has a cosine")))));
}

TEST(Survey, DoesNotDependOnTheThreadCount) {
    const Values reference = uniformValues(1'200'000);
    const TensorPair pair = pairOf(reference, withNoise(reference, 1e-3), {20, 600, 100});
    const auto figuresOn = [&](std::size_t threads) {
        const ThreadLimit limit(threads);
        const Judgement judgement = judgementOf(pair);
        Values figures;
        std::ranges::transform(judgement.checks, std::back_inserter(figures),
                               [](const OutputCheck& one) { return *one.check.figure; });
        std::ranges::transform(judgement.ranking->changes, std::back_inserter(figures), &Flip::margin);
        return figures;
    };
    EXPECT_EQ(figuresOn(1), figuresOn(8));
}

TEST(Classification, TakesIdsOrRowsOfLabelsAndRefusesScores) {
    const TensorPair pair = pairOf({0.9, 0.1, 0.2, 0.8, 0.7, 0.3}, {0.9, 0.1, 0.6, 0.4, nan, nan}, {3, 2});
    const auto classifyWith = [](const TensorPair& scores, const Shape& shape, const Values& labels) {
        return classify(scores, findNature(scores, false, {}), Tensor::fromValues(shape, labels), "y");
    };
    for (const Classification& classes :
         {classifyWith(pair, {3}, {0, 1, 0}), classifyWith(pair, {3, 2}, {1, 0, 0, 1, 1, 0})}) {
        EXPECT_EQ(classes.referenceCorrect, 3);
        EXPECT_EQ(classes.candidateCorrect, 1);
    }
    EXPECT_EQ(classifyWith(pairOf({0.2, 0.7}, {0.6, 0.7}), {2}, {0, 1}).change(), -0.5);
    const Classification several =
        classifyWith(pairOf({0.6, 0.9, 0.1, 0.2}, {0.4, 0.9, 0.1, 0.2}, {2, 2}), {2, 2}, {1, 1, 0, 0});
    EXPECT_EQ(several.referenceAccuracy(), 1);
    EXPECT_EQ(several.candidateAccuracy(), 0.5);
    EXPECT_THAT(errorOf([&] { classifyWith(pair, {3}, {1, 2, 1}); }), HasSubstr("y: the label at index 1 is 2"));
    EXPECT_THAT(errorOf([&] { classifyWith(pair, {2}, {0, 1}); }), HasSubstr("Give 3 class ids"));
    EXPECT_THAT(errorOf([&] {
                    classifyWith(pair, {3, 2}, valuesOf(pair.reference));
                }),
                HasSubstr("scores, not labels"));
}

}  // namespace

}  // namespace npuwb::test
