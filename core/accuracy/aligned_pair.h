#pragma once

#include <string>
#include <vector>

#include "core/accuracy/metrics/scan.h"
#include "core/tensor/array_choice.h"

namespace npuwb {

/// The values of one input's file within a pair of folders.
struct Segment {
    std::string name;
    std::size_t first = 0;
    Shape shape;
};

/// Two arrays brought to one shape, never by broadcasting, with all that was assumed on the way.
struct AlignedPair {
    TensorPair tensors;
    /// The keys that were read; empty for a side without keys.
    std::string referenceKey;
    std::string candidateKey;
    /// The shapes as stored, where they differ by axes of size 1.
    std::optional<std::pair<Shape, Shape>> squeezedFrom;
    /// The larger `printingError` of the sides that are text.
    double printingError = 0;
    std::vector<Message> notes;
    std::vector<Message> warnings;
    std::vector<Segment> segments;
    /// Inputs that have a file in only one of two folders.
    std::vector<std::string> unpaired;

    /// "[12, 3]", or "img_7 [3]" in a folder.
    std::string locate(std::size_t index) const;
    /// A row's number, or its file's name where each row is a file.
    std::string rowName(std::size_t row) const;
};

struct PairingOptions {
    KeyRule keyRule;
    ArrayHints hints;
    /// Used only to explain shapes that do not fit.
    double tolerance = 0;
};

/// Throws `Error`, with both shapes and a diagnosis, if the shapes do not fit.
AlignedPair pairFiles(const TensorFile& reference, const TensorFile& candidate, const PairingOptions& options,
                      const Job& job);

}  // namespace npuwb
