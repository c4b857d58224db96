#pragma once

#include <deque>

#include "core/porting/fix_builder.h"

namespace npuwb {

/// Turns the rules' proposals into fixes that can be applied in any combination: removals leave `pass` where they
/// must, comments in replaced code are kept, and a fix inside code that another replaces is dropped.
std::vector<Fix> settleFixes(const Script& script, const SourceText& source, std::deque<FixBuilder>& proposals);

/// FNV-1a of the code without white space, so that reformatting does not change the hash.
std::uint32_t hashOfCode(std::string_view code);

/// Gives each fix its id, and puts the findings in order.
void finishFile(PortedFile& file);

}  // namespace npuwb
