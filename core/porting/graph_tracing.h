// Which code runs eagerly, and which in a graph.
#pragma once

#include "core/porting/tracer.h"

namespace npuwb {

bool isDecoratedAsGraph(const Tracer& tracer, Node function);

/// False only if every visible call path to the code goes through a graph.
bool mayRunEagerly(const Tracer& tracer, Node code);

/// Whether one of the user's classes has a base class under one of these library names.
bool derivesFrom(const ProjectIndex& index, Node definition, Names names);
/// Whether a model class has put its own `call` or `__call__` into `tf.function`.
bool callsAsGraph(const Tracer& tracer, Node definition);

/// Whether a call of a model gets symbolic inputs, and so only builds a larger model.
bool buildsModel(const Tracer& tracer, const Call& call);

}  // namespace npuwb
