#include "core/base/number_format.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace npuwb {
namespace {

/// Enough decimals to show the first two digits of `gap`.
int decimalsToShow(double gap, int fewest, int most) {
    return gap <= 0 ? fewest : std::clamp(static_cast<int>(-std::floor(std::log10(gap))) + 1, fewest, most);
}

std::string general(double value) {
    const double size = std::abs(value);
    if (value == std::trunc(value) && size < 1e7) {
        return fmt::format("{:.0f}", value + 0.0);
    }
    if (size < 0.1 || size >= 1e7) {
        return fmt::format("{:.2e}", value);
    }
    return size < 100 ? fmt::format("{:.{}f}", value, size < 1 ? 3 : size < 10 ? 2 : 1) : fmt::format("{:.0f}", value);
}

std::string setting(double value) {
    if (value == 0 || std::abs(value) >= 0.1) {
        return fmt::format("{:.6g}", value);
    }
    std::string text = fmt::format("{:.5e}", value);
    const std::size_t exponent = text.find('e');
    const std::size_t kept = text.find_last_not_of('0', exponent - 1);
    const std::size_t end = text[kept] == '.' ? kept : kept + 1;
    return text.erase(end, exponent - end);
}

std::string cosine(double value) {
    const double gap = 1 - value;
    // More than four nines cannot be counted at a glance.
    return gap == 0                ? "1"
           : gap > 0 && gap < 1e-4 ? fmt::format("1 − {:.1e}", gap)
                                   : fmt::format("{:.{}f}", value, decimalsToShow(gap, 4, 16));
}

std::string percent(double share) {
    if (share == 0 || share == 1) {
        return fmt::format("{:.0f} %", 100 * share);
    }
    const double gap = 100 * std::min(std::abs(share), std::abs(1 - share));
    return fmt::format("{:.{}f} %", 100 * share, gap < 0.01 ? decimalsToShow(gap, 2, 10) : 2);
}

std::string points(double difference) {
    const double size = 100 * std::abs(difference);
    return size == 0 ? "0" : fmt::format("{:+.{}f}", 100 * difference, size < 0.01 ? decimalsToShow(size, 2, 10) : 2);
}

}  // namespace

std::string formatNumber(double value, NumberStyle style) {
    if (std::isnan(value)) {
        return "NaN";
    }
    if (std::isinf(value)) {
        return value > 0 ? "Inf" : "-Inf";
    }
    switch (style) {
    case NumberStyle::General: return general(value);
    case NumberStyle::Value:
        return value == std::trunc(value) && std::abs(value) < 1e15 ? fmt::format("{:.0f}", value)
                                                                    : fmt::format("{:.7g}", value);
    case NumberStyle::Exact: return fmt::format("{}", value);
    case NumberStyle::Setting: return setting(value);
    case NumberStyle::Count:
        return value >= 0 && value < 1e19 ? formatCount(static_cast<std::uint64_t>(std::round(value))) : general(value);
    case NumberStyle::Cosine: return cosine(value);
    case NumberStyle::Percent: return percent(value);
    case NumberStyle::Points: return points(value);
    case NumberStyle::Approximate: return "≈ " + general(value);
    }
    return {};
}

std::string formatCount(std::uint64_t count) {
    std::string digits = std::to_string(count);
    for (std::size_t end = digits.size(); end > 3; end -= 3) {
        digits.insert(end - 3, 1, ',');
    }
    return digits;
}

std::string formatBytes(std::uint64_t bytes) {
    constexpr std::array units = {"B", "KiB", "MiB", "GiB", "TiB"};
    auto size = static_cast<double>(bytes);
    std::size_t unit = 0;
    for (; size >= 1024 && unit + 1 < units.size(); ++unit) {
        size /= 1024;
    }
    return fmt::format("{:.{}f} {}", size, size == std::trunc(size) ? 0 : 1, units.at(unit));
}

}  // namespace npuwb
