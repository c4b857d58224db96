// Which code runs eagerly, and which in a graph.
#pragma once

#include "core/porting/tracer.h"

namespace npuwb {

bool isDecoratedAsGraph(const Tracer& tracer, Node function);

/// False only if every way to the code that the project shows leads through a graph.
bool mayRunEagerly(const Tracer& tracer, Node code);

/// Whether a class of the project has a base class under one of these names of a library.
bool derivesFrom(const ProjectIndex& index, Node definition, Names names);
/// Whether a model class has put its own `call` or `__call__` into `tf.function`.
bool callsAsGraph(const Tracer& tracer, Node definition);

/// Whether a call of a model gets symbolic inputs, and so only builds a larger model.
bool buildsModel(const Tracer& tracer, const Call& call);

}  // namespace npuwb
