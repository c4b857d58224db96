#pragma once

#include "core/accuracy/pairing/aligned_pair.h"

namespace npuwb {

/// For each of `wanted`, its place among `given`, or `missingRow`. Repeats are matched in their order.
std::vector<std::size_t> matchNames(const std::vector<std::string>& wanted, const std::vector<std::string>& given);

/// Whether the names are only 0, 1, 2... or 1, 2, 3...
bool onlyCount(const std::vector<std::string>& names);

/// Brings both arrays to the rows and columns that both name, in the reference's order, and notes the rest in `pair`.
void matchByNames(Array& reference, Array& candidate, AlignedPair& pair);

/// Gives two arrays of text the same number for the same string, and returns the strings by their numbers.
Texts numberWords(Array& reference, Array& candidate);

}  // namespace npuwb
