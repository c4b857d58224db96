#pragma once

#include "core/accuracy/pairing/aligned_pair.h"
#include "core/accuracy/pairing/input.h"

namespace npuwb {

/// With the names of their rows, if the file has any. Throws `Error`.
Array openLabels(const Input& input, const std::optional<std::string>& key, const Job& job);

/// In the order of the pair's rows, and as numbers: text stands for the column or the answer of that name.
/// Throws `Error`, naming `file`, for a label that is neither.
Tensor labelsFor(const AlignedPair& pair, const Array& labels, const std::string& file);

}  // namespace npuwb
