#pragma once

#include <string>

namespace npuwb {

enum class ContentKind { Predictions, Report };

/// What a file or folder holds, judged by its first bytes. Throws `Error`, saying what it seems to be, if no page takes
/// it.
ContentKind detectContent(const std::string& path);

}  // namespace npuwb
