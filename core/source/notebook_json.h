#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/source/text_edit.h"

// Where a Jupyter notebook stores its code. A JSON library does not give positions, and would not write the same bytes
// back.
namespace npuwb {

struct StoredLine {
    /// With its line end, if it has one.
    std::string text;
    /// Its bytes in the file, without the quotes.
    TextRange stored;
};

struct StoredCell {
    /// From 1, among the cells of every kind.
    std::size_t number = 0;
    /// The string, or the list of strings, that contains its source.
    TextRange value;
    std::vector<StoredLine> lines;
};

struct StoredNotebook {
    std::vector<StoredCell> codeCells;
    /// In lower case; empty if the file does not say.
    std::string language;
    /// How its code spells each character that it escapes, or that is not ASCII.
    std::map<std::string, std::string, std::less<>> spellings;
};

/// Reads the formats 3 and 4. Throws `Error` for anything else.
StoredNotebook readNotebookJson(std::string_view json);

/// Escapes text for use between the quotes of a JSON string, in the same way as the notebook does.
std::string spelledAsIn(const StoredNotebook& notebook, std::string_view text);

}  // namespace npuwb
