#include "core/accuracy/metrics/peer_view.h"

#include <Eigen/Core>
#include <fmt/core.h>

#include <limits>

namespace npuwb {
namespace {

using Values = Eigen::ArrayXd;

constexpr double epsilon = std::numeric_limits<double>::epsilon();
constexpr double infinity = std::numeric_limits<double>::infinity();

Values asFloat32(std::span<const double> values) {
    return Eigen::Map<const Values>(values.data(), std::ssize(values)).cast<float>().cast<double>();
}

double largerOrNan(double a, double b) {
    return std::isnan(a) || a > b ? a : b;
}

struct SideSums {
    double sum = 0;
    double squares = 0;
    double low = infinity;
    double high = -infinity;

    static SideSums of(const Values& values) {
        return {values.sum(), values.square().sum(), values.minCoeff(), values.maxCoeff()};
    }

    void merge(const SideSums& other) {
        *this = {sum + other.sum, squares + other.squares, std::min(low, other.low), std::max(high, other.high)};
    }

    /// The values as the divergence needs them: scaled to [0, 1] unless constant, and never exactly zero.
    Values normalised(const Values& values) const {
        return (high > low ? Values((values - low) / (high - low)) : values)
            .max(double{std::numeric_limits<float>::epsilon()});
    }
};

struct FirstPass {
    SideSums reference;
    SideSums candidate;
    double product = 0;
    double absolute = 0;
    double squared = 0;
    double relative = 0;
    double maxAbsolute = 0;
    double maxRelative = 0;

    static FirstPass of(const Values& r, const Values& c) {
        const Values diff = (c - r).abs();
        const Values relative = (r.abs() > epsilon).select((c / r - 1).abs(), 0);
        return {SideSums::of(r),
                SideSums::of(c),
                (r * c).sum(),
                diff.sum(),
                diff.square().sum(),
                relative.sum(),
                diff.maxCoeff<Eigen::PropagateNaN>(),
                relative.maxCoeff<Eigen::PropagateNaN>()};
    }

    void merge(const FirstPass& other) {
        reference.merge(other.reference);
        candidate.merge(other.candidate);
        product += other.product;
        absolute += other.absolute;
        squared += other.squared;
        relative += other.relative;
        maxAbsolute = largerOrNan(maxAbsolute, other.maxAbsolute);
        maxRelative = largerOrNan(maxRelative, other.maxRelative);
    }
};

struct SecondPass {
    double referenceSpread = 0;
    double candidateSpread = 0;
    double referenceMass = 0;
    double candidateMass = 0;
    double weightedLogRatio = 0;

    void merge(const SecondPass& other) {
        referenceSpread += other.referenceSpread;
        candidateSpread += other.candidateSpread;
        referenceMass += other.referenceMass;
        candidateMass += other.candidateMass;
        weightedLogRatio += other.weightedLogRatio;
    }
};

std::string meanAndDeviation(double sum, double spread, double count) {
    const auto shown = [](double value) { return std::abs(value) < 0.001 ? 0 : value; };
    return fmt::format("({:.3f};{:.3f})", shown(sum / count), shown(std::sqrt(spread / count)));
}

double cosineOf(const FirstPass& sums, std::size_t count) {
    if (count == 1 || (sums.reference.squares == 0 && sums.candidate.squares == 0)) {
        return 1;
    }
    return std::min(sums.product / std::sqrt(sums.reference.squares * sums.candidate.squares), 1.0);
}

}  // namespace

std::vector<std::pair<std::string, double>> PeerView::figures() const {
    return {{"CosineSimilarity", cosineSimilarity},
            {"MaxAbsoluteError", maxAbsoluteError},
            {"AccumulatedRelativeError", accumulatedRelativeError},
            {"RelativeEuclideanDistance", relativeEuclideanDistance},
            {"KullbackLeiblerDivergence", kullbackLeiblerDivergence},
            {"MeanAbsoluteError", meanAbsoluteError},
            {"RootMeanSquareError", rootMeanSquareError},
            {"MaxRelativeError", maxRelativeError},
            {"MeanRelativeError", meanRelativeError}};
}

PeerView measurePeerView(const TensorPair& pair, const Job& job) {
    const Message stage = msg("Computing msaccucmp's figures");
    const auto count = static_cast<double>(pair.count());
    const auto first = scanPair<FirstPass>(pair, job, stage, [](FirstPass& part, const PairBlock& block) {
        part.merge(FirstPass::of(asFloat32(block.reference), asFloat32(block.candidate)));
    });
    const auto second = scanPair<SecondPass>(pair, job, stage, [&](SecondPass& part, const PairBlock& block) {
        const Values r = asFloat32(block.reference);
        const Values c = asFloat32(block.candidate);
        const Values q = first.reference.normalised(r);
        const Values p = first.candidate.normalised(c);
        part.merge({(r - first.reference.sum / count).square().sum(), (c - first.candidate.sum / count).square().sum(),
                    q.sum(), p.sum(), (p * (p / q).log()).sum()});
    });
    const double referenceNorm = std::sqrt(first.reference.squares);
    const double divergence =
        second.weightedLogRatio / second.candidateMass + std::log(second.referenceMass / second.candidateMass);
    return {.cosineSimilarity = cosineOf(first, pair.count()),
            .maxAbsoluteError = first.maxAbsolute,
            .accumulatedRelativeError = first.relative,
            .relativeEuclideanDistance = referenceNorm <= epsilon ? 0 : std::sqrt(first.squared) / referenceNorm,
            .kullbackLeiblerDivergence =
                std::isfinite(first.absolute) ? std::max(divergence, 0.0) : std::numeric_limits<double>::quiet_NaN(),
            .meanAbsoluteError = first.absolute / count,
            .rootMeanSquareError = std::sqrt(first.squared / count),
            .maxRelativeError = first.maxRelative,
            .meanRelativeError = first.relative / count,
            .standardDeviation = meanAndDeviation(first.candidate.sum, second.candidateSpread, count) + "," +
                                 meanAndDeviation(first.reference.sum, second.referenceSpread, count)};
}

}  // namespace npuwb
