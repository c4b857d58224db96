#pragma once

#include "core/porting/tracer.h"

namespace npuwb {

/// Whether a function of one parameter computes GELU's tanh form and nothing else. The formula has many spellings, so
/// it is evaluated at a few points instead of being matched.
bool computesTanhGelu(const Script& script, const Tracer& tracer, Node function);

}  // namespace npuwb
