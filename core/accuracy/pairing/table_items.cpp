#include "core/accuracy/pairing/table_items.h"

#include <cmath>
#include <functional>
#include <ranges>
#include <unordered_map>

#include "core/base/strings.h"
#include "core/tensor/key_words.h"
#include "core/tensor/views.h"

namespace npuwb {
namespace {

constexpr std::string_view betweenNameParts = " · ";
/// Of each sort. It bounds the number of groupings that are tried.
constexpr std::size_t mostKeyColumns = 5;

/// Rows with the same value have the same code. The codes count up in the order of the rows.
struct KeyColumn {
    std::vector<std::size_t> codes;
    std::size_t valueCount = 0;
    std::function<std::string(std::size_t row)> textAt;

    bool isUnique() const { return valueCount == codes.size(); }
};

using KeyColumns = std::vector<const KeyColumn*>;

template <typename ValueAt>
KeyColumn keyColumnOf(std::size_t rows, const ValueAt& valueAt, std::function<std::string(std::size_t)> textAt = {}) {
    std::unordered_map<decltype(valueAt(0)), std::size_t> codes;
    KeyColumn column{.textAt = std::move(textAt)};
    for (std::size_t row = 0; row < rows; ++row) {
        column.codes.push_back(codes.try_emplace(valueAt(row), codes.size()).first->second);
    }
    column.valueCount = codes.size();
    return column;
}

/// Rows have the same code if they agree in all the columns, of which there must be at least one.
KeyColumn combinedColumn(const KeyColumns& columns) {
    KeyColumn all = *columns.front();
    for (const KeyColumn* next : std::span(columns).subspan(1)) {
        all = keyColumnOf(all.codes.size(),
                          [&](std::size_t row) { return all.codes[row] * next->valueCount + next->codes[row]; });
    }
    return all;
}

std::string_view partOfName(std::string_view name, std::size_t place) {
    for (; place > 0; --place) {
        const std::size_t end = name.find(betweenNameParts);
        name.remove_prefix(end == std::string_view::npos ? name.size() : end + betweenNameParts.size());
    }
    return name.substr(0, name.find(betweenNameParts));
}

KeyColumn keyColumnOfIds(const AlignedPair& ids) {
    const auto textAt = [&ids](std::size_t row) {
        const double id = ids.tensors.reference.at(row);
        return ids.words ? (*ids.words)[static_cast<std::size_t>(id)]
                         : ids.title + (ids.title.empty() ? "" : " ") + ids.valueText(id);
    };
    return keyColumnOf(ids.tensors.count(), textAt, textAt);
}

/// The columns that may say which item and which class a row is for. A column with a class's title comes last.
struct TableKeys {
    /// For a folder of tables. It has one column at most.
    std::vector<KeyColumn> file;
    std::vector<KeyColumn> names;
    std::vector<KeyColumn> ids;
    bool hasClassIds = false;

    TableKeys(const AlignedPair& pair, IdOutputs outputs) {
        const std::size_t rows = pair.tensors.count();
        const bool isNamed = pair.rowNames && pair.rowNames->size() == rows;
        for (std::size_t i = 0; isNamed && i < mostKeyColumns && !partOfName(pair.rowNames->front(), i).empty(); ++i) {
            const auto partAt = [&pair, i](std::size_t row) { return partOfName((*pair.rowNames)[row], i); };
            names.push_back(keyColumnOf(rows, partAt, [partAt](std::size_t row) { return std::string(partAt(row)); }));
        }
        // A binary array is no table, and may not fit in memory.
        std::vector<const AlignedPair*> beside;
        std::ranges::copy_if(outputs, std::back_inserter(beside), [&](const AlignedPair* other) {
            return pair.isReferenceText && pair.tensors.shape() == Shape{rows} && other->tensors.shape() == Shape{rows};
        });
        hasClassIds = !std::ranges::stable_partition(beside, std::not_fn(isClassKey), &AlignedPair::title).empty();
        for (const AlignedPair* other : std::span(beside).last(std::min(beside.size(), mostKeyColumns))) {
            ids.push_back(keyColumnOfIds(*other));
        }
        if (pair.segments.size() > 1 && !(names.empty() && ids.empty())) {
            const auto fileAt = [&pair](std::size_t row) {
                return &*std::prev(std::ranges::upper_bound(pair.segments, row, {}, &Segment::first));
            };
            file.push_back(keyColumnOf(rows, fileAt, [fileAt](std::size_t row) { return fileAt(row)->name; }));
        }
    }
};

KeyColumns withColumns(KeyColumns columns, std::span<const KeyColumn> more) {
    std::ranges::transform(more, std::back_inserter(columns), [](const KeyColumn& column) { return &column; });
    return columns;
}

/// The columns that name the item, and the one that names the class.
struct Grouping {
    KeyColumns item;
    const KeyColumn* withinItem = nullptr;
};

Grouping likeliestGrouping(const TableKeys& keys) {
    const KeyColumns file = withColumns({}, keys.file);
    KeyColumns columns = withColumns(file, keys.names);
    if (keys.names.empty() ? keys.hasClassIds : !combinedColumn(columns).isUnique()) {
        columns = withColumns(columns, keys.ids);
    }
    for (std::size_t count = file.size() + 1; count < columns.size(); ++count) {
        KeyColumns tried(columns.begin(), columns.begin() + static_cast<std::ptrdiff_t>(count));
        tried.push_back(columns.back());
        if (combinedColumn(tried).isUnique()) {
            return {{tried.begin(), tried.end() - 1}, tried.back()};
        }
    }
    return {keys.names.empty() ? KeyColumns() : withColumns(file, std::span(keys.names).first(1))};
}

std::shared_ptr<const TableItems> itemsBy(const Grouping& grouping) {
    KeyColumn item = grouping.item.empty() ? KeyColumn() : combinedColumn(grouping.item);
    if (item.isUnique()) {
        return nullptr;
    }
    TableItems items{.itemOfRow = std::move(item.codes)};
    items.rows.resize(item.valueCount);
    for (std::size_t row = 0; row < items.itemOfRow.size(); ++row) {
        std::vector<std::size_t>& rows = items.rows[items.itemOfRow[row]];
        if (rows.empty()) {
            std::vector<std::string> parts;
            std::ranges::transform(grouping.item, std::back_inserter(parts),
                                   [row](const KeyColumn* column) { return column->textAt(row); });
            items.names.push_back(join(parts, betweenNameParts));
        }
        items.namesWithinItems.push_back(grouping.withinItem != nullptr ? grouping.withinItem->textAt(row)
                                                                        : "[" + std::to_string(rows.size()) + "]");
        rows.push_back(row);
    }
    return std::make_shared<const TableItems>(std::move(items));
}

bool holdsSoftmax(const KeyColumn& item, const std::vector<double>& scores) {
    const auto sumsToOne = [&](const auto& probabilityOf) {
        std::vector<double> sums(item.valueCount);
        for (std::size_t row = 0; row < scores.size(); ++row) {
            sums[item.codes[row]] += probabilityOf(scores[row]);
        }
        return std::ranges::none_of(sums, [](double sum) { return std::abs(sum - 1) >= 0.01; }) &&
               std::ranges::any_of(sums, [](double sum) { return !std::isnan(sum); });
    };
    return !item.isUnique() && (sumsToOne([](double score) { return score < 0 ? HUGE_VAL : score; }) ||
                                sumsToOne([](double score) { return std::exp(score); }));
}

/// For a table without a column for the input: how many earlier rows have the same class.
KeyColumn repeatsOf(const KeyColumn& classes) {
    std::vector<std::size_t> seen(classes.valueCount);
    KeyColumn repeats = keyColumnOf(classes.codes.size(), [&](std::size_t row) { return seen[classes.codes[row]]++; });
    repeats.textAt = [codes = repeats.codes](std::size_t row) { return "[" + std::to_string(codes[row]) + "]"; };
    return repeats;
}

std::shared_ptr<const TableItems> itemsOfSoftmaxColumn(const AlignedPair& pair, IdOutputs ids) {
    const TableKeys keys(pair, ids);
    const KeyColumns all = withColumns(withColumns(withColumns({}, keys.file), keys.names), keys.ids);
    const std::vector<double> scores = pair.tensors.reference.values(0, all.empty() ? 0 : pair.tensors.count());
    if (all.empty() || std::ranges::any_of(scores, [](double score) { return score > 1; })) {
        return nullptr;
    }
    std::vector<Grouping> groupings = {likeliestGrouping(keys)};
    for (const KeyColumn* one : all | std::views::reverse) {
        KeyColumns others = all;
        std::erase(others, one);
        groupings.push_back({others, one});
        if (others.size() > 1) {
            groupings.push_back({{one}, others.back()});
        }
    }
    const KeyColumn repeats = repeatsOf(*all.back());
    groupings.push_back({{&repeats}, all.back()});
    const auto found = std::ranges::find_if(groupings, [&](const Grouping& grouping) {
        return !grouping.item.empty() && holdsSoftmax(combinedColumn(grouping.item), scores);
    });
    return found == groupings.end() ? nullptr : itemsBy(*found);
}

bool mayBeUntitledTable(const AlignedPair& pair) {
    const Shape& shape = pair.tensors.shape();
    return pair.isReferenceText && !pair.columnNames && shape.size() == 2 && shape[1] > 1 && shape[1] <= mostKeyColumns;
}

/// Takes the last column as the scores, if the others contain whole numbers. The result counts elements, not rows.
std::shared_ptr<const TableItems> itemsOfUntitledTable(const AlignedPair& pair) {
    const std::size_t width = pair.tensors.shape()[1];
    std::vector<AlignedPair> columns;
    for (std::size_t i = 0; i < width; ++i) {
        const Tensor column = columnOf(pair.tensors.reference, i);
        if (i + 1 < width &&
            !std::ranges::all_of(column.values(0, column.count()), [](double id) { return id == std::trunc(id); })) {
            return nullptr;
        }
        columns.push_back({.tensors = {column, column}, .isReferenceText = true});
    }
    std::vector<const AlignedPair*> ids;
    std::transform(columns.begin(), columns.end() - 1, std::back_inserter(ids),
                   [](const AlignedPair& one) { return &one; });
    const std::shared_ptr<const TableItems> byRow = itemsOfSoftmaxColumn(columns.back(), ids);
    if (!byRow) {
        return nullptr;
    }
    TableItems items{.names = byRow->names};
    items.rows.resize(byRow->rows.size());
    for (std::size_t row = 0; row < byRow->itemOfRow.size(); ++row) {
        items.rows[byRow->itemOfRow[row]].push_back(row * width + width - 1);
        items.itemOfRow.insert(items.itemOfRow.end(), width, byRow->itemOfRow[row]);
        items.namesWithinItems.insert(items.namesWithinItems.end(), width, byRow->namesWithinItems[row]);
    }
    return std::make_shared<const TableItems>(std::move(items));
}

}  // namespace

std::string TableItems::nameOfRow(std::size_t row) const {
    return join({names[itemOfRow[row]], namesWithinItems[row]}, betweenNameParts);
}

std::shared_ptr<const TableItems> itemsOfTable(const AlignedPair& pair, IdOutputs ids) {
    const TableKeys keys(pair, ids);
    return itemsBy(likeliestGrouping(keys));
}

std::shared_ptr<const TableItems> itemsOfSoftmax(const AlignedPair& pair, IdOutputs ids) {
    return mayBeUntitledTable(pair) ? itemsOfUntitledTable(pair) : itemsOfSoftmaxColumn(pair, ids);
}

}  // namespace npuwb
