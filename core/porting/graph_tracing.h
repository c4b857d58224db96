// Which code runs eagerly, and which in a graph.
#pragma once

#include <functional>

#include "core/porting/tracer.h"

namespace npuwb {

bool isDecoratedAsGraph(const Tracer& tracer, Node function);

/// False only if every way to the code that the project shows leads through a graph.
bool mayRunEagerly(const Tracer& tracer, Node code);

/// Whether a model class has put its own `call` or `__call__` into `tf.function`.
bool callsAsGraph(const ProjectIndex& index, const Tracer& tracer, Node definition);

/// Whether a call of a model gets symbolic inputs, and so only builds a larger model.
bool buildsModel(const Tracer& tracer, const Call& call);

/// Whether any expression from which `value` is computed passes the test.
bool isComputedFrom(const Tracer& tracer, Node value, const std::function<bool(Node)>& passes);

}  // namespace npuwb
