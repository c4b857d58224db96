#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace npuwb {

struct LossField {
    std::string_view name;
    double value = 0;
};

/// What one line of a log states. The names are views into it.
struct LossFields {
    std::optional<double> step;
    std::optional<double> epoch;
    std::vector<LossField> values;
};

/// Finds "name: 1", "name = 1" and "name is 1", and the numbers after "step" and "epoch".
void scanLossFields(std::string_view line, LossFields& fields);

/// Where the first "2022-08-04 21:27" starts, even if it is glued to a number; otherwise the size of the text.
std::size_t findTimestamp(std::string_view text);

}  // namespace npuwb
