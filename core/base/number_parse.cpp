#include "core/base/number_parse.h"

#include <fast_float/fast_float.h>

namespace npuwb {

std::optional<double> parseNumber(std::string_view text, char decimalMark) {
    constexpr std::string_view typographicMinus = "−";
    const bool negated = text.starts_with(typographicMinus);
    if (negated || text.starts_with('+')) {
        text.remove_prefix(negated ? typographicMinus.size() : 1);
        if (text.starts_with('-')) {
            return std::nullopt;
        }
    }
    double value = 0;
    const char* end = text.data() + text.size();
    const fast_float::parse_options options(fast_float::chars_format::general, decimalMark);
    const auto parsed = fast_float::from_chars_advanced(text.data(), end, value, options);
    if (parsed.ec == std::errc::invalid_argument || parsed.ptr != end) {
        return std::nullopt;
    }
    return negated ? -value : value;
}

}  // namespace npuwb
