#pragma once

#include <span>

#include "core/accuracy/pairing/aligned_pair.h"

namespace npuwb {

/// The rows of a long table, such as `id,class,score`, grouped by the input that they belong to.
struct TableItems {
    std::vector<std::string> names;
    std::vector<std::vector<std::size_t>> rows;
    std::vector<std::size_t> itemOfRow;

    /// What tells the row from the others of its item: the rest of its name, or else its position in the item.
    std::string nameWithinItem(const AlignedPair& pair, std::size_t row) const;
    /// "img7 · cat".
    std::string nameOfRow(const AlignedPair& pair, std::size_t row) const;
};

/// Groups by the first part of each row's name. Null unless the output is one column, and some item has several rows.
std::shared_ptr<const TableItems> itemsByName(const AlignedPair& pair);

/// The grouping in which the reference's scores of each item, or their exponentials, sum to 1. It tries the parts of
/// the rows' names, and the outputs of ids beside this one. Null if there is none.
std::shared_ptr<const TableItems> itemsOfSoftmax(const AlignedPair& pair, std::span<const AlignedPair* const> ids);

}  // namespace npuwb
