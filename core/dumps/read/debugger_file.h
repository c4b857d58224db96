#pragma once

#include <optional>
#include <string>

#include "core/dumps/read/reference_folder.h"

namespace npuwb {

/// Nothing unless the path is `…/_tfdbg_device_*/NODE_OUTPUT_DebugIdentity_TIME`, as the TF1 debugger writes it.
std::optional<ReferenceFile> parseDebuggerPath(const std::string& path);

/// The tensor in such a file. Throws `Error`.
Tensor readDebuggerFile(const Bytes& file);

}  // namespace npuwb
