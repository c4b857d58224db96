#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/source/text_edit.h"

namespace npuwb {

/// Lines of a ported file that the user has rewritten.
///
/// Its place is given in the original source, which no decision on a fix changes. Only `added` is text, without line
/// ends. The other lines are held as hashes, so that a project file does not quote the source.
struct HandEdit {
    /// The line of the original before which it starts. It is only shown; the lines around it find the place.
    std::size_t line = 0;
    std::vector<std::string> above;
    std::vector<std::string> below;
    /// Where several places of the original read alike: which of them it is, from 0, and how many others there are.
    std::size_t place = 0;
    std::size_t otherPlaces = 0;
    /// The ported lines above it, which tell its place among the lines that a fix wrote.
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

/// For each edit, where it goes. Nothing for one whose place is gone or unclear, whose lines have changed, that
/// overlaps an earlier one, or whose secret was masked when it was saved.
std::vector<std::optional<PlacedEdit>> placeHandEdits(std::string_view original, std::string_view ported,
                                                      std::span<const HandEdit> edits);

/// For each line of `changed`, the line of `original` that it stands at. Both count from 1, so index 0 is unused.
std::vector<std::size_t> originalLines(std::string_view original, std::string_view changed);

bool haveSameLines(std::string_view first, std::string_view second);

}  // namespace npuwb
