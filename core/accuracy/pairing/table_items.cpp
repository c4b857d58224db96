#include "core/accuracy/pairing/table_items.h"

#include <cmath>
#include <ranges>
#include <unordered_map>

#include "core/base/strings.h"

namespace npuwb {
namespace {

constexpr std::string_view betweenNameParts = " · ";

std::vector<std::string> partsOfName(std::string_view name) {
    std::vector<std::string> parts;
    for (const auto part : std::views::split(name, betweenNameParts)) {
        parts.emplace_back(part.begin(), part.end());
    }
    parts.resize(std::max<std::size_t>(parts.size(), 1));
    return parts;
}

bool isNamedColumn(const AlignedPair& pair) {
    return pair.rowNames && pair.rowNames->size() == pair.tensors.count();
}

std::shared_ptr<const TableItems> groupRows(std::size_t count, const std::function<std::string(std::size_t)>& itemOf) {
    TableItems items;
    std::unordered_map<std::string, std::size_t> places;
    for (std::size_t row = 0; row < count; ++row) {
        const auto [entry, isNew] = places.try_emplace(itemOf(row), items.rows.size());
        if (isNew) {
            items.names.push_back(entry->first);
            items.rows.emplace_back();
        }
        items.rows[entry->second].push_back(row);
        items.itemOfRow.push_back(entry->second);
    }
    return items.rows.size() < count ? std::make_shared<const TableItems>(std::move(items)) : nullptr;
}

bool holdsSoftmax(const TableItems* items, const std::vector<double>& scores) {
    const auto sumsToOne = [&](bool areLogarithms) {
        return std::ranges::all_of(items->rows, [&](const std::vector<std::size_t>& rows) {
            double sum = 0;
            for (const std::size_t row : rows) {
                sum += areLogarithms ? std::exp(scores[row]) : scores[row] < 0 ? HUGE_VAL : scores[row];
            }
            return rows.size() > 1 && !(std::abs(sum - 1) >= 0.01);
        });
    };
    return items != nullptr && (sumsToOne(false) || sumsToOne(true));
}

}  // namespace

std::string TableItems::nameWithinItem(const AlignedPair& pair, std::size_t row) const {
    std::vector<std::string> parts = isNamedColumn(pair) ? partsOfName((*pair.rowNames)[row]) : decltype(parts)();
    for (const std::string& shared : partsOfName(names[itemOfRow[row]])) {
        if (const auto found = std::ranges::find(parts, shared); found != parts.end()) {
            parts.erase(found);
        }
    }
    const std::vector<std::size_t>& own = rows[itemOfRow[row]];
    return parts.empty() ? "[" + std::to_string(std::ranges::lower_bound(own, row) - own.begin()) + "]"
                         : join(parts, betweenNameParts);
}

std::string TableItems::nameOfRow(const AlignedPair& pair, std::size_t row) const {
    return join({names[itemOfRow[row]], nameWithinItem(pair, row)}, betweenNameParts);
}

std::shared_ptr<const TableItems> itemsByName(const AlignedPair& pair) {
    if (!isNamedColumn(pair)) {
        return nullptr;
    }
    return groupRows(pair.tensors.count(), [&](std::size_t row) {
        const std::string& name = (*pair.rowNames)[row];
        return name.substr(0, name.find(betweenNameParts));
    });
}

std::shared_ptr<const TableItems> itemsOfSoftmax(const AlignedPair& pair, std::span<const AlignedPair* const> ids) {
    const std::size_t count = pair.tensors.count();
    std::vector<std::function<std::string(std::size_t)>> groupings;
    if (isNamedColumn(pair)) {
        // Any part of the name may be the class, or none. A table has few text columns.
        const std::size_t partCount = std::min<std::size_t>(partsOfName(pair.rowNames->front()).size(), 6);
        for (std::size_t classPart = partCount; classPart-- > 0;) {
            groupings.emplace_back([&pair, classPart](std::size_t row) {
                std::vector<std::string> parts = partsOfName((*pair.rowNames)[row]);
                if (parts.size() > std::max<std::size_t>(classPart, 1)) {
                    parts.erase(parts.begin() + static_cast<std::ptrdiff_t>(classPart));
                }
                return join(parts, betweenNameParts);
            });
        }
    }
    // A binary array is no table, and may not fit in memory.
    const bool isTableColumn = pair.isReferenceText && pair.tensors.shape() == Shape{count};
    for (const AlignedPair* other : ids) {
        if (isTableColumn && other->tensors.shape() == Shape{count} && groupings.size() < 12) {
            groupings.emplace_back([other](std::size_t row) {
                const double id = other->tensors.reference.at(row);
                return other->words ? (*other->words)[static_cast<std::size_t>(id)] : other->valueText(id);
            });
        }
    }
    const std::vector<double> scores = pair.tensors.reference.values(0, groupings.empty() ? 0 : count);
    const bool mayBeSoftmax = std::ranges::none_of(scores, [](double score) { return score > 1; });
    for (const auto& itemOf : std::span(groupings).first(mayBeSoftmax ? groupings.size() : 0)) {
        if (auto items = groupRows(count, itemOf); holdsSoftmax(items.get(), scores)) {
            return items;
        }
    }
    return nullptr;
}

}  // namespace npuwb
