#include <rapidcheck.h>

#include <cmath>
#include <numeric>
#include <random>

#include "core/accuracy/metrics/failures.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

using Wide = long double;

/// Sizes straddle the slice and block lengths; magnitudes, noise and odd values vary with the seed.
std::pair<Values, Values> generatePair() {
    const std::size_t count = *rc::gen::element<std::size_t>(0, 0, 1020, 16380) + *rc::gen::inRange<std::size_t>(1, 40);
    const double scale = *rc::gen::element(1e-180, 1e-6, 1.0, 2.0, 30.0, 1e170);
    const double noise = *rc::gen::element(0.0, 1e-7, 1e-3, 0.02, 2.0);
    const unsigned oddOneIn = *rc::gen::element(3U, 500U, 1'000'000U);
    const auto seed = *rc::gen::arbitrary<unsigned>();
    Values reference = uniformValues(count, -scale, scale, seed);
    Values candidate = withNoise(reference, noise * scale);
    std::mt19937 random(seed);
    const std::array odd = {nan, inf, -inf, 0.0, -0.0};
    for (std::size_t i = 0; i < count; ++i) {
        if (random() % oddOneIn == 0) {
            reference[i] = candidate[i] = odd.at(random() % odd.size());
        }
        if (random() % (4UL * oddOneIn) == 0) {
            candidate[i] = odd.at(random() % odd.size());
        }
    }
    return {reference, candidate};
}

Wide percentileOf(std::vector<Wide> values, Wide percent) {
    std::ranges::sort(values);
    const Wide position = percent / 100 * static_cast<Wide>(values.size() - 1);
    const auto below = static_cast<std::size_t>(position);
    return values[below] +
           (values[std::min(below + 1, values.size() - 1)] - values[below]) * (position - static_cast<Wide>(below));
}

/// The definitions, one element at a time in long double.
struct PlainMetrics {
    std::size_t mismatches = 0;
    std::vector<Wide> diffs;
    std::vector<Wide> scaledDiffs;
    Wide sum = 0;
    Wide diffSquared = 0;
    Wide referenceSquared = 0;
    Wide candidateSquared = 0;
    Wide product = 0;

    PlainMetrics(const Values& reference, const Values& candidate) {
        std::vector<Wide> sizes;
        for (const double value : reference) {
            if (std::isfinite(value)) {
                sizes.push_back(std::abs(value));
            }
        }
        const Wide floor = sizes.empty() ? 1 : std::max(1.0L, percentileOf(sizes, 50));
        for (std::size_t i = 0; i < reference.size(); ++i) {
            const Wide r = reference[i];
            const Wide c = candidate[i];
            if (!std::isfinite(r) || !std::isfinite(c)) {
                mismatches += r == c || (std::isnan(r) && std::isnan(c)) ? 0 : 1;
                continue;
            }
            diffs.push_back(std::abs(c - r));
            scaledDiffs.push_back(std::abs(c - r) / std::max(floor, std::abs(r)));
            sum += c - r;
            diffSquared += (c - r) * (c - r);
            referenceSquared += r * r;
            candidateSquared += c * c;
            product += r * c;
        }
        std::ranges::sort(scaledDiffs, std::greater());
    }

    Wide relativeL2() const { return diffSquared == 0 ? 0 : std::sqrt(diffSquared / referenceSquared); }

    bool isClose(double tolerance) const {
        return mismatches == 0 && !diffs.empty() && scaledDiffs.front() < tolerance && relativeL2() < 0.05L;
    }
};

bool isNear(std::optional<double> value, Wide expected, Wide scale = 0) {
    return value && (*value == expected || std::abs(*value - expected) <= 1e-11L * std::max(std::abs(expected), scale));
}

void checkAgainstPlainMetrics() {
    const auto [reference, candidate] = generatePair();
    const TensorPair pair{Tensor::fromValues({reference.size()}, reference),
                          Tensor::fromValues({candidate.size()}, candidate)};
    const Metrics metrics = measure(pair);
    const PlainMetrics plain(reference, candidate);
    RC_ASSERT(metrics.nonFiniteMismatches == plain.mismatches);
    RC_ASSERT(metrics.finitePairs == plain.diffs.size());
    for (const double tolerance : {1e-5, 1e-2}) {
        RC_ASSERT(isClose(metrics, tolerance) == plain.isClose(tolerance));
        const auto overLimit =
            std::ranges::count_if(plain.scaledDiffs, [&](Wide scaled) { return scaled >= tolerance; });
        RC_ASSERT(locateFailures(pair, metrics, tolerance).overLimit == static_cast<std::size_t>(overLimit));
    }
    if (plain.diffs.empty()) {
        return;
    }

    const auto count = static_cast<Wide>(plain.diffs.size());
    const Wide mean = std::accumulate(plain.diffs.begin(), plain.diffs.end(), 0.0L) / count;
    RC_ASSERT(isNear(metrics.maxDiff, std::ranges::max(plain.diffs)));
    RC_ASSERT(isNear(metrics.meanDiff, mean));
    RC_ASSERT(isNear(metrics.bias, plain.sum / count, mean));
    RC_ASSERT(isNear(metrics.rmse, std::sqrt(plain.diffSquared / count)));
    RC_ASSERT(isNear(metrics.relativeL2, plain.relativeL2()));
    if (plain.referenceSquared > 0 && plain.candidateSquared > 0) {
        RC_ASSERT(
            isNear(metrics.cosine, plain.product / std::sqrt(plain.referenceSquared * plain.candidateSquared), 0.01L));
    }
    for (std::size_t i = 0; i < reportedPercentiles.size(); ++i) {
        RC_ASSERT(isNear(metrics.percentiles->at(i), percentileOf(plain.diffs, reportedPercentiles.at(i)), 100 * mean));
    }
    RC_ASSERT(metrics.exactMatches == static_cast<std::size_t>(std::ranges::count(plain.diffs, 0)));
    std::map<int, std::size_t> octaves;
    for (const Wide diff : plain.diffs) {
        if (diff > 0) {
            ++octaves[std::ilogb(static_cast<double>(diff))];
        }
    }
    RC_ASSERT(metrics.diffOctaves == octaves);
    RC_ASSERT(metrics.worst.size() == std::min<std::size_t>(100, metrics.finitePairs - metrics.exactMatches));
    for (std::size_t i = 0; i < metrics.worst.size(); ++i) {
        RC_ASSERT(isNear(metrics.worst[i].scaledDiff(metrics.floor), plain.scaledDiffs[i]));
    }
}

TEST(MetricsProperty, AgreeWithPlainLongDoubleArithmetic) {
    EXPECT_TRUE(rc::check(checkAgainstPlainMetrics));
}

}  // namespace
}  // namespace npuwb::test
