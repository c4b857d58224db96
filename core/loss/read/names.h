#pragma once

#include <string>
#include <string_view>

namespace npuwb {

/// What a series' name says about it. The best choice for a run's main loss comes last.
enum class LossRole {
    None,
    /// Counts as a loss only if the log has no other, since "cost" is often a time.
    Cost,
    TotalCost,
    /// The only values of a file, as in a bare column.
    Unnamed,
    Evaluation,
    Term,
    Training,
    Total,
    Plain,
};

LossRole lossRoleOf(std::string_view name);

inline bool namesALoss(std::string_view name) {
    return lossRoleOf(name) != LossRole::None;
}

/// For the title of a column.
bool namesSteps(std::string_view name);
bool namesEpochs(std::string_view name);

bool isEvaluationWord(std::string_view lowerWord);

/// One name for what Keras calls "val_loss" on the console and "validation/epoch_loss" in TensorBoard.
std::string consoleName(std::string_view name);

}  // namespace npuwb
