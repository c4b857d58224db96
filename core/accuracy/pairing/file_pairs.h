#pragma once

#include "core/accuracy/pairing/aligned_pair.h"
#include "core/accuracy/pairing/file_outputs.h"

namespace npuwb {

struct PairedOutput {
    std::string name;
    /// The reference's `Y_hat`, or the like.
    bool isMain = false;
    std::shared_ptr<const AlignedPair> pair;
};

struct OmittedOutput {
    std::string name;
    Omission why = Omission::NotChosen;
    /// Why it could not be read or paired.
    std::optional<Error> problem;
};

/// Every output of the reference is in one of the two lists.
struct OutputPairs {
    std::vector<PairedOutput> paired;
    std::vector<OmittedOutput> omitted;
    /// The keys inside the files of a folder or a pattern, which the name of a file's only output leaves out.
    std::set<std::string> innerKeys;
};

struct PairingOptions {
    /// The one output to compare. A side without keys ignores it.
    std::optional<std::string> key;
    KeyWishes wishes;
    ArrayHints hints;
};

/// Throws `Error` only if the user must choose an output, or has chosen one that does not exist.
OutputPairs pairFiles(const TensorFile& reference, const TensorFile& candidate, const PairingOptions& options,
                      const Job& job);

}  // namespace npuwb
