#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/base/error.h"
#include "core/base/job.h"
#include "core/io/bytes.h"
#include "core/tensor/tensor.h"

namespace npuwb {

/// What the user knows about a file. Each hint applies only if the file does not state that fact itself.
struct ArrayHints {
    std::optional<DType> dtype;
    std::optional<Shape> shape;
    /// The values of the other side of a comparison.
    std::optional<Tensor> otherSide;
};

/// A list of strings that copies share. Null where there is none.
using Texts = std::shared_ptr<const std::vector<std::string>>;

inline Texts shareTexts(std::vector<std::string> texts) {
    return std::make_shared<const std::vector<std::string>>(std::move(texts));
}

/// One array of a file.
struct Array {
    Tensor tensor;
    /// For an array of text: its strings, of which `tensor` holds the indexes.
    Texts texts;
    /// The file does not fix a shape: raw bytes, or blank-separated text.
    bool shapeIsFree = false;
    /// The values were printed as decimals, which may have lost digits.
    bool fromText = false;
    /// The stored values of a binary file, to try another type on.
    Bytes stored;
    /// For the first axis and for the last.
    Texts rowNames;
    Texts columnNames;
    /// Everything that the reader assumed or left out.
    std::vector<Message> notes;
    /// Where a text is ambiguous, its less likely meanings; the other side's shape can settle which is right.
    std::vector<std::function<Array(const Job&)>> otherReadings;
};

Array textArray(Shape shape, std::vector<std::string> texts);

struct ArrayEntry {
    enum class Kind {
        Array,   ///< Numbers, or something that cannot be read.
        Scalar,  ///< A lone number.
        Text,
        Empty,
        Matrix,  ///< The columns of a table that hold one number in each row.
        Column,  ///< One of those.
    };

    /// A dotted path; empty in a file without keys.
    std::string key;
    /// How many keys the path has. It distinguishes the key "a.b" from "b" inside "a".
    std::size_t depth = 0;
    Kind kind = Kind::Array;
    /// As far as it is known without opening the entry.
    Shape shape;
    bool isWhole = false;
    /// What the entries of one object, group or table have in common. Empty at the top of a file with keys.
    std::string scope;
    /// It is part of a table, so its first axis is that table's rows.
    bool isInTable = false;
    /// Its table is a dict of dicts, which does not say which keys are the rows.
    bool mayBeTransposed = false;
    /// Throws `Error` if the entry is not a usable array.
    std::function<Array(const ArrayHints&, const Job&)> open;
};

/// The entry of an array that has been read.
ArrayEntry entryOf(std::string key, Array array);

struct TensorFile {
    std::string name;
    /// "json", "npy", "npz", "hdf5", "safetensors", "xlsx", "raw" or "text".
    std::string format;
    std::vector<ArrayEntry> entries;
    /// The file says that no device produced it, by a top-level `"emulated": true`.
    bool emulated = false;
    /// Where the keys of JSON objects were taken for the ids of rows: reads the file with each key as an entry.
    std::function<TensorFile(const Job&)> withEveryKey;
};

/// Detects the form by content, then by extension. Text is parsed now; binary values are read when used.
TensorFile readTensorFile(const Bytes& file, const Job& job = {});

/// Whether the start of a file is that of a form which `readTensorFile` takes.
bool looksLikeTensorFile(const Bytes& file);

/// For a file or an array without values.
Error emptyFile(std::string_view name);

}  // namespace npuwb
