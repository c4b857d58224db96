#pragma once

#include "core/porting/rule_context.h"

namespace npuwb {

/// Whether a C++ file can have anything to port. The others are not parsed.
bool mentionsSessionOptions(std::string_view text);

/// Adds the NPU optimizer's settings wherever a `tensorflow::SessionOptions` is made, and says how to build.
void portCppSource(PortedFile& file, const ProjectSettings& settings);

}  // namespace npuwb
