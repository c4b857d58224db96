#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/base/error.h"
#include "core/io/text_chunks.h"
#include "core/tensor/tensor_file.h"
#include "core/tensor/value_store.h"

namespace npuwb {

/// Builds one array from the lists and values under one key, and works out its shape. A problem is stored and not
/// thrown, because the other keys can still be compared.
class ArrayBuilder {
public:
    void openList(std::uint64_t offset);
    void closeList(std::uint64_t offset);
    /// `flags` are those of `JsonToken`.
    void addValues(std::span<const double> values, std::uint8_t flags, std::uint64_t offset);
    /// A number, a printed array or text. With `isProse`, always text.
    void addString(std::string text, std::uint64_t offset, bool isProse = false);
    void noteProblem(std::uint64_t offset, const Message& problem);

    bool hasProblem() const { return problem_.has_value(); }
    bool hasValues() const { return valueDepth_.has_value(); }
    /// Whether the two hold the same kind of value in the same shape.
    bool isLike(const ArrayBuilder& other) const;
    std::size_t rank() const { return lengths_.size() - 1; }
    /// The values and lists given at the top level.
    std::size_t itemCount() const { return open_.front(); }

    /// With `stacked`, the top-level items (one per record or line) form the first axis. Returns one entry. If some
    /// indexes of the last axis are text and others numbers, returns one entry per index.
    std::vector<ArrayEntry> finish(const Bytes& text, const std::shared_ptr<TextPlaces>& places, bool stacked) &&;

private:
    struct Problem {
        std::uint64_t offset = 0;
        Message text;
    };
    /// A list whose length is not that of the first list at its depth.
    struct OddList {
        std::uint64_t offset = 0;
        Shape index;
        std::size_t length = 0;
    };

    bool isShortLastBatch(const OddList& list, const Shape& shape, std::size_t skippedAxes) const;
    bool addPrinted(const std::string& printed, std::uint64_t offset);
    Array toArray(std::size_t skippedAxes);
    /// Splits an array with words into text and number columns. Returns nothing if words and numbers share a column.
    std::vector<Array> separateText(const Array& mixed);

    ValueStore values_;
    /// How many items each open list has so far. The first entry is the top level.
    std::vector<std::size_t> open_ = {0};
    /// The length of the first list closed at each depth.
    std::vector<std::optional<std::size_t>> lengths_ = {std::nullopt};
    std::optional<std::size_t> valueDepth_;
    std::vector<OddList> oddLists_;
    std::optional<Problem> problem_;
    std::uint8_t flags_ = 0;
    bool isProse_ = false;
    std::size_t stringCount_ = 0;
    /// By their place in `values_`. Of many numbers that are written as strings, only the first are kept.
    std::vector<std::pair<std::size_t, std::string>> strings_;
    /// The first string that is not a number.
    std::optional<Problem> firstWord_;
};

}  // namespace npuwb
