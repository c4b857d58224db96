#include "core/tensor/array_choice.h"

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/tensor/key_words.h"

namespace npuwb {
namespace {

using ArrayEntries = std::vector<const ArrayEntry*>;

template <typename Test>
ArrayEntries entriesWhere(const TensorFile& file, const Test& test) {
    ArrayEntries found;
    for (const ArrayEntry& entry : file.entries) {
        if (test(entry)) {
            found.push_back(&entry);
        }
    }
    return found;
}

std::vector<std::string> keysOf(const ArrayEntries& entries) {
    std::vector<std::string> keys;
    for (const ArrayEntry* entry : entries) {
        keys.push_back(entry->key);
    }
    return keys;
}

bool isArray(const ArrayEntry& entry) {
    return entry.kind == ArrayEntry::Kind::Array || entry.kind == ArrayEntry::Kind::Matrix;
}

/// An entry by its whole key, or the only array under that key.
const ArrayEntry* findByPath(const TensorFile& file, const std::string& key) {
    const ArrayEntries named = entriesWhere(file, [&](const ArrayEntry& entry) { return entry.key == key; });
    if (!named.empty()) {
        return *std::ranges::min_element(named, {}, &ArrayEntry::depth);
    }
    const ArrayEntries below =
        entriesWhere(file, [&](const ArrayEntry& entry) { return isArray(entry) && entry.key.starts_with(key + "."); });
    return below.size() == 1 ? below.front() : nullptr;
}

ArrayEntries allEntriesOf(const TensorFile& file) {
    return entriesWhere(file, [](const ArrayEntry& entry) { return !entry.key.empty(); });
}

}  // namespace

const ArrayEntry* findArray(const TensorFile& file, const std::string& key) {
    if (const ArrayEntry* entry = findByPath(file, key)) {
        return entry;
    }
    const ArrayEntries endings =
        entriesWhere(file, [&](const ArrayEntry& entry) { return entry.key.ends_with("." + key); });
    return endings.size() == 1 ? endings.front() : nullptr;
}

Error noSuchArray(const TensorFile& file, const KeyRule& rule) {
    const std::vector<std::string> keys = keysOf(allEntriesOf(file));
    return Error::in(file.name,
                     msg("there is no array named {}. The keys are: {}. Use one of them with {}.", inQuotes(*rule.key),
                         listOf(keys, 20), rule.option),
                     Choice{rule.option, keysOf(entriesWhere(file, isArray))});
}

const ArrayEntry& chooseArray(const TensorFile& file, const KeyRule& rule) {
    if (file.entries.empty()) {
        throw emptyFile(file.name);
    }
    for (const std::string& key : rule.key ? std::vector{*rule.key} : rule.defaults) {
        if (const ArrayEntry* entry = rule.key ? findArray(file, key) : findByPath(file, key)) {
            return *entry;
        }
    }
    if (const auto keyless = std::ranges::find(file.entries, "", &ArrayEntry::key); keyless != file.entries.end()) {
        return *keyless;
    }
    if (rule.key) {
        throw noSuchArray(file, rule);
    }
    ArrayEntries options = entriesWhere(file, [](const ArrayEntry& entry) {
        return isArray(entry) && !(entry.isWhole && (isCounterKey(entry.key) || isIdKey(entry.key)));
    });
    if (options.empty()) {
        options = allEntriesOf(file);
    }
    if (options.size() == 1) {
        return *options.front();
    }
    throw Error::in(
        file.name, msg("it contains several arrays: {}. Choose one with {}.", listOf(keysOf(options), 20), rule.option),
        Choice{rule.option, keysOf(options)});
}

}  // namespace npuwb
