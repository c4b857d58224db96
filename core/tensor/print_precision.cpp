#include "core/tensor/print_precision.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "core/base/number_parse.h"
#include "core/base/strings.h"

namespace npuwb {

double printingError(const Tensor& parsed) {
    constexpr std::size_t sampleSize = 1000;
    int mostDigits = 0;
    int mostDecimals = 0;
    int largestExponent = std::numeric_limits<int>::min();
    bool allAreFloat32 = true;
    const std::size_t samples = std::min(sampleSize, parsed.count());
    for (std::size_t i = 0; i < samples; ++i) {
        // The second term keeps the sample from falling into one column.
        const double value = std::abs(parsed.at(i * (parsed.count() / samples) + i % (parsed.count() / samples)));
        if (!std::isfinite(value) || value == std::trunc(value)) {
            continue;
        }
        std::array<char, 32> buffer{};
        const std::string_view text(
            buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value, std::chars_format::scientific).ptr);
        const std::size_t mark = text.find('e');
        const int digits = static_cast<int>(std::ranges::count_if(text.substr(0, mark), isDigit));
        const int exponent = parseInteger<int>(text.substr(mark + (text[mark + 1] == '+' ? 2 : 1))).value_or(0);
        mostDigits = std::max(mostDigits, digits);
        mostDecimals = std::max(mostDecimals, digits - 1 - exponent);
        largestExponent = std::max(largestExponent, exponent);
        allAreFloat32 &= value <= std::numeric_limits<float>::max() && static_cast<float>(value) == value;
    }
    if (allAreFloat32) {
        return 0;
    }
    // "%f" keeps a number of decimals and "%g" a number of digits; whichever was used gives the larger bound.
    return 0.5 * std::pow(10.0, std::max(-mostDecimals, std::min(largestExponent, 0) + 1 - mostDigits));
}

}  // namespace npuwb
