#pragma once

#include <string>
#include <vector>

namespace npuwb {

/// The patterns that a shell, or a selection of files, turned into these paths: `cpu_*.json` and `npu_*.json` for
/// cpu_EC.json, cpu_MF.json, npu_EC.json and npu_MF.json. The reference's comes first. Empty unless the first files'
/// names mark them as references, and each pattern matches just its files.
std::vector<std::string> patternsBehind(const std::vector<std::string>& paths);

}  // namespace npuwb
