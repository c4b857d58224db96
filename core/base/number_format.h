#pragma once

#include <cstdint>
#include <string>

namespace npuwb {

enum class NumberStyle {
    General,      ///< Three significant digits: 0.25, 1.37e-06.
    Value,        ///< Seven significant digits, enough to tell two float32 values apart by eye.
    Exact,        ///< The shortest text that reads back as the same number.
    Setting,      ///< A round number that someone chose: 1e-05, 5e-02.
    Count,        ///< 1,234,567.
    Cosine,       ///< As many decimals as it takes not to read as 1.
    Percent,      ///< A share of 1; neither 0 % nor 100 % unless it is.
    Points,       ///< A signed difference of two shares, in percentage points.
    Approximate,  ///< As General, after "≈".
};

/// The one number formatter, for terminal, window and PDF. It does not depend on the locale.
std::string formatNumber(double value, NumberStyle style = NumberStyle::General);
std::string formatCount(std::uint64_t count);
std::string formatBytes(std::uint64_t bytes);

}  // namespace npuwb
