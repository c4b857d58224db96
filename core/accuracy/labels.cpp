#include "core/accuracy/labels.h"

#include <unordered_map>

#include "core/accuracy/pairing/file_outputs.h"
#include "core/accuracy/pairing/name_matching.h"
#include "core/base/strings.h"
#include "core/base/unicode.h"
#include "core/io/files.h"
#include "core/tensor/array_choice.h"
#include "core/tensor/views.h"

namespace npuwb {
namespace {

Tensor numberedLabels(const AlignedPair& pair, const Array& labels, const std::string& file) {
    const Texts known = pair.words ? pair.words : pair.columnNames;
    std::unordered_map<std::string, double> numbers;
    for (std::size_t i = 0; known && i < known->size(); ++i) {
        // A column may have several names, such as its id and its title.
        for (std::size_t start = 0, end = 0; end != std::string::npos; start = end + std::string_view(" · ").size()) {
            end = pair.words ? std::string::npos : (*known)[i].find(" · ", start);
            numbers.try_emplace(displayable((*known)[i].substr(start, end - start)), static_cast<double>(i));
        }
    }
    std::vector<double> values;
    for (const std::string& label : *labels.texts) {
        const auto found = numbers.find(displayable(label));
        if (found == numbers.end() && !pair.words) {
            throw Error::in(
                file, msg("the label {} does not match any column name in the predictions. Give class ids instead.",
                          inQuotes(label)));
        }
        values.push_back(found == numbers.end() ? static_cast<double>(known->size()) : found->second);
    }
    return Tensor::fromValues(labels.tensor.shape(), std::move(values));
}

/// The ids by which labels can refer to the rows: their names, their numbers, or their files. Empty if the rows have
/// none.
std::vector<std::string> rowIdsOf(const AlignedPair& pair) {
    const Shape& shape = pair.tensors.shape();
    if (shape.empty() || (!pair.hasNumberedRows && !pair.nameAlong(0, 0))) {
        return {};
    }
    std::vector<std::string> ids;
    for (std::size_t row = 0; row < shape.front(); ++row) {
        ids.push_back(pair.labelAlong(0, row));
    }
    return ids;
}

/// The files of a folder are named after the inputs, but without their folders and extensions.
std::vector<std::size_t> matchInputs(const std::vector<std::string>& inputs, std::vector<std::string> names) {
    if (std::vector<std::size_t> rows = matchNames(inputs, names); !isAmong(missingRow, rows)) {
        return rows;
    }
    std::ranges::transform(names, names.begin(), [](const std::string& name) { return fileStem(name); });
    return matchNames(inputs, names);
}

}  // namespace

Array openLabels(const Input& input, const std::optional<std::string>& key, const Job& job) {
    if (input.hasSeveralFiles()) {
        throw Error::in(input.path, msg("this is a folder, and a file is needed here."));
    }
    const KeyRule rule{key, {"Y", "y", "labels", "label", "y_true", "Y_true", "targets"}, "--labels-key"};
    const ArrayEntry& entry = chooseArray(*input.content, rule);
    const FileOutputs outputs(*input.content, {},
                              {.isSingledOut = [&](const std::string& other) { return other == entry.key; }}, nullptr,
                              job);
    const auto output = std::ranges::find(outputs.outputs(), &entry, &FileOutput::entry);
    return output == outputs.outputs().end() ? entry.open({}, job) : outputs.open(*output, {}, job);
}

Tensor labelsFor(const AlignedPair& pair, const Array& labels, const std::string& file) {
    if (pair.words && !labels.texts) {
        throw Error::in(file, msg("the labels are numbers, but the predictions are text. Give the labels as text."));
    }
    Tensor tensor = labels.texts ? numberedLabels(pair, labels, file) : labels.tensor;
    if (pair.columnNames && labels.columnNames && tensor.shape().size() > 1) {
        const std::vector<std::size_t> columns = matchNames(*pair.columnNames, *labels.columnNames);
        tensor = isAmong(missingRow, columns) ? tensor : withColumns(tensor, columns);
    }
    if (const std::vector<std::string> ids = labels.rowNames ? rowIdsOf(pair) : std::vector<std::string>();
        !ids.empty()) {
        const std::vector<std::size_t> rows = matchInputs(ids, *labels.rowNames);
        const auto missing = std::ranges::find(rows, missingRow);
        if (missing == rows.end()) {
            return withRows(tensor, rows);
        }
        if (!onlyCount(*labels.rowNames) && !onlyCount(ids)) {
            throw Error::in(file, msg("it has no label for the row {}. Use the same row names as in the predictions.",
                                      inQuotes(ids[static_cast<std::size_t>(missing - rows.begin())])));
        }
    }
    const bool lacksRows =
        !pair.keptRows.empty() && !tensor.shape().empty() && tensor.shape().front() == pair.referenceRows;
    return lacksRows ? withRows(tensor, pair.keptRows) : tensor;
}

}  // namespace npuwb
