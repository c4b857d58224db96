#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace npuwb {

struct TextRange {
    std::size_t begin = 0;
    std::size_t end = 0;

    bool empty() const { return begin == end; }
    bool contains(const TextRange& other) const { return begin <= other.begin && other.end <= end; }
    bool operator==(const TextRange&) const = default;
};

/// Replaces a range of bytes; an empty range inserts.
struct TextEdit {
    TextRange range;
    std::string text;
    /// Insertions at one offset come in rising order, and before a replacement that starts there. Equal ones count
    /// once.
    std::int64_t order = 0;
    /// Written before the text if this edit follows another insertion that has a joiner: the comma between two new
    /// arguments.
    std::string joiner;

    bool operator==(const TextEdit&) const = default;
};

struct EditedText {
    std::string text;
    /// Where each edit's text went, in the order in which the edits were given.
    std::vector<TextRange> placed;
};

/// The edits must not overlap.
EditedText applyEdits(std::string_view text, std::span<const TextEdit> edits);

}  // namespace npuwb
