#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/accuracy/aligned_pair.h"

namespace npuwb {

/// The prediction files of a folder, or of its only subfolder, which is where msame and ais_bench put them.
std::vector<std::string> listPredictionFiles(const std::string& folder);

struct FilePair {
    std::string input;
    /// Empty where that folder has no file for the input.
    std::string reference;
    std::string candidate;
};

/// Pairs files by input name and output index, whichever tool named them. The keys are "output_0", "output_1"...
std::map<std::string, std::vector<FilePair>> matchFiles(const std::vector<std::string>& reference,
                                                        const std::vector<std::string>& candidate);

/// Stacks the paired files of one output, in the natural order of their inputs' names. One must be paired.
AlignedPair pairFolders(const std::vector<FilePair>& files, const PairingOptions& options, const Job& job);

}  // namespace npuwb
