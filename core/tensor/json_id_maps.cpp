#include "core/tensor/json_tree.h"
#include "core/tensor/key_words.h"

namespace npuwb {
namespace {

using JsonNodes = std::span<JsonNode* const>;

/// An object with this many values of the same form is read as rows, whatever its keys look like.
constexpr std::size_t manyKeys = 64;

bool isPlainObject(const JsonNode* node) {
    return node->objectCount == 1 && !node->holdsRecords && node->rowIds.empty() && !node->children.empty();
}

bool haveSameKeys(const JsonNode* one, const JsonNode* other) {
    return std::ranges::equal(one->byKey, other->byKey,
                              [](const auto& left, const auto& right) { return left.first == right.first; });
}

bool haveSameForm(const JsonNode* one, const JsonNode* other) {
    if (one->objectCount == 0 && other->objectCount == 0) {
        return one->array.isLike(other->array);
    }
    return isPlainObject(one) && isPlainObject(other) && haveSameKeys(one, other) &&
           std::ranges::equal(one->byKey, other->byKey, [](const auto& left, const auto& right) {
               return haveSameForm(left.second, right.second);
           });
}

bool areAlike(JsonNodes nodes) {
    return std::ranges::all_of(nodes, [&](const JsonNode* node) { return haveSameForm(nodes.front(), node); });
}

bool haveIdKeys(JsonNodes nodes) {
    return std::ranges::all_of(nodes, looksLikeRowId, &JsonNode::key);
}

bool keysCountUp(JsonNodes nodes) {
    std::size_t next = 0;
    return std::ranges::all_of(nodes, [&](const JsonNode* node) { return node->key == std::to_string(next++); });
}

/// What `DataFrame.to_json()` writes: each key is a column, and holds an object with the same ids.
bool areColumns(JsonNodes nodes) {
    const auto isColumn = [&](const JsonNode* node) {
        return isPlainObject(node) && haveSameKeys(node, nodes.front()) &&
               std::ranges::all_of(node->children, [](const JsonNode* cell) { return cell->objectCount == 0; });
    };
    if (!std::ranges::all_of(nodes, isColumn)) {
        return false;
    }
    const std::vector<JsonNode*>& cells = nodes.front()->children;
    const bool holdsScalars = cells.front()->array.rank() == 0;
    return keysCountUp(cells) || (nodes.size() > 1 && !haveIdKeys(nodes) && (holdsScalars || haveIdKeys(cells)) &&
                                  std::ranges::all_of(nodes, areAlike, &JsonNode::children));
}

void collectIdMaps(const JsonNode* node, bool isOpen, JsonIdMaps& found) {
    if (!isPlainObject(node)) {
        return;
    }
    const JsonNodes all = node->children;
    const JsonNodes whole = all.first(all.size() - (isOpen ? 1 : 0));
    if (!whole.empty() && areColumns(whole)) {
        for (const JsonNode* column : whole) {
            found.emplace(column->depth, column->children.front()->key);
        }
    } else if (whole.size() > 1 && ((keysCountUp(whole) && whole.front()->rowIds.empty()) || areAlike(whole)) &&
               (whole.size() >= manyKeys || (haveIdKeys(whole) && whole.front()->array.rank() < 2))) {
        found.emplace(node->depth, all.front()->key);
    } else {
        for (const JsonNode* child : all) {
            collectIdMaps(child, isOpen && child == all.back(), found);
        }
    }
}

}  // namespace

JsonIdMaps findIdMaps(const JsonTree& tree, bool isPartial) {
    JsonIdMaps found;
    collectIdMaps(&tree.front(), isPartial, found);
    return found;
}

}  // namespace npuwb
