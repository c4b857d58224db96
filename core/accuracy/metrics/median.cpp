#include "core/accuracy/metrics/median.h"

#include <limits>
#include <numeric>

#include "core/accuracy/metrics/block_kernel.h"
#include "core/accuracy/metrics/distribution.h"
#include "core/accuracy/metrics/sample.h"
#include "core/accuracy/metrics/scan.h"

namespace npuwb {
namespace {

constexpr std::size_t mostCollected = 1'000'000;
const std::uint64_t infinityBits = magnitudeBits(std::numeric_limits<double>::infinity());

/// The bit patterns from `low` up to `low + 2^width`, which hold the lower middle value.
struct Bracket {
    std::uint64_t low = 0;
    unsigned width = 63;
    std::size_t below = 0;
    std::size_t inside = 0;
    std::size_t finite = 0;
};

void addFinite(Distribution& distribution, std::vector<double> values) {
    std::erase_if(values, [](double value) { return !std::isfinite(value); });
    distribution.add(values);
}

double medianOf(Distribution& distribution) {
    return distribution.count() == 0 ? 0 : distribution.percentile(50);
}

template <typename Visit>
void scanValues(const Tensor& tensor, const Job& job, const Visit& visit) {
    constexpr std::size_t partSize = blockValues * blocksPerPart;
    Progress progress(job, msg("Finding the reference's median"), tensor.count());
    parallelFor((tensor.count() + partSize - 1) / partSize, [&](std::size_t part) {
        std::vector<double> block(blockValues);
        for (std::size_t first = part * partSize; first < std::min(tensor.count(), (part + 1) * partSize);
             first += blockValues) {
            block.resize(std::min(blockValues, tensor.count() - first));
            tensor.read(first, block);
            visit(block);
            progress.advance(block.size());
        }
    });
}

void narrow(Bracket& bracket, const Tensor& tensor, const Job& job) {
    const unsigned shift = bracket.width - std::min(bracket.width, 18U);
    const std::uint64_t binCount = std::uint64_t{1} << (bracket.width - shift);
    const std::uint64_t low = bracket.low;
    SharedCounters counters(binCount + 1);
    scanValues(tensor, job, [&](const std::vector<double>& block) {
        counters.update([=, &block](std::uint64_t* bins) {
#pragma GCC unroll 4
            for (const double value : block)
                ++bins[std::min((magnitudeBits(value) - low) >> shift, binCount)];
        });
    });
    const SharedCounters::Counts& bins = counters.total();
    if (bracket.width == Bracket().width) {
        bracket.finite = std::accumulate(bins.data(), bins.data() + (infinityBits >> shift), std::size_t{0});
    }
    std::uint64_t bin = 0;
    for (; bracket.finite > 0 && bin < binCount && bracket.below + bins[bin] <= (bracket.finite - 1) / 2; ++bin) {
        bracket.below += bins[bin];
    }
    bracket.low += bin << shift;
    bracket.width = shift;
    bracket.inside = bins[bin];
}

double smallestFrom(const Tensor& tensor, std::uint64_t low, const Job& job) {
    std::mutex mutex;
    std::uint64_t smallest = infinityBits - low;
    scanValues(tensor, job, [&](const std::vector<double>& block) {
        std::uint64_t least = infinityBits;
        for (const double value : block) {
            least = std::min(least, magnitudeBits(value) - low);
        }
        const std::scoped_lock lock(mutex);
        smallest = std::min(smallest, least);
    });
    return std::bit_cast<double>(low + smallest);
}

std::vector<double> collect(const Bracket& bracket, const Tensor& tensor, const Job& job) {
    std::mutex mutex;
    std::vector<double> values;
    scanValues(tensor, job,
               [&, low = bracket.low, span = std::uint64_t{1} << bracket.width](const std::vector<double>& block) {
                   std::vector<double> found;
#pragma GCC unroll 4
                   for (const double value : block) {
                       if (magnitudeBits(value) - low < span) [[unlikely]]
                           found.push_back(std::abs(value));
                   }
                   const std::scoped_lock lock(mutex);
                   values.insert(values.end(), found.begin(), found.end());
               });
    // The count differs only if the file changed, which the comparison reports when it ends.
    values.resize(std::max<std::size_t>(bracket.inside, 1));
    return values;
}

/// One pass that keeps only the values near a sample's median. Returns nothing if they are too many or do not include
/// the true median.
std::optional<double> medianNearSample(const Tensor& tensor, const Job& job) {
    constexpr std::size_t mostKept = 3 * mostCollected;
    Distribution sample(0);
    sample.add(sampleMagnitudes(tensor));
    if (tensor.count() > 50 * mostKept || sample.count() == 0) {
        return std::nullopt;
    }
    const std::uint64_t low = magnitudeBits(sample.percentile(49.2));
    const std::uint64_t high = magnitudeBits(sample.percentile(50.8));
    std::mutex mutex;
    std::vector<double> kept;
    kept.reserve(std::min(mostKept, tensor.count() / 32));
    MagnitudeCounts total;
    scanValues(tensor, job, [&](std::span<double> block) {
        const MagnitudeCounts counts = keepMagnitudesBetween(block, low, high);
        const std::scoped_lock lock(mutex);
        total = {total.below + counts.below, total.between + counts.between, total.finite + counts.finite};
        if (total.between <= mostKept) {
            kept.insert(kept.end(), block.data(), block.data() + counts.between);
        }
    });
    if (total.between > mostKept || total.below > (total.finite - 1) / 2 ||
        total.finite / 2 >= total.below + total.between) {
        return std::nullopt;
    }
    const auto upper = kept.begin() + static_cast<std::ptrdiff_t>(total.finite / 2 - total.below);
    std::nth_element(kept.begin(), upper, kept.end());
    return total.finite % 2 == 1 ? *upper : std::midpoint(*std::max_element(kept.begin(), upper), *upper);
}

}  // namespace

double medianMagnitude(const Tensor& tensor, const Job& job) {
    if (tensor.count() <= mostCollected) {
        Distribution all(tensor.count());
        addFinite(all, tensor.values(0, tensor.count()));
        return medianOf(all);
    }
    if (const auto median = medianNearSample(tensor, job)) {
        return *median;
    }
    Bracket bracket;
    do {
        narrow(bracket, tensor, job);
    } while (bracket.inside > mostCollected && bracket.width > 0);
    if (bracket.finite == 0) {
        return 0;
    }

    std::vector<double> values = bracket.width > 0 ? collect(bracket, tensor, job) : std::vector<double>();
    const auto valueOfRank = [&](std::size_t rank) {
        if (rank - bracket.below >= bracket.inside) {
            return smallestFrom(tensor, bracket.low + (std::uint64_t{1} << bracket.width), job);
        }
        if (bracket.width == 0) {
            return std::bit_cast<double>(bracket.low);
        }
        const auto nth = values.begin() + static_cast<std::ptrdiff_t>(rank - bracket.below);
        std::nth_element(values.begin(), nth, values.end());
        return *nth;
    };
    return std::midpoint(valueOfRank((bracket.finite - 1) / 2), valueOfRank(bracket.finite / 2));
}

}  // namespace npuwb
