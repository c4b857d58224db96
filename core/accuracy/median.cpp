#include "core/accuracy/median.h"

#include <limits>
#include <numeric>

#include "core/accuracy/distribution.h"
#include "core/accuracy/scan.h"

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

double medianOf(std::vector<double> values) {
    std::erase_if(values, [](double value) { return !std::isfinite(value); });
    Distribution distribution(values.size());
    distribution.add(values);
    return values.empty() ? 0 : distribution.percentile(50);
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
    // Another count means that the file changed, which the comparison reports when it ends.
    values.resize(std::max<std::size_t>(bracket.inside, 1));
    return values;
}

}  // namespace

double medianMagnitude(const Tensor& tensor, const Job& job) {
    if (tensor.count() <= mostCollected) {
        return medianOf(tensor.values(0, tensor.count()));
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

double sampledMedianMagnitude(const Tensor& tensor) {
    constexpr std::size_t runs = 64;
    constexpr std::size_t runLength = 128;
    if (tensor.count() <= runs * runLength) {
        return medianOf(tensor.values(0, tensor.count()));
    }
    std::vector<double> sample(runs * runLength);
    for (std::size_t run = 0; run < runs; ++run) {
        tensor.read(run * (tensor.count() / runs), {sample.data() + run * runLength, runLength});
    }
    return medianOf(std::move(sample));
}

}  // namespace npuwb
