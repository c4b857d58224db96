#pragma once

#include "core/base/job.h"
#include "core/porting/project_facts.h"

namespace npuwb {

/// Finds the CUDA source files and the saved models that contain CuDNN layers, and notes in `settings.cudnn` what
/// the rules need to know of them.
std::vector<Finding> findCudaFiles(const PortResult& result, const ParsedFiles& files, ProjectSettings& settings,
                                   const Job& job);

}  // namespace npuwb
