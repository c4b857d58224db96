// Which code runs eagerly, and whether it would do the same inside `tf.function`.
#pragma once

#include "core/base/message.h"
#include "core/porting/tracer.h"

namespace npuwb {

/// False only if every way to the code that the project shows leads through a graph.
bool mayRunEagerly(const Tracer& tracer, Node code);

/// Whether a model class has put its own `call` or `__call__` into `tf.function`.
bool callsAsGraph(const ProjectIndex& index, const Tracer& tracer, Node definition);

/// Whether a call of a model gets symbolic inputs, and so only builds a larger model.
bool buildsModel(const Tracer& tracer, const Call& call);

/// Code that `tf.function` would break or run only once, with the reason. It may be in another file.
struct TracingObstacle {
    Node code;
    Message reason;
};

/// Looks into a function and into the project's code that it calls.
std::optional<TracingObstacle> findObstacleInStep(const ProjectIndex& index, const Tracer& tracer, Node function);
/// Looks at a call's arguments, and into the `call` methods of the model and its layers.
std::optional<TracingObstacle> findObstacleInModelCall(const ProjectIndex& index, const Tracer& tracer,
                                                       const Call& call);

}  // namespace npuwb
