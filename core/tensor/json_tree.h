#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/tensor/array_builder.h"

namespace npuwb {

/// All that is found under one path of keys, whichever record it is in.
struct JsonNode {
    /// As the file spells it.
    std::string key;
    std::string path;
    std::size_t depth = 0;
    JsonNode* parent = nullptr;
    std::map<std::string, JsonNode*, std::less<>> byKey;
    /// In the order of the file.
    std::vector<JsonNode*> children;
    ArrayBuilder array;
    std::size_t objectCount = 0;
    /// The parent's `objectCount` when this key was last seen.
    std::size_t lastSeenIn = 0;
    bool holdsRecords = false;
    /// Whether its key marks its strings as text. It is decided at the first string.
    std::optional<bool> isProse;
    /// For an object whose keys are the ids of rows. Its only child then takes every value.
    std::vector<std::string> rowIds;
    /// For lists of records: the `objectCount` at the end of each.
    std::vector<std::size_t> listEnds;
};

/// The root comes first.
using JsonTree = std::deque<JsonNode>;

/// Objects whose keys are the ids of rows, by their depth and their first key.
using JsonIdMaps = std::set<std::pair<std::size_t, std::string>>;

/// The id maps that the tree does not yet treat as id maps. With `isPartial`, the last key of each object may be
/// unfinished.
JsonIdMaps findIdMaps(const JsonTree& tree, bool isPartial);

/// Records, objects by id and pandas' orients become tables; any other key is an entry.
void addJsonEntries(TensorFile& file, JsonTree& tree, const Bytes& text);

}  // namespace npuwb
