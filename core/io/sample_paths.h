#pragma once

#include <string_view>

namespace npuwb {

/// Whether it lies in a folder that `unpackSample` writes.
inline bool isUnpackedSample(std::string_view path) {
    return path.find("/npu-workbench/sample-") != std::string_view::npos;
}

}  // namespace npuwb
