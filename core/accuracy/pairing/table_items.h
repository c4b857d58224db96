#pragma once

#include <span>

#include "core/accuracy/pairing/aligned_pair.h"

namespace npuwb {

/// The rows of a long table, such as `id,class,score`, grouped by the input that they belong to.
struct TableItems {
    std::vector<std::string> names;
    std::vector<std::vector<std::size_t>> rows;
    std::vector<std::size_t> itemOfRow;
    /// What tells each row from the others of its item: its class, or else its position in the item.
    std::vector<std::string> namesWithinItems;

    /// "img7 · cat".
    std::string nameOfRow(std::size_t row) const;
};

/// The outputs of ids or text beside a column of scores. They may be further key columns of its table.
using IdOutputs = std::span<const AlignedPair* const>;

/// Takes the last key column as the class, and as few of the others as needed as the item. Null unless the output is
/// one column, and some item has several rows.
std::shared_ptr<const TableItems> itemsOfTable(const AlignedPair& pair, IdOutputs ids = {});

/// A grouping in which the reference's scores of each item, or their exponentials, sum to 1. Null if there is none.
std::shared_ptr<const TableItems> itemsOfSoftmax(const AlignedPair& pair, IdOutputs ids);

}  // namespace npuwb
