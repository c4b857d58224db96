// Writes the lines that fixes need at the start of a script.
#pragma once

#include <set>

#include "core/porting/port_result.h"

namespace npuwb {

/// One insertion for each place, in the order of the text.
std::vector<TextEdit> headerEdits(const SourceText& source, const std::set<HeaderLine>& lines);

}  // namespace npuwb
