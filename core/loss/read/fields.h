#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace npuwb {

struct LossField {
    std::string_view name;
    double value = 0;
    /// It follows a word such as "Eval" that is not part of its name.
    bool isEvaluation = false;
};

/// What one line of a log states. The names are views into it.
struct LossFields {
    std::optional<double> step;
    std::optional<double> epoch;
    std::vector<LossField> values;
    /// A loss that is followed by something other than a number, as in "loss: None".
    std::string_view unreadLoss;
    /// The text in place of the number is a word such as "mse", so the line may only list settings.
    bool isUnreadAWord = false;
};

/// Finds "name: 1", "name = 1" and "name is 1", and the numbers after "step" and "epoch".
void scanLossFields(std::string_view line, LossFields& fields);

/// A quick test for "loss" or "cost" in any case.
bool mentionsLoss(std::string_view name);

/// Where the first "2022-08-04 21:27" starts, even if it is glued to a number; otherwise the size of the text.
std::size_t findTimestamp(std::string_view text);

}  // namespace npuwb
