#include "core/accuracy/metrics/sample.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

namespace npuwb {

std::vector<double> sampleMagnitudes(const Tensor& tensor) {
    constexpr std::size_t runs = 1024;
    constexpr std::size_t runLength = 64;
    std::vector<double> values(std::min(tensor.count(), runs * runLength));
    if (values.size() == tensor.count()) {
        tensor.read(0, values);
    }
    for (std::size_t run = 0, step = tensor.count() / runs; values.size() < tensor.count() && run < runs; ++run) {
        // The second term keeps the sample from falling into the same few columns.
        tensor.read(run * step + run * 7919 % (step - runLength + 1), {&values[run * runLength], runLength});
    }
    std::erase_if(values, [](double value) { return !std::isfinite(value); });
    std::ranges::transform(values, values.begin(), [](double value) { return std::abs(value); });
    return values;
}

ValueSample::ValueSample(const Tensor& tensor) : magnitudes(sampleMagnitudes(tensor)) {
    const double largest = magnitudes.empty() ? 0 : std::ranges::max(magnitudes);
    significant = largest == 0 ? significant : std::min(significant, largest / 10);
    if (largest > 1) {
        const auto upper = magnitudes.begin() + std::ssize(magnitudes) / 2;
        std::nth_element(magnitudes.begin(), upper, magnitudes.end());
        floor = std::max(1.0, magnitudes.size() % 2 == 1
                                  ? *upper
                                  : std::midpoint(*std::max_element(magnitudes.begin(), upper), *upper));
    }
}

std::vector<double> levelsInGaps(const std::vector<double>& magnitudes) {
    struct Octave {
        std::size_t count = 0;
        double low = HUGE_VAL;
        double high = 1;
    };
    if (magnitudes.empty() || std::ranges::max(magnitudes) < 10) {
        return {};
    }
    // The first octave takes all values up to 1, since they all have the same limit.
    std::array<Octave, 1025> octaves;
    const double largest = std::ranges::max(magnitudes);
    const bool isMaskOrZero =
        std::ranges::all_of(magnitudes, [&](double size) { return size == 0 || size >= 0.99 * largest; });
    for (const double size : magnitudes) {
        Octave& octave = octaves.at(size <= 1 ? 0 : (std::bit_cast<std::uint64_t>(size) >> 52) - 1022);
        // The zeros of a ReLU do not count as a separate group.
        octave = {octave.count + (size > 0 || isMaskOrZero ? 1 : 0), std::min(octave.low, size),
                  std::max(octave.high, size)};
    }
    std::vector<double> levels;
    std::size_t below = 0;
    double top = 1;
    for (const Octave& octave : octaves) {
        if (octave.count == 0) {
            continue;
        }
        // The smallest two or three of any values can stand apart by chance.
        const bool isGroup = below >= 4 || (below > 0 && top == 1 && 16 * below >= magnitudes.size());
        if (isGroup && octave.low >= 10 * top && levels.size() < 3) {
            levels.push_back(2 * top);
        }
        below += octave.count;
        top = octave.high;
    }
    return levels;
}

}  // namespace npuwb
