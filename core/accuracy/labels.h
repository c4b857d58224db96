#pragma once

#include "core/accuracy/pairing/aligned_pair.h"
#include "core/accuracy/pairing/input.h"

namespace npuwb {

/// With the names of their rows, if the file has any. Throws `Error`.
Array openLabels(const Input& input, const std::optional<std::string>& key, const Job& job);

/// The labels as numbers, in the order of the pair's rows. A text label means the column or the answer with that name.
/// Throws `Error`, naming `file`, for a label that matches neither.
Tensor labelsFor(const AlignedPair& pair, const Array& labels, const std::string& file);

}  // namespace npuwb
