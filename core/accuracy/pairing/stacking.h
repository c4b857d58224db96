#pragma once

#include <string>
#include <vector>

#include "core/accuracy/pairing/aligned_pair.h"

namespace npuwb {

/// One output of one input's file.
struct StackPiece {
    std::string input;
    std::shared_ptr<const AlignedPair> pair;
};

/// Sorts pieces into stacks whose rows have one width, one sort of value and the same column names.
std::vector<std::vector<StackPiece>> sortIntoStacks(const std::vector<StackPiece>& pieces);

/// One after the other.
AlignedPair stackPairs(const std::vector<StackPiece>& pieces);

}  // namespace npuwb
