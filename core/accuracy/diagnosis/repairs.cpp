#include "core/accuracy/diagnosis/repairs.h"

#include <numeric>

#include "core/accuracy/metrics/failures.h"
#include "core/tensor/views.h"

namespace npuwb {
namespace {

/// Means and centred sums, merged by Chan's formula so that a large offset costs no digits.
struct Moments {
    double count = 0;
    double meanReference = 0;
    double meanCandidate = 0;
    double referenceSpread = 0;
    double jointSpread = 0;

    static Moments of(const PairBlock& block) {
        Moments moments;
        for (std::size_t i = 0; i < block.size(); ++i) {
            if (!block.isFinite(i)) {
                continue;
            }
            ++moments.count;
            moments.meanReference += block.reference[i];
            moments.meanCandidate += block.candidate[i];
        }
        moments.meanReference /= moments.count;
        moments.meanCandidate /= moments.count;
        for (std::size_t i = 0; i < block.size(); ++i) {
            if (!block.isFinite(i)) {
                continue;
            }
            const double centred = block.reference[i] - moments.meanReference;
            moments.referenceSpread += centred * centred;
            moments.jointSpread += centred * (block.candidate[i] - moments.meanCandidate);
        }
        return moments;
    }

    void merge(const Moments& other) {
        if (other.count == 0) {
            return;
        }
        const double share = other.count / (count + other.count);
        const double referenceStep = other.meanReference - meanReference;
        const double candidateStep = other.meanCandidate - meanCandidate;
        referenceSpread += other.referenceSpread + referenceStep * referenceStep * count * share;
        jointSpread += other.jointSpread + referenceStep * candidateStep * count * share;
        meanReference += referenceStep * share;
        meanCandidate += candidateStep * share;
        count += other.count;
    }
};

/// Over each set of values that lie `stride` apart.
void softmaxAcross(std::span<double> values, std::size_t stride) {
    for (std::size_t first = 0; first < stride; ++first) {
        double largest = values[first];
        double sum = 0;
        for (std::size_t i = first; i < values.size(); i += stride) {
            largest = std::max(largest, values[i]);
        }
        for (std::size_t i = first; i < values.size(); i += stride) {
            sum += values[i] = std::exp(values[i] - largest);
        }
        for (std::size_t i = first; i < values.size(); i += stride) {
            values[i] /= sum;
        }
    }
}

void softmax(std::span<double> row) {
    softmaxAcross(row, 1);
}

void sigmoid(std::span<double> one) {
    one[0] = 1 / (1 + std::exp(-one[0]));
}

void exponential(std::span<double> one) {
    one[0] = std::exp(one[0]);
}

/// Compares `samples` evenly scattered elements of the reference with the transposed candidate's.
TensorPair sampled(const Tensor& reference, const Tensor& candidate, const Transposition& order, std::size_t samples) {
    std::vector<double> referenceValues;
    std::vector<double> candidateValues;
    const std::size_t step = reference.count() / samples;
    for (std::size_t i = 0; i < samples; ++i) {
        const std::size_t index = i * step + i * 7919 % step;
        referenceValues.push_back(reference.at(index));
        candidateValues.push_back(candidate.at(order.sourceOf(index)));
    }
    return {Tensor::fromValues({samples}, referenceValues), Tensor::fromValues({samples}, candidateValues)};
}

bool agreesTransposed(const Tensor& reference, const Tensor& candidate, const Transposition& order, RepairBar bar,
                      const Job& job) {
    constexpr std::size_t mostCheckedWhole = std::size_t{1} << 22;
    const std::size_t count = reference.count();
    // A sample's median differs from that of the whole tensor, so the limit is looser here.
    if (count > 4096 && breaksLimit(measure(sampled(reference, candidate, order, 512), job).maxScaledDiff.value_or(0),
                                    10 * bar.tolerance)) {
        return false;
    }
    if (count > mostCheckedWhole) {
        return agrees(sampled(reference, candidate, order, 100'000), bar, job);
    }
    const Tensor transposed(reference.shape(), candidate.dtype(),
                            [order, values = candidate.values(0, count)](std::size_t first, std::span<double> out) {
                                for (double& value : out) {
                                    value = values[order.sourceOf(first++)];
                                }
                            });
    return agrees({reference, transposed}, bar, job);
}

}  // namespace

bool agrees(const TensorPair& pair, RepairBar bar, const Job& job) {
    constexpr std::size_t probeSize = 1024;
    if (pair.count() > 16 * probeSize) {
        for (const std::size_t first : {std::size_t{0}, pair.count() / 2, pair.count() - probeSize}) {
            const std::vector<double> reference = pair.reference.values(first, probeSize);
            const std::vector<double> candidate = pair.candidate.values(first, probeSize);
            const double generousFloor =
                10 *
                std::max(1.0, std::abs(std::ranges::max(reference, {}, [](double value) { return std::abs(value); })));
            for (std::size_t i = 0; i < probeSize; ++i) {
                if (fails({first + i, reference[i], candidate[i]}, generousFloor, bar.tolerance)) {
                    return false;
                }
            }
        }
    }
    const Metrics repaired = measure(pair, job.silent());
    return isClose(repaired, bar.tolerance) && repaired.relativeL2 <= bar.mostError;
}

std::optional<LinearFit> findScale(const TensorPair& pair, RepairBar bar, const Job& job) {
    const auto moments = scanPair<Moments>(
        pair, job.silent(), {}, [](Moments& part, const PairBlock& block) { part.merge(Moments::of(block)); });
    const double factor = moments.jointSpread / moments.referenceSpread;
    // A line fits any two points.
    if (moments.count < 3 || !std::isnormal(factor)) {
        return std::nullopt;
    }
    const LinearFit fit{factor, moments.meanCandidate - factor * moments.meanReference};
    const Tensor restored =
        transformed(pair.candidate, 1, [fit](std::span<double> one) { one[0] = (one[0] - fit.offset) / fit.factor; });
    return agrees({pair.reference, restored}, bar, job) ? std::optional(fit) : std::nullopt;
}

std::optional<MissingActivation> findActivation(const TensorPair& pair, RepairBar bar, const Job& job) {
    constexpr std::size_t mostClasses = 300'000;
    const Shape axes = squeezed(pair.shape());
    struct Activation {
        const char* name;
        std::size_t width;
        std::function<void(std::span<double>)> apply;
    };
    const std::size_t sampleSize = axes.size() > 2 ? pair.count() / axes[0] : 0;
    const auto channelSoftmax = [&](std::span<double> sample) { softmaxAcross(sample, sample.size() / axes[1]); };
    // Softmax also repairs log-probabilities, so the simpler exp is tried first.
    for (const auto& [name, width, apply] : {Activation{"exp", 1, exponential},
                                             {"sigmoid", 1, sigmoid},
                                             {"softmax", axes.empty() ? 0 : axes.back(), softmax},
                                             {"softmax(axis=1)", sampleSize, channelSoftmax}}) {
        if (width > mostClasses || width == 0) {
            continue;
        }
        if (agrees({pair.reference, transformed(pair.candidate, width, apply)}, bar, job)) {
            return MissingActivation{name, true};
        }
        if (agrees({transformed(pair.reference, width, apply), pair.candidate}, bar, job)) {
            return MissingActivation{name, false};
        }
    }
    return std::nullopt;
}

std::optional<LayoutChange> findLayout(const Tensor& reference, const Tensor& candidate, RepairBar bar,
                                       const Job& job) {
    constexpr std::size_t highestRank = 5;
    const bool keepsAllAxes =
        reference.shape().size() == candidate.shape().size() && reference.shape().size() <= highestRank;
    const Shape wanted = keepsAllAxes ? reference.shape() : squeezed(reference.shape());
    const Shape given = keepsAllAxes ? candidate.shape() : squeezed(candidate.shape());
    if (wanted.size() > highestRank) {
        return std::nullopt;
    }

    Shape axes(wanted.size());
    std::iota(axes.begin(), axes.end(), 0);
    while (std::ranges::next_permutation(axes).found) {
        Shape stored(wanted.size());
        Shape movedAxes;
        for (std::size_t i = 0; i < axes.size(); ++i) {
            stored[axes[i]] = wanted[i];
            if (wanted[i] > 1) {
                movedAxes.push_back(axes[i]);
            }
        }
        if (std::ranges::is_sorted(movedAxes) || (given != wanted && given != stored)) {
            continue;
        }
        if (agreesTransposed(reference, candidate, {stored, axes}, bar, job.silent())) {
            return LayoutChange{stored, axes};
        }
    }
    return std::nullopt;
}

}  // namespace npuwb
