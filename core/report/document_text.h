#pragma once

#include <cstddef>
#include <string>

#include "core/report/document.h"

namespace npuwb {

struct TerminalStyle {
    bool colour = false;
    /// Prose is wrapped to this width; tables are not.
    std::size_t width = 100;
};

/// Charts are left out.
std::string toTerminalText(const Blocks& blocks, const TerminalStyle& style = {});

}  // namespace npuwb
