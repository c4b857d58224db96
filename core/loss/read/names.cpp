#include "core/loss/read/names.h"

#include "core/base/strings.h"

namespace npuwb {

bool namesSteps(std::string_view name) {
    return isAnyOf(lowerCase(name), {"step", "steps", "_step", "global_step", "global step", "total_step", "iter",
                                     "iters", "iteration", "iterations"});
}

bool namesEpochs(std::string_view name) {
    return isAnyOf(lowerCase(name), {"epoch", "epochs"});
}

bool isEvaluationWord(std::string_view lowerWord) {
    return isAnyOf(lowerWord, {"val", "valid", "validation", "validating", "eval", "evaluation", "evaluating", "test",
                               "testing", "dev"});
}

LossRole lossRoleOf(std::string_view name) {
    const std::string lower = consoleName(name);
    const bool isLoss = contains(lower, "loss") || contains(lower, "损失");
    if (!isLoss && !contains(lower, "cost")) {
        return lower == "value" ? LossRole::Unnamed : LossRole::None;
    }
    const std::vector<std::string> words = wordsOf(lower);
    const auto has = [&](std::initializer_list<std::string_view> options) {
        return std::ranges::any_of(words, [&](const std::string& word) { return isAnyOf(word, options); });
    };
    // These are settings or other measures, and may be infinite, as the best loss so far is at the start.
    const bool isWeight = !words.empty() && isAnyOf(words.back(), {"weight", "weights", "coef", "factor", "threshold"});
    if (isWeight || contains(lower, "lossscal") ||
        has({"scale", "scaled", "scaler", "scaling", "best", "min", "minimum", "max", "lowest", "prev", "previous",
             "last"}) ||
        (!words.empty() && words.back() == "time")) {
        return LossRole::None;
    }
    const bool isTotal = contains(lower, "total") || has({"tot", "sum", "all", "overall"});
    if (!isLoss) {
        return has({"time", "times", "memory"}) ? LossRole::None : isTotal ? LossRole::TotalCost : LossRole::Cost;
    }
    if (std::ranges::any_of(words, isEvaluationWord)) {
        return LossRole::Evaluation;
    }
    if (lower == "loss" || isTotal) {
        return isTotal ? LossRole::Total : LossRole::Plain;
    }
    const auto isNeutral = [](const std::string& word) {
        return isAnyOf(word, {"loss", "losses", "train", "training", "avg", "average", "mean", "batch", "current"});
    };
    return std::ranges::all_of(words, isNeutral) ? LossRole::Training : LossRole::Term;
}

std::string consoleName(std::string_view name) {
    std::string lower = lowerCase(name);
    if (lower.starts_with("validation/epoch_")) {
        return "val_" + lower.substr(lower.find('_') + 1);
    }
    return lower.starts_with("epoch_") ? lower.substr(lower.find('_') + 1) : lower;
}

}  // namespace npuwb
