#pragma once

#include "core/porting/rule_context.h"

// What the rules for distribution and for loss scaling both know about optimizers.
namespace npuwb::rules {

constexpr std::string_view lossScaleFunction = "with_npu_loss_scale";

/// Whether this is a call that wraps an optimizer so that it averages the gradients of all ranks.
bool averagesGradients(const RuleContext& context, Node call);
/// Whether this is a call that wraps an optimizer so that it scales the loss.
bool scalesLoss(const RuleContext& context, Node call);

/// The expressions that this file wraps to average gradients under `tf_strategy`. For a `compile` with the default
/// optimizer, it is the argument list.
std::vector<Node> optimizersToAverage(const RuleContext& context);

/// The calls that train a Keras model.
std::vector<Call> kerasTrainingCalls(const RuleContext& context);

}  // namespace npuwb::rules
