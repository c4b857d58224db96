// Writes the lines that fixes need at the start of a script.
#pragma once

#include <array>
#include <set>

#include "core/porting/port_result.h"

namespace npuwb {

constexpr std::size_t headerEditCount = 2;

/// The insertions at `headerOffset` and at `startOffset`. The second is empty if the two places are one.
std::array<TextEdit, headerEditCount> headerEdits(const PortedFile& file, const std::set<HeaderLine>& lines);
/// Which of them shows what a fix adds.
std::size_t headerEditOf(const PortedFile& file, const Fix& fix);

}  // namespace npuwb
