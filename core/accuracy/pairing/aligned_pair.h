#pragma once

#include <string>
#include <vector>

#include "core/accuracy/metrics/scan.h"
#include "core/tensor/tensor_file.h"

namespace npuwb {

/// The values of one input's file within a pair of folders.
struct Segment {
    std::string name;
    std::size_t first = 0;
    Shape shape;
};

/// The names along one axis that only one side has.
struct Unmatched {
    std::vector<std::string> lost;
    std::vector<std::string> added;
};

/// Two arrays brought to one shape, never by broadcasting, with all that was assumed on the way.
struct AlignedPair {
    TensorPair tensors;
    /// The keys that were read; empty for a side without keys.
    std::string referenceKey;
    std::string candidateKey;
    /// The title of a table's only column, or else the reference's key.
    std::string title;
    /// For the first axis and for the last.
    Texts rowNames;
    Texts columnNames;
    /// The file numbers its rows from 0. That is not shown, but labels may refer to it.
    bool hasNumberedRows = false;
    /// For text, whose values are indexes into these.
    Texts words;
    Unmatched rows;
    Unmatched columns;
    /// If the candidate is missing rows: the reference's rows that remain, and how many rows the reference had.
    std::vector<std::size_t> keptRows;
    std::size_t referenceRows = 0;
    /// The raw bytes of a side whose stated type may be wrong.
    Bytes storedReference;
    Bytes storedCandidate;
    /// The shapes as stored, where they differ by axes of size 1.
    std::optional<std::pair<Shape, Shape>> squeezedFrom;
    /// The candidate's output with this key has a different shape, so another of its outputs that agrees is used
    /// instead.
    bool isFromOtherOutput = false;
    bool isReferenceText = false;
    /// The larger `printingError` of the sides that are text.
    double printingError = 0;
    std::vector<Message> notes;
    /// What could not be paired, or was paired by a guess.
    std::vector<Message> gaps;
    std::vector<Segment> segments;
    /// Inputs that have a file in only one of two folders.
    std::vector<std::string> unpaired;

    std::optional<std::string> nameAlong(std::size_t axis, std::size_t index) const;
    /// The name, or else the number.
    std::string labelAlong(std::size_t axis, std::size_t index) const;
    /// "[12, 3]", "[img7.jpg, cat]", or "img_7 [3]" in a folder.
    std::string locate(std::size_t index) const;
    /// Like `locate`, but without one axis, and without brackets around a single name.
    std::string locateWithout(std::size_t index, std::optional<std::size_t> axis) const;
    /// Along the first axis that is longer than 1.
    std::string rowName(std::size_t row) const;
    /// The number as text or, for a text output, the string with that index.
    std::string valueText(double value) const;
};

/// An output of one side, which is opened when the other side is known.
struct OutputSide {
    const TensorFile& file;
    std::string key;
    std::function<Array(const ArrayHints&)> open;
};

/// Throws `Error`, with both shapes and a diagnosis, if the shapes do not fit.
AlignedPair alignOutputs(const OutputSide& reference, const OutputSide& candidate, const ArrayHints& hints,
                         const Job& job);

}  // namespace npuwb
