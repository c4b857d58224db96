#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/base/job.h"
#include "core/io/bytes.h"
#include "core/tensor/tensor.h"

namespace npuwb {

/// What the user knows and a file may not say. Each applies only where the file lacks it.
struct ArrayHints {
    std::optional<DType> dtype;
    std::optional<Shape> shape;
    /// How many values the other side of a comparison has.
    std::optional<std::size_t> expectedCount;
};

/// One array of a file.
struct Array {
    Tensor tensor;
    /// The file does not fix a shape: raw bytes, or blank-separated text.
    bool shapeIsFree = false;
    /// The values were printed as decimals, which may have lost digits.
    bool fromText = false;
    /// From a table's header.
    std::vector<std::string> columnNames;
    /// Hashes of a table's index or file names, one for each row.
    std::shared_ptr<const std::vector<std::size_t>> rowIds;
    /// Everything that the reader assumed or left out.
    std::vector<Message> notes;
    /// Where a text is ambiguous, its less likely meanings; the other side's shape can settle which is right.
    std::vector<std::function<Array(const Job&)>> otherReadings;
};

struct ArrayEntry {
    enum class Kind {
        Array,   ///< Holds numbers, and can be chosen without being named.
        Scalar,  ///< A lone number; chosen unnamed only where there is no array.
        Other,   ///< Opened only by name: text, an empty list, a column of a table.
    };

    /// A dotted path; empty in a file without keys.
    std::string key;
    /// How many keys the path has, which tells "a.b" from "b" inside "a".
    std::size_t depth = 0;
    Kind kind = Kind::Array;
    /// Throws `Error` if the entry is not a usable array.
    std::function<Array(const ArrayHints&, const Job&)> open;
};

struct TensorFile {
    std::string name;
    /// "json", "npy", "npz", "raw" or "text".
    std::string format;
    std::vector<ArrayEntry> entries;
    /// The file says that no device produced it, by a top-level `"emulated": true`.
    bool emulated = false;
};

/// Detects the form by content, then by extension. Text is parsed now; binary values are read when used.
TensorFile readTensorFile(const Bytes& file, const Job& job = {});

/// Whether the start of a file is that of a form which `readTensorFile` takes.
bool looksLikeTensorFile(const Bytes& file);

/// What a file is, if it is a well-known format that holds no readable array, with what to do instead.
std::optional<Message> describeForeignFile(const ByteSource& file);

}  // namespace npuwb
