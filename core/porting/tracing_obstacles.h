// Whether code would do the same inside `tf.function`.
#pragma once

#include "core/base/message.h"
#include "core/porting/tracer.h"

namespace npuwb {

/// Code that `tf.function` would break or run only once, with the reason. It may be in another file.
struct TracingObstacle {
    Node code;
    Message reason;
};

/// Checks a function, and the user's code that it calls.
std::optional<TracingObstacle> findObstacleInStep(const Tracer& tracer, Node function);
/// Looks at a call's arguments, and into the `call` methods of the model and its layers.
std::optional<TracingObstacle> findObstacleInModelCall(const Tracer& tracer, const Call& call);

}  // namespace npuwb
