#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/base/message.h"

namespace npuwb {

/// Whether text starts as Python, NumPy, TensorFlow or PyTorch print a list, an array or a number of their own.
bool isPrintedValue(std::string_view text);

/// Whether a printed list has `array(...)` or `np.float32(...)` inside, which JSON has not.
bool holdsPrintWrapper(std::string_view text);

/// Leaves only numbers and square brackets, each at its place: `array(`, `dtype=float32` and commas become blanks.
std::string withoutPrintWrappers(std::string printed);

/// The number in `[0.3]`, `np.float64(0.3)` or `tf.Tensor(0.3, shape=(), dtype=float32)`.
std::optional<double> parsePrintedNumber(std::string_view text);

/// For an array that was printed with "...".
Message lostValues();

/// Digits that a number would not keep: "007", or more of them than a float holds.
bool isDigitCode(std::string_view text);

}  // namespace npuwb
