#include "core/accuracy/metrics/distribution.h"

#include <algorithm>
#include <array>

namespace npuwb {
namespace {

constexpr unsigned fractionBits = 52;
constexpr unsigned binBits = 7;
constexpr unsigned binShift = fractionBits - binBits;
constexpr std::size_t exponents = 2048;

}  // namespace

std::uint64_t* SharedCounters::ofThisThread() {
    std::unique_lock lock(mutex_);
    Counts& counts = sets_[std::this_thread::get_id()];
    lock.unlock();
    counts.resize(size_);
    return counts.data();
}

const SharedCounters::Counts& SharedCounters::total() {
    if (sets_.empty()) {
        ofThisThread();
    }
    Counts& first = sets_.begin()->second;
    for (; sets_.size() > 1; sets_.erase(std::next(sets_.begin()))) {
        std::ranges::transform(first, std::next(sets_.begin())->second, first.begin(), std::plus());
    }
    return first;
}

Distribution::Distribution(std::size_t expectedCount)
    : isExact_(expectedCount <= mostExact), bins_(exponents << binBits) {
    values_.reserve(isExact_ ? expectedCount : 0);
}

void Distribution::add(std::span<const double> values) {
    if (!isExact_) {
        bins_.update([&](std::uint64_t* bins) {
#pragma GCC unroll 8
            for (const double& value : values) {
                // A shift drops the sign bit without moving the value through a vector register.
                ++bins[std::bit_cast<std::uint64_t>(value) << 1U >> (binShift + 1)];
            }
        });
    }
    const std::scoped_lock lock(mutex_);
    count_ += values.size();
    if (isExact_) {
        std::ranges::transform(values, std::back_inserter(values_), [](double value) { return std::abs(value); });
    }
}

double Distribution::valueOfRank(std::size_t rank) {
    if (isExact_) {
        const auto first = values_.begin() + static_cast<std::ptrdiff_t>(rank >= partitionedAt_ ? partitionedAt_ : 0);
        std::nth_element(first, values_.begin() + static_cast<std::ptrdiff_t>(rank), values_.end());
        partitionedAt_ = rank;
        return values_[rank];
    }
    const SharedCounters::Counts& bins = bins_.total();
    std::uint64_t bin = 0;
    for (std::size_t seen = bins[0]; seen <= rank; seen += bins[bin]) {
        ++bin;
    }
    // The lower edge rather than the middle keeps zeros and small integers exact.
    return std::bit_cast<double>(bin << binShift);
}

double Distribution::percentile(double percent) {
    const double position = percent / 100 * static_cast<double>(count_ - 1);
    const auto rank = static_cast<std::size_t>(position);
    const double below = valueOfRank(rank);
    const double above = valueOfRank(std::min(rank + 1, count_ - 1));
    return below == above || position == std::floor(position)
               ? below
               : below + (above - below) * (position - std::floor(position));
}

std::map<int, std::size_t> Distribution::octaves() {
    std::array<std::size_t, exponents> counts{};
    for (const double value : values_) {
        ++counts[magnitudeBits(value) >> fractionBits];
    }
    if (!isExact_) {
        const SharedCounters::Counts& bins = bins_.total();
        for (std::size_t bin = 0; bin < bins.size(); ++bin) {
            counts[bin >> binBits] += bins[bin];
        }
    }
    std::map<int, std::size_t> octaves;
    for (std::size_t exponent = 0; exponent < exponents; ++exponent) {
        if (counts[exponent] > 0) {
            octaves[static_cast<int>(exponent) + zeroOctave] = counts[exponent];
        }
    }
    return octaves;
}

}  // namespace npuwb
