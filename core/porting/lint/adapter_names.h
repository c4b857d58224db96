#pragma once

#include "core/adapter/api_catalogue.h"
#include "core/porting/script.h"

// Which of the adapter's names an expression or an import means.
namespace npuwb::lint {

/// "npu_bridge.x" for "npu_device.compat.v1.x", which is its copy; any other path as it is.
std::string asBridgePath(std::string_view path);

/// `from npu_bridge.npu_init import *`, or its equivalent for TensorFlow 2.
bool isNpuInitStar(const Import& entry);

/// Whether the script has a star import of an unknown module, which may bind any name.
bool hasUnknownStar(const Script& script);

/// Null unless a reference surely means an entry of the catalogue.
const AdapterApi* apiOf(const Script& script, const Reference& reference);

std::string_view lastPartOf(std::string_view path);

}  // namespace npuwb::lint
