#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/source/text_edit.h"

namespace npuwb {

/// Indexes of lines, words or rows, without `end`.
struct IndexRange {
    std::size_t begin = 0;
    std::size_t end = 0;

    std::size_t size() const { return end - begin; }
    bool operator==(const IndexRange&) const = default;
};

/// A run of items that another replaces. Either may be empty.
struct Change {
    IndexRange before;
    IndexRange after;
};

/// In order. For long sequences with little in common the result is correct, but need not be the shortest.
std::vector<Change> findChanges(std::span<const std::string_view> before, std::span<const std::string_view> after);

/// A text cut at LF, CRLF and lone CR. Lines count from 1.
class TextLines {
public:
    explicit TextLines(std::string text = {});

    std::size_t count() const { return ranges_.size(); }
    /// Without its end.
    std::string_view at(std::size_t line) const;
    /// The last line for an offset beyond it, and 0 for an empty text.
    std::size_t lineOf(std::size_t offset) const;

private:
    std::string text_;
    std::vector<TextRange> ranges_;
};

struct DiffRow {
    /// The line on each side, or 0 for a filler.
    std::size_t before = 0;
    std::size_t after = 0;
    bool isChanged = false;

    bool operator==(const DiffRow&) const = default;
};

struct LineDiff {
    TextLines before;
    TextLines after;
    std::vector<DiffRow> rows;
    std::size_t removed = 0;
    std::size_t added = 0;
};

/// Aligns two texts, whatever their line ends. Within a change, similar lines share a row.
LineDiff diffLines(std::string before, std::string after);

struct ChangedWords {
    std::vector<TextRange> before;
    std::vector<TextRange> after;
};

/// The bytes that differ between two lines, as whole words. Nothing for lines that are too different for that to help.
ChangedWords changedWords(std::string_view before, std::string_view after);

/// The stretches of two rows or more that are further than `context` from every changed row and from `keptRows`.
std::vector<IndexRange> foldedRows(std::span<const DiffRow> rows, std::size_t context,
                                   std::span<const std::size_t> keptRows = {});

}  // namespace npuwb
