#pragma once

#include "core/logs/doctor.h"

namespace npuwb {

/// How much text `placeInLog` looks at on each side of a match.
constexpr std::size_t logContextBytes = std::size_t{64} * 1024;

/// Describes `match`, a part of `text` on line `lineNumber`. The place's file is left empty.
LogPlace placeInLog(std::string_view text, std::string_view match, std::uint64_t lineNumber, bool detailFollows);

}  // namespace npuwb
