#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/tensor/tensor_file.h"

namespace npuwb {

struct KeyRule {
    /// The user's choice: a literal name, a dotted path, or the end of one. A file without keys ignores it.
    std::optional<std::string> key;
    /// Tried in order without a key.
    std::vector<std::string> defaults = {"Y_hat", "predictions", "outputs"};
    /// The option that an error tells the user to give.
    std::string option = "--key";
};

/// By a literal name, a dotted path or the end of one. Null if there is none.
const ArrayEntry* findArray(const TensorFile& file, const std::string& key);

Error noSuchArray(const TensorFile& file, const KeyRule& rule);

/// The named entry, else a default one, else the only array. Throws `Error`, listing the keys, if that leaves a choice.
const ArrayEntry& chooseArray(const TensorFile& file, const KeyRule& rule);

}  // namespace npuwb
