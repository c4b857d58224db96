#pragma once

#include <optional>

#include "core/porting/rule_context.h"

namespace npuwb {

/// Requirement lists, and the set-up files of pip, conda and Docker.
bool isDependencyFile(std::string_view path);

/// 1 or 2, if the text pins TensorFlow to one major version.
std::optional<int> pinnedTensorFlow(std::string_view text);

/// Replaces `tensorflow-gpu` in a requirement list, and reports it elsewhere.
void portDependencies(PortedFile& file, const ProjectSettings& settings);

}  // namespace npuwb
