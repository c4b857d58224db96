#pragma once

#include "core/base/job.h"
#include "core/porting/port_result.h"

namespace npuwb {

/// The names that a written tree uses and that nothing binds, each once for a file. Those that the sources of `port`
/// lack too are left out: the project may bind them in a way that cannot be read from its code.
std::vector<Finding> findLostNames(const PortResult& port, const PortResult& tree, const Job& job);

}  // namespace npuwb
