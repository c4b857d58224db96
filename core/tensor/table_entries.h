#pragma once

#include <string>
#include <vector>

#include "core/tensor/tensor_file.h"

namespace npuwb {

/// The keys of an index that has no title, and of the ids of a JSON object.
constexpr std::string_view indexKey = "(index)";

/// The columns of a table, whichever form it was saved in.
struct TableColumns {
    /// Starts each key, with a dot. Empty for the only table of a file.
    std::string key;
    /// Differs from that of any other table of the file.
    std::string scope;
    /// The columns with one number in each row, side by side.
    std::optional<Array> matrix;
    /// The rest, with keys of their own.
    std::vector<ArrayEntry> others;
    bool mayBeTransposed = false;
};

/// The key of a column without a title.
std::string unnamedColumnKey(std::size_t column);

/// Moves the plain columns of numbers from `others` to `matrix`, if there are several.
void gatherMatrix(TableColumns& table);

/// Adds the matrix, each named column of it, and the others.
void addTable(TensorFile& file, TableColumns table);

}  // namespace npuwb
