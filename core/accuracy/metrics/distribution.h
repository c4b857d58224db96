#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <map>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

namespace npuwb {

/// The bit pattern of a magnitude. These patterns have the same order as the magnitudes.
inline std::uint64_t magnitudeBits(double value) {
    return std::bit_cast<std::uint64_t>(std::abs(value));
}

/// Counters that threads can increment without sharing a cache line, since each thread has its own set.
class SharedCounters {
public:
    using Counts = std::vector<std::uint64_t>;

    explicit SharedCounters(std::size_t size) : size_(size) {}

    template <typename Update>
    void update(const Update& raise) {
        raise(ofThisThread());
    }

    /// The sum of all sets. No update may be under way.
    const Counts& total();

private:
    std::uint64_t* ofThisThread();

    std::size_t size_;
    std::mutex mutex_;
    std::map<std::thread::id, Counts> sets_;
};

/// Collects magnitudes from any number of threads, in any order. Up to `mostExact` of them are kept;
/// more are only counted, in bins 0.8 % wide.
class Distribution {
public:
    static constexpr std::size_t mostExact = 1'000'000;

    explicit Distribution(std::size_t expectedCount);

    void add(std::span<const double> values);

    std::size_t count() const { return count_; }
    bool isExact() const { return isExact_; }
    /// Interpolated linearly, as NumPy does. There must be a value.
    double percentile(double percent);
    /// How many values lie in [2^e, 2^(e+1)), by e. Zeros count under `zeroOctave`.
    std::map<int, std::size_t> octaves();
    static constexpr int zeroOctave = -1023;

private:
    double valueOfRank(std::size_t rank);

    bool isExact_;
    std::mutex mutex_;
    std::vector<double> values_;
    /// No value before this index is larger than one after it.
    std::size_t partitionedAt_ = 0;
    std::size_t count_ = 0;
    SharedCounters bins_;
};

}  // namespace npuwb
