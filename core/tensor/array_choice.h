#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/tensor/tensor_file.h"

namespace npuwb {

/// The keys of the entries that hold arrays of numbers; none for a file without keys.
std::vector<std::string> arrayKeys(const TensorFile& file);

struct KeyRule {
    /// The user's choice: a literal name, a dotted path, or the end of one. A file without keys ignores it.
    std::optional<std::string> key;
    /// Tried in order without a key.
    std::vector<std::string> defaults = {"Y_hat", "predictions", "outputs"};
    /// The option that an error tells the user to give.
    std::string option = "--key";
};

/// The named entry, else a default one, else the only array. Throws `Error`, listing the keys, if that leaves a choice.
const ArrayEntry& chooseArray(const TensorFile& file, const KeyRule& rule);

}  // namespace npuwb
