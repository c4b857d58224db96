#include <cmath>

#include "core/accuracy/metrics/details.h"
#include "core/accuracy/metrics/failures.h"
#include "core/accuracy/metrics/median.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

TensorPair pairOf(const Values& reference, const Values& candidate, Shape shape = {}, DType dtype = DType::Float64) {
    shape = shape.empty() ? Shape{reference.size()} : shape;
    return {Tensor::fromValues(shape, reference, dtype), Tensor::fromValues(shape, candidate, dtype)};
}

Verdict verdictOf(const Values& reference, const Values& candidate, double tolerance = 1e-2) {
    return judge(measure(pairOf(reference, candidate)), tolerance);
}

Details detailsOf(const TensorPair& pair) {
    return measureDetails(pair, measure(pair), 1e-2);
}

TEST(Metrics, AreRightWhereTheUsualScriptIsNot) {
    EXPECT_EQ(measure(pairOf({0, 0}, {0, 0})).cosine, 1);
    EXPECT_EQ(measure(pairOf({1e-7, 2e-7}, {1e-7, 2e-7})).cosine, 1);
    EXPECT_EQ(measure(pairOf({1, 2}, {0, 0})).cosine, std::nullopt);
    EXPECT_EQ(measure(pairOf({0, 0}, {1, 2})).relativeL2, inf);
    EXPECT_NEAR(*measure(pairOf({1, 0}, {1, 1e-12})).oneMinusCosine, 5e-25, 1e-30);
    for (const double scale : {1e200, 1e-200}) {
        EXPECT_NEAR(*measure(pairOf({3 * scale, 4 * scale}, {4 * scale, 3 * scale})).cosine, 0.96, 1e-15);
    }
}

TEST(Metrics, CountNonFiniteValuesApart) {
    const Metrics metrics = measure(pairOf({nan, inf, inf, 1, 1, 2}, {nan, inf, -inf, nan, 1.5, 2}));
    EXPECT_EQ(metrics.nonFiniteMismatches, 2);
    EXPECT_EQ(metrics.finitePairs, 2);
    EXPECT_EQ(metrics.exactMatches, 1);
    EXPECT_EQ(metrics.meanDiff, 0.25);
    EXPECT_EQ(metrics.maxDiffIndex, 4);
    EXPECT_EQ(metrics.candidate.nonFinite.nan, 2);
    EXPECT_EQ(metrics.candidate.nonFinite.negativeInfinity, 1);
    EXPECT_EQ(metrics.diffOctaves, (std::map<int, std::size_t>{{-1, 1}}));
    EXPECT_EQ(measure(pairOf({nan}, {1})).maxDiff, std::nullopt);
}

TEST(Verdict, ScalesTheLimitByTheValueOrTheMedian) {
    EXPECT_EQ(verdictOf({0.5, 0.5}, {0.5, 0.75}, 0.25), Verdict::Fail);
    EXPECT_EQ(verdictOf({100, 0, 0}, {100.9, 0, 0}), Verdict::Pass);
    EXPECT_EQ(verdictOf({100, 0, 0}, {101, 0, 0}), Verdict::Fail);
    EXPECT_EQ(verdictOf({100, 0, 0}, {100, 0.5, 0}), Verdict::Fail);
    EXPECT_EQ(verdictOf({100, 100, 0}, {100, 100, 0.5}), Verdict::Pass);
}

TEST(Verdict, NeverPassesInSilence) {
    EXPECT_EQ(verdictOf({1e-5, 2e-5}, {0, 0}), Verdict::Suspect);
    EXPECT_EQ(verdictOf({nan, inf}, {nan, inf}), Verdict::Suspect);
    EXPECT_EQ(verdictOf({1, nan}, {1, nan}), Verdict::Pass);
    EXPECT_EQ(verdictOf({1, 1}, {1, inf}), Verdict::Fail);
    EXPECT_EQ(verdictOf({1e308}, {-1e308}), Verdict::Fail);
    EXPECT_EQ(verdictOf({500}, {500}, 0), Verdict::Pass);
    EXPECT_EQ(verdictOf({500}, {501}, 0), Verdict::Fail);
    EXPECT_EQ(strictestPassingTier(measure(pairOf({1}, {1.02})))->id, "bfloat16");
}

TEST(Median, IsExactAboveAMillionValues) {
    Values values = uniformValues(1'100'000, -9, 9);
    values[5] = nan;
    values[6] = inf;
    Values sizes = mapped(values, [](double value) { return std::abs(value); });
    std::erase_if(sizes, [](double size) { return !std::isfinite(size); });
    const auto middle = sizes.begin() + std::ssize(sizes) / 2;
    std::nth_element(sizes.begin(), middle, sizes.end());
    EXPECT_DOUBLE_EQ(medianMagnitude(Tensor::fromValues({values.size()}, values), {}),
                     (*middle + *std::max_element(sizes.begin(), middle)) / 2);

    // Too many ties to keep, so the range is narrowed pass by pass.
    Values ties(3'200'000, 3);
    std::fill(ties.begin() + 1'600'000, ties.end(), 8);
    EXPECT_EQ(medianMagnitude(Tensor::fromValues({ties.size()}, ties), {}), 5.5);
}

TEST(Median, IsFoundWhenTheSampleMisleads) {
    Values values(64'000, 50);
    for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = i % 1000 < 200 ? 0 : 50;
    }
    ASSERT_EQ(sampledMedianMagnitude(Tensor::fromValues({values.size()}, values)), 0);
    EXPECT_EQ(measure(pairOf(values, values)).floor, 50);
}

TEST(Metrics, OfALargePairDoNotDependOnTheThreadCount) {
    const Values reference = uniformValues(1'200'000, -5, 5);
    const TensorPair pair = pairOf(reference, withNoise(reference, 1e-3));
    const auto figures = [&](std::size_t threads) {
        const ThreadLimit limit(threads);
        const Metrics metrics = measure(pair);
        EXPECT_TRUE(metrics.percentilesAreApproximate);
        EXPECT_NEAR(metrics.percentiles->at(1), 9e-4, 9e-6);
        Values all = {*metrics.meanDiff, *metrics.cosine, *metrics.relativeL2,
                      *metrics.bias,     metrics.floor,   metrics.percentiles->back()};
        for (const Element& element : metrics.worst) {
            all.push_back(static_cast<double>(element.index));
        }
        return all;
    };
    EXPECT_EQ(figures(1), figures(8));
}

TEST(Metrics, StopWhenCancelled) {
    std::stop_source stop;
    const Job job{stop.get_token(), [&](const Message&, double) { stop.request_stop(); }};
    EXPECT_THROW(measure(pairOf({1}, {1}), job), Cancelled);
}

TEST(Failures, AreCountedByRowAcrossParts) {
    const Values reference(600'000, 0.5);
    Values candidate = reference;
    candidate[262'143] = candidate[262'144] = 1;
    candidate[599'999] = nan;
    const TensorPair pair = pairOf(reference, candidate, {1, 6, 100'000});
    const Failures failures = locateFailures(pair, measure(pair), 1e-2);
    EXPECT_EQ(failures.overLimit, 2);
    EXPECT_THAT(failures.any.examples, ElementsAre(2, 5));
    EXPECT_EQ(failures.any.rows, 2);
    EXPECT_THAT(failures.nonFinite.examples, ElementsAre(5));
}

TEST(Details, GiveRelativeErrorAndUlpDistance) {
    const Details details = detailsOf(pairOf({1, 2, 1e-9, -0.0}, {1 + 0x1p-10, 2, 2e-9, 0}));
    EXPECT_EQ(details.relativeError.max, 0x1p-10);
    EXPECT_EQ(details.relativeError.mean, 0x1p-11);
    EXPECT_EQ(details.relativeError.leftOut, 2);
    EXPECT_EQ(details.ulpDistances[0].max, 1 << 23);
    EXPECT_EQ(details.ulpDistances[0].median, 1 << 12);
    EXPECT_EQ(details.ulpDistances[1].max, 1);
}

TEST(Details, RankRowsAndColumnsWithNanAsWorst) {
    const Details details = detailsOf(pairOf({1, 0, 1, 0, 1, 0}, {1, 0.001, 0, 1, nan, 0}, {3, 2}));
    EXPECT_THAT(details.worstRows, ElementsAre(testing::Field(&Slice::index, 2), testing::Field(&Slice::index, 1),
                                               testing::Field(&Slice::index, 0)));
    EXPECT_EQ(details.worstRows[1].cosine, 0);
    EXPECT_EQ(details.worstRows[1].overLimit, 2);
    EXPECT_EQ(details.worstColumns.front().nonFiniteMismatches, 1);
    EXPECT_EQ(details.density->counts.back(), 1);
}

TEST(Agreement, CountsFlipsWithTheirMargins) {
    const Agreement agreement =
        *measureAgreement(pairOf({6, 5, 4, 3, 2, 1, 1, 1, 0, 0, 0, 0}, {5, 6, 4, 3, 1, 2, 1, 1, 0, 0, 0, 0}, {2, 6}));
    EXPECT_EQ(agreement.share(), 0.5);
    EXPECT_EQ(agreement.topFiveOverlap, 0.9);
    EXPECT_EQ(agreement.flips.at(0).candidateClass, 1);
    EXPECT_EQ(agreement.flips.at(0).referenceGap, 1);
    EXPECT_EQ(measureAgreement(pairOf({0.49, 0.9}, {0.51, 0.6}))->flipped, 1);
    EXPECT_EQ(measureAgreement(pairOf({3, 4, 5, 6}, {3, 4, 5, 7}, {2, 2}, DType::Int32))->share(), 0.75);
    EXPECT_FALSE(measureAgreement(pairOf({1.5, 7}, {1.5, 7})));
}

TEST(Classification, TakesIdsOrOneHotRowsAndCountsNanAsWrong) {
    const TensorPair pair = pairOf({0.9, 0.1, 0.2, 0.8, 0.7, 0.3}, {0.9, 0.1, 0.6, 0.4, nan, nan}, {3, 2});
    for (const Tensor& labels : {Tensor::fromValues({3}, {0, 1, 0}), Tensor::fromValues({3, 2}, {1, 0, 0, 1, 1, 0})}) {
        const Classification classes = classify(pair, labels, "y");
        EXPECT_EQ(classes.referenceCorrect, 3);
        EXPECT_EQ(classes.candidateCorrect, 1);
    }
    EXPECT_EQ(classify(pairOf({0.2, 0.7}, {0.6, 0.7}), Tensor::fromValues({2}, {0, 1}), "y").change(), -0.5);
    EXPECT_THAT(errorOf([&] {
                    classify(pair, Tensor::fromValues({3}, {1, 2, 1}), "y");
                }),
                HasSubstr("y: the label at index 1 is 2"));
    EXPECT_THAT(errorOf([&] { classify(pair, Tensor::fromValues({2}, {0, 1}), "y"); }), HasSubstr("Give 3 class ids"));
}

TEST(PeerView, FollowsTheVendorsDefinitions) {
    const PeerView peer = measurePeerView(pairOf({0, 1, 2}, {0, 3, 4}));
    EXPECT_DOUBLE_EQ(peer.cosineSimilarity, 11 / std::sqrt(125));
    EXPECT_DOUBLE_EQ(peer.accumulatedRelativeError, 3);
    EXPECT_DOUBLE_EQ(peer.meanRelativeError, 1);
    EXPECT_DOUBLE_EQ(peer.relativeEuclideanDistance, std::sqrt(8.0 / 5));
    EXPECT_NEAR(peer.kullbackLeiblerDivergence, 3.0 / 7 * std::log(9.0 / 7) + 4.0 / 7 * std::log(6.0 / 7), 1e-6);
    EXPECT_EQ(peer.standardDeviation, "(2.333;1.700),(1.000;0.816)");
    EXPECT_EQ(measurePeerView(pairOf({0, 0}, {1, 2})).relativeEuclideanDistance, 0);
    EXPECT_TRUE(std::isnan(measurePeerView(pairOf({1, 2, 3}, {1, nan, 3})).maxAbsoluteError));
}

}  // namespace
}  // namespace npuwb::test
