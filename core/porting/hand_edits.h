#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/source/text_edit.h"

namespace npuwb {

/// Lines of a ported file that the user has rewritten. The position refers to the original source, which no decision on
/// a fix changes. Only `added` is text, without line ends. The other lines are stored as hashes, so that a project file
/// does not contain source code.
struct HandEdit {
    /// The edit starts before this line of the original. The number is only for display; the surrounding lines locate
    /// the edit.
    std::size_t line = 0;
    std::vector<std::string> above;
    std::vector<std::string> below;
    /// If several places in the original look the same: which of them this is, from 0, and how many others there are.
    std::size_t place = 0;
    std::size_t otherPlaces = 0;
    /// The ported lines above the edit, which locate it among the lines that a fix wrote.
    std::vector<std::string> follows;
    std::vector<std::string> removed;
    std::vector<std::string> added;
    /// `added` came from a project file that has a mask in place of a secret.
    bool isMasked = false;

    bool operator==(const HandEdit&) const = default;
};

/// The edits that turn `ported` into `edited`, apart from line ends.
std::vector<HandEdit> findHandEdits(std::string_view original, std::string_view ported, std::string_view edited);

struct PlacedEdit {
    /// In the ported text.
    TextEdit change;
    /// In the original, from 1.
    std::size_t line = 0;
};

/// Where each edit goes. An edit gets nothing if its place is gone or ambiguous, its lines have changed, it overlaps an
/// earlier edit, or its secret was masked when it was saved.
std::vector<std::optional<PlacedEdit>> placeHandEdits(std::string_view original, std::string_view ported,
                                                      std::span<const HandEdit> edits);

/// For each line of `changed`, the corresponding line of `original`. Both count from 1, so index 0 is unused.
std::vector<std::size_t> originalLines(std::string_view original, std::string_view changed);

bool haveSameLines(std::string_view first, std::string_view second);

}  // namespace npuwb
