#include "core/dumps/compare/updates.h"

#include <unordered_set>

#include "core/base/strings.h"

namespace npuwb {
namespace {

/// Whether operators of this type write to that input, if it is a variable.
bool writesToInput(const ComparedOperator& op, std::size_t input) {
    if (op.type.starts_with("BNTrainingUpdate")) {
        constexpr std::size_t scale = 3;
        constexpr std::size_t offset = 4;
        return !contains(op.type, "Grad") && input != scale && input != offset;
    }
    if (contains(op.type, "Apply")) {
        // The variable's slots have its size. The learning rate and the like are single numbers.
        return elementCount(op.tensors[input].shape) > 1 || elementCount(op.tensors.front().shape) <= 1;
    }
    return input == 0 && (contains(op.type, "Assign") || contains(op.type, "Scatter") || op.type == "CountUpTo");
}

/// Without a graph only the type says whether an input is a variable.
bool isLikelyVariable(const ComparedOperator& op, std::size_t input) {
    constexpr std::size_t movingMean = 5;
    return op.type.starts_with("BNTrainingUpdate") ? input >= movingMean
                                                   : op.type != "ScatterNd" && !op.type.starts_with("Tensor");
}

}  // namespace

void markUpdatedVariables(std::vector<PlannedOperator>& operators) {
    std::unordered_set<std::string> updated;
    for (PlannedOperator& op : operators) {
        for (std::size_t i = 0, inputs = op.inputCount(); i < inputs; ++i) {
            ComparedTensor& tensor = op.shown.tensors[i];
            PlannedTensor& planned = op.tensors[i];
            const bool isVariable = op.feeds ? !planned.variable.empty() : isLikelyVariable(op.shown, i);
            tensor.isUpdated = isVariable && writesToInput(op.shown, i);
            if (!tensor.isUpdated && !(tensor.isGraphInput && updated.contains(planned.variable))) {
                continue;
            }
            if (!planned.variable.empty()) {
                updated.insert(planned.variable);
            }
            tensor.isGraphInput = false;
            planned.mustEqualProducer = false;
            if (i == 0 && tensor.isUpdated) {
                op.updatedVariable = planned.origin;
            }
            planned.origin.reset();
            if (planned.source) {
                tensor.skip = Skip{SkipReason::Updated, msg("The dump has this variable's values after its update, but "
                                                            "the reference has the values before the update.")};
            }
        }
    }
}

}  // namespace npuwb
