#include "core/porting/target_detection.h"

namespace npuwb {
namespace {

using Strength = TargetHint::Strength;

bool buildsGraph(const Reference& reference) {
    return reference.isUnder({"tf.Session", "tf.InteractiveSession", "tf.placeholder", "tf.get_variable",
                              "tf.variable_scope", "tf.layers", "tf.ConfigProto", "tf.train.MonitoredTrainingSession",
                              "tf.train.Saver", "tf.train.Supervisor", "tf.global_variables_initializer",
                              "tf.disable_v2_behavior", "tf.disable_eager_execution"}) ||
           (reference.isUnder({"tf.train"}) && reference.lastPart().ends_with("Optimizer"));
}

/// TensorFlow 2 has these only under `compat.v1`, if at all.
bool isGoneFromTf2(const Reference& reference) {
    return reference.version == ApiVersion::Default &&
           (buildsGraph(reference) ||
            reference.isUnder({"tf.contrib", "tf.app", "tf.flags", "tf.logging", "tf.gfile", "tf.set_random_seed",
                               "tf.random_normal", "tf.truncated_normal", "tf.random_uniform",
                               "tf.enable_eager_execution", "tf.keras.backend.set_session"}));
}

}  // namespace

std::optional<TargetHint> hintOf(const Script& script, const std::string& path) {
    if (script.imports({"npu_bridge"})) {
        return TargetHint{Target::Tf1, Strength::Adapter, path, "npu_bridge"};
    }
    if (script.imports({"npu_device.compat"}) || script.uses({"npu.enable_v1"})) {
        return TargetHint{Target::CompatV1, Strength::Adapter, path, "npu_device.compat"};
    }
    if (script.imports({"npu_device"})) {
        return TargetHint{Target::Tf2, Strength::Adapter, path, "npu_device"};
    }
    const std::vector<Reference>& references = script.references();
    if (const auto old = std::ranges::find_if(references, isGoneFromTf2); old != references.end()) {
        return TargetHint{Target::Tf1, Strength::Api, path, old->name};
    }
    for (const Reference& reference : references) {
        if (buildsGraph(reference)) {
            return TargetHint{Target::CompatV1, Strength::Api, path, "tf.compat.v1" + reference.name.substr(2)};
        }
        if (reference.isUnder({"tf.estimator"})) {
            return TargetHint{Target::CompatV1, Strength::Api, path, reference.name};
        }
    }
    for (const Reference& reference : references) {
        if (reference.isUnder({"tf.function", "tf.GradientTape", "tf.keras"})) {
            return TargetHint{Target::Tf2, Strength::Api, path, reference.name};
        }
    }
    return std::nullopt;
}

std::pair<Target, Message> detectTarget(const std::vector<TargetHint>& hints, Distributed distributed) {
    const auto first = [&](Strength strength, std::optional<Target> target = std::nullopt) {
        const auto hint = std::ranges::find_if(hints, [&](const TargetHint& other) {
            return other.strength == strength && other.target == target.value_or(other.target);
        });
        return hint == hints.end() ? nullptr : &*hint;
    };
    const auto count = [&](Target target) {
        return static_cast<std::size_t>(std::ranges::count_if(
            hints, [&](const TargetHint& hint) { return hint.strength == Strength::Api && hint.target == target; }));
    };
    const auto because = [&](Target target) {
        const TargetHint& hint = *first(Strength::Api, target);
        const Message style = target == Target::Tf1        ? msg("names that only TensorFlow 1 has")
                              : target == Target::CompatV1 ? msg("graph mode with TensorFlow 2's names")
                                                           : msg("Keras or eager code");
        return plural(count(target), "{} file uses {}, such as {} in {}", "{} files use {}, such as {} in {}",
                      count(target), style, hint.evidence, hint.file);
    };
    if (const TargetHint* adapter = first(Strength::Adapter)) {
        return {adapter->target, msg("{} already imports {}", adapter->file, adapter->evidence)};
    }
    const TargetHint* pin = first(Strength::Pin);
    if (pin != nullptr && pin->target == Target::Tf1 && first(Strength::Pin, Target::Tf2) == nullptr) {
        return {Target::Tf1, msg("{} requires TensorFlow 1", pin->file)};
    }

    // Keras also runs in TensorFlow 1, so it takes many Keras files to outweigh one file that TensorFlow 2 cannot run.
    const std::size_t old = pin == nullptr ? count(Target::Tf1) : 0;
    if (old > count(Target::CompatV1) && 3 * old >= count(Target::Tf2)) {
        return {Target::Tf1, because(Target::Tf1)};
    }
    if (count(Target::CompatV1) > 0 && 2 * count(Target::CompatV1) >= count(Target::Tf2)) {
        return {Target::CompatV1, because(Target::CompatV1)};
    }
    if (distributed == Distributed::Horovod) {
        return {Target::CompatV1, msg("Horovod can be ported only in graph mode, and nothing requires TensorFlow 1")};
    }
    return {Target::Tf2, count(Target::Tf2) > 0 ? because(Target::Tf2) : msg("nothing in your code uses graph mode")};
}

}  // namespace npuwb
