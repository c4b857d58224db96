#include <cmath>

#include "core/accuracy/metrics/details.h"
#include "core/accuracy/metrics/eigen_kernels.h"
#include "core/accuracy/metrics/failures.h"
#include "core/accuracy/metrics/median.h"
#include "tests/core/accuracy/judging.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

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
    Values values(1'100'000, 50);
    const TensorPair pair = pairOf(values, values);
    ValueSample sample(pair.reference);
    for (const double misleading : {1.0, 40.0, 900.0}) {
        sample.floor = misleading;
        EXPECT_EQ(measure(pair, {}, {.sample = &sample}).floor, 50);
    }
}

TEST(Median, OfASampleIsCloseAndSaysSo) {
    const Values values = uniformValues(1'100'000, -9, 9);
    const Metrics rough = measure(pairOf(values, values));
    const Metrics exact = measure(pairOf(values, values), {}, {.needsExactFloor = true});
    EXPECT_TRUE(rough.floorIsApproximate);
    EXPECT_FALSE(exact.floorIsApproximate);
    EXPECT_NEAR(rough.floor / exact.floor, 1, floorUncertainty);
}

TEST(EigenKernels, GiveTheSameDigitsOnEveryInstructionSet) {
    const Values all = uniformValues(2100, -3, 3);
    for (const std::size_t count : {1, 7, 8, 33, 1000, 1023}) {
        const auto figuresOf = [&](const EigenKernels& kernels, std::size_t shift) {
            Values moved(shift);
            moved.insert(moved.end(), all.begin(), all.end());
            const std::span<const double> reference(&moved[shift], count);
            const std::span<const double> candidate(&moved[shift + 1024], count);
            const PairSums<double> sums = kernels.sums(reference, candidate);
            return Values{sums.maxDiff,          sums.diff,      sums.absDiff,
                          sums.diffSquared,      sums.reference, sums.referenceSquared,
                          sums.candidateSquared, sums.product};
        };
        EXPECT_EQ(figuresOf(eigenKernels(), 0), figuresOf(*eigenKernelsBaseline(), 3)) << count;
    }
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
