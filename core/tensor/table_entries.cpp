#include "core/tensor/table_entries.h"

#include <cmath>
#include <utility>

#include "core/base/strings.h"
#include "core/tensor/key_words.h"
#include "core/tensor/views.h"

namespace npuwb {
namespace {

/// Every large float is a whole number, so large values count as whole only in an id column.
std::vector<bool> wholeColumnsOf(const Array& matrix) {
    const std::size_t width = matrix.columnNames->size();
    std::vector<bool> isWhole(width, true);
    std::vector<double> bounds;
    for (const std::string& name : *matrix.columnNames) {
        bounds.push_back(!isFloating(matrix.tensor.dtype()) || isIdKey(name) ? HUGE_VAL : 0x1p23);
    }
    const std::size_t step = width * std::max<std::size_t>(1, 4096 / width);
    for (std::size_t first = 0; first < matrix.tensor.count() && isAmong(true, isWhole); first += step) {
        const std::vector<double> rows = matrix.tensor.values(first, std::min(step, matrix.tensor.count() - first));
        for (std::size_t i = 0; i < rows.size(); ++i) {
            if (rows[i] != std::trunc(rows[i]) || std::abs(rows[i]) >= bounds[i % width]) {
                isWhole[i % width] = false;
            }
        }
    }
    return isWhole;
}

ArrayEntry matrixEntryOf(Array matrix, const std::string& file) {
    ArrayEntry entry{.kind = ArrayEntry::Kind::Matrix, .shape = matrix.tensor.shape()};
    entry.open = [matrix = std::move(matrix), file](const ArrayHints& hints, const Job&) {
        Array array = matrix;
        if (array.shapeIsFree && hints.shape) {
            if (elementCount(*hints.shape) != array.tensor.count()) {
                throw Error::in(file, msg("it has {} values, but the shape {} needs {}. Check --shape.",
                                          array.tensor.count(), formatShape(*hints.shape), elementCount(*hints.shape)));
            }
            array.tensor = array.tensor.reshaped(*hints.shape);
            array.shapeIsFree = false;
        }
        return array;
    };
    return entry;
}

std::vector<ArrayEntry> columnEntriesOf(const Array& matrix) {
    const std::size_t width = matrix.columnNames->size();
    const Tensor table = matrix.tensor.reshaped({matrix.tensor.count() / width, width});
    const std::vector<bool> isWhole = wholeColumnsOf(matrix);
    std::vector<ArrayEntry> entries;
    for (std::size_t column = 0; column < width; ++column) {
        entries.push_back({.key = (*matrix.columnNames)[column],
                           .depth = 1,
                           .kind = ArrayEntry::Kind::Column,
                           .shape = {table.shape().front()},
                           .isWhole = isWhole[column],
                           .open = [table, column](const ArrayHints&, const Job&) {
                               return Array{.tensor = columnOf(table, column), .fromText = true};
                           }});
    }
    return entries;
}

}  // namespace

std::string unnamedColumnKey(std::size_t column) {
    return "column " + std::to_string(column + 1);
}

void gatherMatrix(TableColumns& table) {
    const auto isPlain = [](const ArrayEntry& entry) {
        return entry.kind == ArrayEntry::Kind::Array && entry.shape.size() == 1 && entry.key != indexKey;
    };
    const auto first = std::ranges::find_if(table.others, isPlain);
    const std::size_t rows = first == table.others.end() ? 0 : first->shape.front();
    const auto fits = [&](const ArrayEntry& entry) { return isPlain(entry) && entry.shape.front() == rows; };
    const auto width = static_cast<std::size_t>(std::ranges::count_if(table.others, fits));
    if (width < 2) {
        return;
    }
    Array matrix{.fromText = true};
    std::vector<double> values(rows * width);
    std::vector<std::string> names;
    bool isWhole = true;
    for (const ArrayEntry& entry : table.others) {
        if (!fits(entry)) {
            continue;
        }
        const Array column = entry.open({}, {});
        for (std::size_t index = names.size(); const double value : column.tensor.values(0, rows)) {
            values[std::exchange(index, index + width)] = value;
        }
        names.push_back(entry.key);
        isWhole &= entry.isWhole;
        matrix.notes = matrix.notes.empty() ? column.notes : matrix.notes;
    }
    matrix.tensor = Tensor::fromValues({rows, width}, std::move(values), isWhole ? DType::Int64 : DType::Float64);
    matrix.columnNames = shareTexts(std::move(names));
    table.matrix = std::move(matrix);
    std::erase_if(table.others, fits);
}

void addTable(TensorFile& file, TableColumns table) {
    std::vector<ArrayEntry> entries;
    if (table.matrix) {
        entries = table.matrix->columnNames ? columnEntriesOf(*table.matrix) : entries;
        entries.insert(entries.begin(), matrixEntryOf(std::move(*table.matrix), file.name));
    }
    std::ranges::move(table.others, std::back_inserter(entries));
    for (ArrayEntry& entry : entries) {
        entry.key = table.key.empty() || entry.key.empty() ? table.key + entry.key : table.key + "." + entry.key;
        entry.depth += table.key.empty() ? 0 : 1;
        entry.scope = table.scope;
        entry.isInTable = true;
        entry.mayBeTransposed = table.mayBeTransposed;
        file.entries.push_back(std::move(entry));
    }
}

}  // namespace npuwb
