#pragma once

#include <string>

namespace npuwb {

enum class ContentKind { Predictions, Report, Source };

/// What a file or folder holds, judged by its first bytes; a source file, by its name. Throws `Error`, saying what it
/// seems to be, if no page takes it.
ContentKind detectContent(const std::string& path);

}  // namespace npuwb
