#pragma once

#include "core/base/job.h"
#include "core/porting/port_result.h"

namespace npuwb {

/// The undefined names in a ported folder, each once for a file. Names that are also undefined in the source code of
/// `port` are left out, because that code may define them in a way that the analysis cannot see.
std::vector<Finding> findLostNames(const PortResult& port, const PortResult& tree, const Job& job);

}  // namespace npuwb
