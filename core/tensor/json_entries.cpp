#include <numeric>

#include "core/base/number_format.h"
#include "core/base/strings.h"
#include "core/base/unicode.h"
#include "core/tensor/json_tree.h"
#include "core/tensor/table_entries.h"

namespace npuwb {
namespace {

/// The nearest node that makes rows of what is under it.
const JsonNode* rowsNodeOf(const JsonNode& node) {
    for (const JsonNode* step = node.parent; step != nullptr; step = step->parent) {
        if (step->holdsRecords) {
            return step;
        }
    }
    return nullptr;
}

void noteMissingRecords(JsonNode& node, std::uint64_t end) {
    for (const JsonNode* step = &node; step->parent != nullptr; step = step->parent) {
        const JsonNode& parent = *step->parent;
        const bool isInEveryRecord =
            !parent.rowIds.empty()
                ? step == &node || step->objectCount >= parent.rowIds.size()
                : step->lastSeenIn == parent.objectCount &&
                      (step == &node || step->objectCount >= parent.objectCount || !step->listEnds.empty());
        if (!isInEveryRecord) {
            node.array.noteProblem(
                end, msg("the array is ragged: not every record has the key {}. Write it in every record.",
                         inQuotes(step->path)));
        }
    }
}

std::string pathBelow(const std::string& path, const std::string& prefix) {
    return prefix.empty() ? path : path.substr(std::min(path.size(), prefix.size() + 1));
}

std::vector<std::string> columnTitlesOf(const ArrayEntry& list) {
    const Array array = list.open({}, {});
    std::vector<std::string> titles;
    for (const double value : array.tensor.values(0, array.tensor.count())) {
        titles.push_back(array.texts ? displayable((*array.texts)[titles.size()])
                                     : formatNumber(value, NumberStyle::Exact));
    }
    return titles;
}

class JsonEntries {
public:
    JsonEntries(TensorFile& file, JsonTree& tree, Bytes text)
        : file_(file), root_(tree.front()), text_(std::move(text)) {
        const auto schema = root_.byKey.find("schema");
        hasSchema_ =
            schema != root_.byKey.end() && schema->second->byKey.contains("fields") && root_.byKey.contains("data");
        isSplit_ = root_.objectCount == 1 && root_.byKey.contains("data") && root_.byKey.contains("columns") &&
                   root_.children.size() == (root_.byKey.contains("index") ? 3 : 2);
    }

    void add(JsonNode& node) {
        if ((hasSchema_ && node.path.starts_with("schema.")) || (node.path == "emulated" && file_.emulated)) {
            return;
        }
        if (node.objectCount > 0 && !node.array.hasValues()) {
            return addRecordCounts(node);
        }
        if (node.objectCount > 0) {
            node.array.noteProblem(0, msg("the array is ragged: it mixes numbers and objects at the same level. Save "
                                          "each output under its own key."));
        }
        noteMissingRecords(node, text_->size());
        const JsonNode* rows = rowsNodeOf(node);
        std::vector<ArrayEntry> entries =
            std::move(node.array).finish(text_, places_, rows != nullptr || node.holdsRecords);
        const bool isMixed = entries.size() > 1;
        TableColumns* table = rows != nullptr ? &tableOf(*rows)
                              : isMixed       ? &newTable(isSplit_ ? "" : node.path)
                                              : nullptr;
        const std::string key = table == nullptr || (rows == nullptr && isSplit_)
                                    ? node.path
                                    : pathBelow(node.path, hasSchema_ ? "data" : table->key);
        for (std::size_t i = 0; i < entries.size(); ++i) {
            entries[i].key = !isMixed ? key : (key.empty() ? "" : key + ".") + unnamedColumnKey(i);
            entries[i].depth = node.depth;
            entries[i].scope = node.parent == nullptr ? "" : node.parent->path;
            (table != nullptr ? table->others : file_.entries).push_back(std::move(entries[i]));
        }
    }

    void finish() {
        if (isSplit_) {
            joinSplitParts();
        }
        for (TableColumns& table : tables_) {
            gatherMatrix(table);
            addTable(file_, std::move(table));
        }
    }

private:
    TableColumns& newTable(const std::string& key) {
        return tables_.emplace_back(TableColumns{.key = key, .scope = "table " + std::to_string(tables_.size())});
    }

    /// Neighbouring objects with the same ids are the columns of one table.
    TableColumns& tableOf(const JsonNode& rows) {
        TableColumns*& table = tableByNode_[&rows];
        if (table != nullptr) {
            return *table;
        }
        const auto isColumn = [&](const JsonNode* node) {
            return !rows.rowIds.empty() && node->rowIds == rows.rowIds && node->children.front()->objectCount == 0;
        };
        const bool isOneOfColumns = rows.parent != nullptr && rows.parent->children.size() > 1 && isColumn(&rows) &&
                                    !tableByNode_.contains(rows.parent) &&
                                    std::ranges::all_of(rows.parent->children, isColumn);
        table = &newTable(isOneOfColumns ? rows.parent->path : hasSchema_ ? "" : rows.path);
        for (const JsonNode* column : isOneOfColumns ? rows.parent->children : std::vector<JsonNode*>()) {
            tableByNode_[column] = table;
        }
        tableByNode_.try_emplace(rows.parent, nullptr);
        if (!rows.rowIds.empty()) {
            table->others.push_back(entryOf(std::string(indexKey), textArray({rows.rowIds.size()}, rows.rowIds)));
            table->mayBeTransposed = true;
        }
        return *table;
    }

    /// Nested lists of records are joined into one, so the length of each list becomes a separate result.
    void addRecordCounts(const JsonNode& node) {
        const JsonNode* rows = rowsNodeOf(node);
        if (rows == nullptr || node.listEnds.empty()) {
            return;
        }
        std::vector<double> counts(node.listEnds.begin(), node.listEnds.end());
        std::adjacent_difference(counts.begin(), counts.end(), counts.begin());
        TableColumns& table = tableOf(*rows);
        table.others.push_back(entryOf("len(" + pathBelow(node.path, table.key) + ")",
                                       {.tensor = Tensor::fromValues({counts.size()}, counts, DType::Int64)}));
    }

    /// `{"columns": [...], "index": [...], "data": [[...]]}`.
    void joinSplitParts() {
        const auto partNamed = [&](std::string_view key) {
            return std::ranges::find(file_.entries, key, &ArrayEntry::key);
        };
        const auto data = partNamed("data");
        const auto columns = partNamed("columns");
        const bool isMixed = data == file_.entries.end();
        if (columns == file_.entries.end() || columns->shape.size() != 1 ||
            (isMixed ? tables_.size() != 1 || tables_.front().others.size() != columns->shape.front()
                     : data->shape.size() != 2 || data->shape.back() != columns->shape.front())) {
            return;
        }
        const std::vector<std::string> titles = columnTitlesOf(*columns);
        TableColumns& table = isMixed ? tables_.front() : newTable("");
        const Array all = isMixed ? Array() : data->open({}, {});
        if (!isMixed && !all.texts) {
            table.matrix = all;
            table.matrix->columnNames = shareTexts(titles);
        }
        for (std::size_t column = 0; column < titles.size() && !table.matrix; ++column) {
            std::vector<std::string> cells;
            for (std::size_t i = column; all.texts && i < all.texts->size(); i += titles.size()) {
                cells.push_back((*all.texts)[i]);
            }
            (isMixed ? table.others[column] : table.others.emplace_back(entryOf("", textArray({cells.size()}, cells))))
                .key = titles[column];
        }
        if (const auto index = partNamed("index"); index != file_.entries.end()) {
            table.others.emplace_back(*index).key = indexKey;
        }
        file_.entries.clear();
    }

    TensorFile& file_;
    const JsonNode& root_;
    Bytes text_;
    std::shared_ptr<TextPlaces> places_ = std::make_shared<TextPlaces>();
    /// pandas' orients "table" and "split".
    bool hasSchema_ = false;
    bool isSplit_ = false;
    std::deque<TableColumns> tables_;
    /// Null for a node whose children were examined, and which is not a table itself.
    std::map<const JsonNode*, TableColumns*> tableByNode_;
};

}  // namespace

void addJsonEntries(TensorFile& file, JsonTree& tree, const Bytes& text) {
    JsonEntries entries(file, tree, text);
    for (JsonNode& node : tree) {
        entries.add(node);
    }
    entries.finish();
}

}  // namespace npuwb
