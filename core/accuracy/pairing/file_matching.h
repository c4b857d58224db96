#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/accuracy/pairing/input.h"

namespace npuwb {

struct FilePair {
    /// The name of the model's input, or the text that a pattern's star matched.
    std::string input;
    /// Empty where that side has no such file.
    std::string reference;
    std::string candidate;
};

/// The files that belong together, by the name of their output, each list in the natural order of its inputs.
using FileGroups = std::map<std::string, std::vector<FilePair>>;

/// Folders are paired by subfolder, input name and output index, whichever tool named the files, and their groups are
/// "output_0", "val/output_1" and so on. With patterns, each star is a group. Throws `Error` if nothing pairs.
FileGroups matchFiles(const Input& reference, const Input& candidate);

}  // namespace npuwb
