#pragma once

#include <string>
#include <string_view>

#include "core/tensor/tensor_file.h"

namespace npuwb {

/// JSON, JSON Lines, or the brackets of `print(array)`, parsed on all cores.
TensorFile readJsonFile(const Bytes& text, const Job& job);

/// Whether text starts as NumPy, TensorFlow or PyTorch print an array.
bool isPrintedArray(std::string_view text);

/// Blanks out `array(`, `dtype=float32)` and the like, leaving every value at its place.
std::string withoutPrintWrappers(std::string printed);

TensorFile readPrintedArrayFile(const Bytes& text, const Job& job);

}  // namespace npuwb
