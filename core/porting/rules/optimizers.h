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

/// Whether the model of such a call may train with the optimizer that `load_model` gave it.
bool trainsWithSavedOptimizer(const RuleContext& context, const Call& training);

/// False for SciPy's `minimize`, and for an optimizer class that calls its own base class.
bool isOptimizerCall(const RuleContext& context, const Call& call);
/// Whether this call makes a library, such as slim, create the training step.
bool makesStepInLibrary(const RuleContext& context, Node call);
/// The canned Estimators that this file trains, each with the call that trains it. Their model and optimizer are
/// TensorFlow's own.
std::vector<std::pair<Call, Call>> trainedCannedEstimators(const RuleContext& context);

/// Calls of a method of that name in this file, and in the files that are connected to it by imports.
std::vector<Call> methodCallsInProject(const RuleContext& context, std::string_view method);

}  // namespace npuwb::rules
