#include "core/accuracy/pairing/file_outputs.h"

#include <cmath>
#include <numeric>

#include "core/base/strings.h"
#include "core/tensor/array_choice.h"
#include "core/tensor/key_words.h"
#include "core/tensor/views.h"

namespace npuwb {
namespace {

using EntryKind = ArrayEntry::Kind;

std::span<const ArrayEntry> columnsAfter(const ArrayEntry& matrix, const TensorFile& file) {
    const ArrayEntry* end = file.entries.data() + file.entries.size();
    return {&matrix + 1,
            std::find_if(&matrix + 1, end, [](const ArrayEntry& entry) { return entry.kind != EntryKind::Column; })};
}

AxisNames axisNamesOf(const TensorFile& file, const KeyWishes& wishes, const AxisNames* lead, const Job& job) {
    std::vector<const ArrayEntry*> entries;
    std::set<const ArrayEntry*> lists;
    for (const ArrayEntry& entry : file.entries) {
        // A matrix with named columns is already listed through its columns.
        if (wishes.isExcluded(entry.key) || (entry.kind == EntryKind::Matrix && !columnsAfter(entry, file).empty())) {
            continue;
        }
        entries.push_back(&entry);
        if (AxisNames::mayBeNames(entry, lead) && !wishes.isSingledOut(entry.key)) {
            lists.insert(&entry);
        }
    }
    return {entries, lists, lead, job};
}

bool hasProbabilitiesInColumns(const Array& table) {
    const auto sumsToOne = [](const std::vector<double>& values) {
        return std::abs(std::reduce(values.begin(), values.end()) - 1) < 1e-3;
    };
    const Shape& shape = table.tensor.shape();
    return table.rowNames && !sumsToOne(table.tensor.values(0, shape.back())) &&
           sumsToOne(columnOf(table.tensor, 0).values(0, shape.front())) &&
           sumsToOne(columnOf(table.tensor, shape.back() - 1).values(0, shape.front()));
}

/// Whether the fractions of the first row are the probabilities of classes.
bool startsWithDistribution(const std::vector<const ArrayEntry*>& columns, const Job& job) {
    double sum = 0;
    for (const ArrayEntry* column : columns) {
        sum += column->isWhole ? 0 : column->open({}, job).tensor.at(0);
    }
    return columns.size() > 1 && std::abs(sum - 1) < 0.01;
}

Array transposedTable(Array table) {
    table.tensor = withAxisLast(table.tensor, 0);
    std::swap(table.rowNames, table.columnNames);
    table.otherReadings.clear();
    return table;
}

}  // namespace

FileOutputs::FileOutputs(const TensorFile& file, const TensorFile& other, const KeyWishes& wishes,
                         const FileOutputs* lead, const Job& job)
    : file_(file), names_(axisNamesOf(file, wishes, lead != nullptr ? &lead->names_ : nullptr, job)) {
    hasArrays_ = std::ranges::any_of(
        file.entries, [](const ArrayEntry& entry) { return !entry.shape.empty() || entry.kind == EntryKind::Array; });
    std::map<std::string, const ArrayEntry*> others;
    for (const ArrayEntry& entry : other.entries) {
        others.emplace(entry.key, &entry);
    }
    for (const ArrayEntry& entry : file.entries) {
        if (entry.kind == EntryKind::Matrix) {
            addMatrix(entry, others, wishes, lead, job);
        } else if (entry.kind != EntryKind::Column && isOutput(entry, wishes)) {
            outputs_.push_back({entry.key, &entry});
        }
    }
    // The only output of a table needs no name.
    if (outputs_.size() == 1 && outputs_.front().entry->kind == EntryKind::Matrix && outputs_.front().columns.empty()) {
        outputs_.front().name = outputs_.front().entry->key;
    }
    if (const FileOutput* first = main()) {
        const auto place = outputs_.begin() + (first - outputs_.data());
        std::rotate(outputs_.begin(), place, place + 1);
    }
}

bool FileOutputs::isOutput(const ArrayEntry& entry, const KeyWishes& wishes) {
    if (!entry.key.empty() && wishes.isExcluded(entry.key)) {
        omitted_.emplace_back(entry.key, Omission::Excluded);
        return false;
    }
    if (names_.isMisfit(entry)) {
        omitted_.emplace_back(entry.key, Omission::Unreadable);
    }
    if (names_.roleOf(entry) != AxisNames::Role::Output) {
        return false;
    }
    const bool describesTheRun =
        entry.kind == EntryKind::Scalar
            ? isRunFigureKey(entry.key) || (hasArrays_ && entry.depth == 1 && !isAnswerKey(entry.key))
            : (entry.kind == EntryKind::Empty || entry.kind == EntryKind::Text) && entry.shape.empty() &&
                  isRunFactKey(entry.key);
    if (describesTheRun && !wishes.isSingledOut(entry.key)) {
        omitted_.emplace_back(entry.key, Omission::NoResult);
        return false;
    }
    return true;
}

void FileOutputs::addMatrix(const ArrayEntry& matrix, const std::map<std::string, const ArrayEntry*>& others,
                            const KeyWishes& wishes, const FileOutputs* lead, const Job& job) {
    const std::span<const ArrayEntry> columns = columnsAfter(matrix, file_);
    if (columns.empty()) {
        if (isOutput(matrix, wishes)) {
            outputs_.push_back({matrix.key.empty() ? "numbers" : matrix.key, &matrix});
        }
        return;
    }
    const auto partnerOf = [&](const ArrayEntry& column) {
        const auto found = others.find(column.key);
        return found == others.end() ? nullptr : found->second;
    };
    const auto isWholeOnBoth = [&](const ArrayEntry* column) {
        return column->isWhole && partnerOf(*column) != nullptr && partnerOf(*column)->isWhole;
    };
    std::vector<const ArrayEntry*> results;
    for (const ArrayEntry& column : columns) {
        if (isOutput(column, wishes)) {
            results.push_back(&column);
        }
    }
    // Class ids beside scores are judged in another way.
    const bool areAllWhole = std::ranges::all_of(results, isWholeOnBoth);
    // Without one of its columns, a table of classes would lose its decisions.
    if (lead != nullptr ? lead->classTables_.contains(matrix.key)
                        : std::ranges::any_of(results, wishes.isSingledOut, &ArrayEntry::key) &&
                              startsWithDistribution(results, job)) {
        classTables_.insert(matrix.key);
    }
    FileOutput together{.entry = &matrix};
    const std::size_t place = outputs_.size();
    for (const ArrayEntry* column : results) {
        const ArrayEntry* partner = partnerOf(*column);
        const bool standsAlone = partner == nullptr
                                     ? file_.format == "json" && isAmong(column->key, KeyRule().defaults)
                                     : partner->kind != EntryKind::Column || isRunFigureKey(column->key) ||
                                           (isWholeOnBoth(column) && !areAllWhole);
        if (standsAlone || wishes.isSingledOut(column->key)) {
            outputs_.push_back({column->key, column});
        }
        if (!standsAlone && (!wishes.isSingledOut(column->key) || classTables_.contains(matrix.key))) {
            together.columns.push_back(static_cast<std::size_t>(column - columns.data()));
        }
    }
    if (!together.columns.empty()) {
        const std::string& last = columns[together.columns.back()].key;
        together.name =
            columns[together.columns.front()].key +
            (together.columns.size() > 1 ? ".." + last.substr(matrix.key.empty() ? 0 : matrix.key.size() + 1) : "");
        together.columns.resize(together.columns.size() == columns.size() ? 0 : together.columns.size());
        outputs_.insert(outputs_.begin() + static_cast<std::ptrdiff_t>(place), together);
    }
}

const FileOutput* FileOutputs::main() const {
    const auto onlyOne = [&](const auto& test) -> const FileOutput* {
        return std::ranges::count_if(outputs_, test) == 1 ? &*std::ranges::find_if(outputs_, test) : nullptr;
    };
    std::vector<std::string> keys = KeyRule().defaults;
    keys.emplace_back();
    for (const std::string& key : keys) {
        for (const FileOutput* found :
             {onlyOne([&](const FileOutput& one) { return one.entry->key == key; }),
              onlyOne([&](const FileOutput& one) { return one.entry->key.starts_with(key + "."); })}) {
            if (found != nullptr) {
                return found;
            }
        }
    }
    return outputs_.size() == 1 ? &outputs_.front() : onlyOne([](const FileOutput& one) {
        return one.entry->kind != EntryKind::Text && one.entry->kind != EntryKind::Empty && !isTruthKey(one.entry->key);
    });
}

Array FileOutputs::open(const FileOutput& output, const ArrayHints& hints, const Job& job) const {
    const ArrayEntry& entry = *output.entry;
    Array array = entry.open(hints, job);
    if (!output.columns.empty()) {
        std::vector<std::string> names;
        for (const std::size_t column : output.columns) {
            names.push_back((*array.columnNames)[column]);
        }
        const Tensor table = array.tensor.reshaped(entry.shape);
        array.tensor = names.size() == 1 ? columnOf(table, output.columns.front()) : withColumns(table, output.columns);
        array.columnNames = shareTexts(std::move(names));
        array.otherReadings.clear();
    }
    // With --shape, the rows may differ from the ones that were named.
    if (!array.tensor.shape().empty() && !entry.shape.empty() && array.tensor.shape().front() == entry.shape.front()) {
        array.rowNames = names_.rowsOf(entry);
        array.columnNames = array.columnNames ? array.columnNames : names_.columnsOf(entry);
    } else {
        array.columnNames = nullptr;
    }
    if (entry.mayBeTransposed && entry.kind == EntryKind::Matrix && array.tensor.shape().size() == 2) {
        array = hasProbabilitiesInColumns(array) ? transposedTable(array) : array;
        array.otherReadings.emplace_back([array](const Job&) { return transposedTable(array); });
    }
    return array;
}

}  // namespace npuwb
