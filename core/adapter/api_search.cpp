#include "core/adapter/api_search.h"

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/base/suggestions.h"

namespace npuwb {
namespace {

/// The best first.
enum class ApiRank { Name, Counterpart, NameStart, NamePart, StockPart, NameWords, Purpose, Detail, None };

std::vector<ApiEntry> collectApiEntries() {
    std::vector<ApiEntry> entries;
    for (const ApiCategory& category : apiCategories()) {
        for (const AdapterApi& api : adapterApis()) {
            if (api.category == category.id) {
                entries.push_back({.api = &api, .name = api.spelling, .category = category.title});
            }
        }
    }
    for (const OptionGroup& group : optionGroups()) {
        for (const AdapterOption& option : adapterOptions()) {
            if (option.group == group.id) {
                entries.push_back({.option = &option, .name = option.key, .category = group.title});
            }
        }
    }
    return entries;
}

bool isInScope(const ApiEntry& entry, ApiScope scope) {
    const AdapterOption* option = entry.option;
    switch (scope) {
    case ApiScope::Bridge:
        return option != nullptr ? !option->field.empty() || !option->runConfig.empty()
                                 : entry.api->package != "npu_device";
    case ApiScope::Device: return option != nullptr ? !option->global.empty() : entry.api->package == "npu_device";
    case ApiScope::Options: return option != nullptr;
    default: return true;
    }
}

/// One spelling for a dotted name: in lower case, without arguments, quotes, underscores or compatibility modules.
std::string searchKey(std::string_view name) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 10> prefixes = {
        {{"tensorflow.", "tf."},
         {"tf.compat.v1.", "tf."},
         {"tf.compat.v2.", "tf."},
         {"tf.python.", "tf."},
         {"keras.", "tf.keras."},
         {"horovod.", "hvd."},
         {"hvd.tensorflow.", "hvd."},
         {"hvd.keras.", "hvd."},
         {"npudevice.compat.v1.", "npubridge."},
         {"npudevice.", "npu."}}};
    std::string key = lowerCase(trimmed(name.substr(0, name.find('('))));
    std::erase_if(key, [](char c) { return c == '_' || c == '"' || c == '\''; });
    for (const auto& [prefix, replacement] : prefixes) {
        if (key.starts_with(prefix)) {
            key.replace(0, prefix.size(), replacement);
        }
    }
    return key;
}

bool endsWithPath(std::string_view path, std::string_view tail) {
    return path.ends_with(tail) && (path.size() == tail.size() || path[path.size() - tail.size() - 1] == '.');
}

std::vector<std::string> ownNamesOf(const ApiEntry& entry) {
    if (entry.option != nullptr) {
        return {entry.name, entry.option->runConfig, entry.option->global};
    }
    return {entry.name, entry.api->listedAs};
}

std::vector<std::string> importPathsOf(const ApiEntry& entry) {
    if (entry.api == nullptr) {
        return {};
    }
    const AdapterApi& api = *entry.api;
    return {api.module + "." + api.name, (api.definedIn.empty() ? api.module : api.definedIn) + "." + api.name,
            api.star == "no" ? "" : "npu_bridge.npu_init." + api.spelling};
}

std::vector<std::string> stockNamesOf(const ApiEntry& entry) {
    if (entry.api == nullptr) {
        return {};
    }
    std::vector<std::string> names = {entry.api->counterpart};
    std::ranges::copy_if(entry.api->keywords, std::back_inserter(names),
                         [](const std::string& keyword) { return contains(keyword, "."); });
    return names;
}

std::string inBothLanguages(const Message& message) {
    return " " + message.text(Language::English) + " " + message.text();
}

std::string purposeOf(const ApiEntry& entry) {
    return inBothLanguages(entry.summary()) + inBothLanguages(entry.category) + " " +
           (entry.api != nullptr ? join(entry.api->keywords, " ") + " " + entry.api->counterpart : "");
}

std::string detailsOf(const ApiEntry& entry) {
    std::string text;
    if (entry.option != nullptr) {
        for (const OptionValue& value : entry.option->values) {
            text += " " + optionText(value);
        }
        return text;
    }
    for (const ApiParameter& parameter : entry.api->parameters) {
        text += " " + parameter.name;
    }
    return text + " " + entry.api->module + inBothLanguages(entry.api->advice);
}

/// So that "scaling" finds "scale", and "hooks" finds "hook".
std::string stemOf(std::string word) {
    for (const std::string_view ending : {"ing", "ed", "es", "s", "e"}) {
        if (word.size() >= ending.size() + 4 && word.ends_with(ending)) {
            word.resize(word.size() - ending.size());
            break;
        }
    }
    return word;
}

std::vector<std::string> searchWords(std::string_view query) {
    std::vector<std::string> words;
    const std::string lower = lowerCase(query);
    for (const std::string_view word : split(lower, ' ')) {
        if (!isAnyOf(word, {"", "a", "an", "the", "to", "of", "on", "in", "for", "how", "do", "i"})) {
            words.push_back(stemOf(std::string(word)));
        }
    }
    return words;
}

ApiRank rankOf(const ApiEntry& entry, const std::string& key, const std::vector<std::string>& words) {
    const auto anyOf = [&](const std::vector<std::string>& names, auto&& matches) {
        return !key.empty() &&
               std::ranges::any_of(names, [&](const std::string& name) { return matches(searchKey(name), key); });
    };
    const auto hasAllWords = [&](const std::string& text) {
        const std::string lower = lowerCase(text);
        return !words.empty() &&
               std::ranges::all_of(words, [&](const std::string& word) { return contains(lower, word); });
    };
    const auto startsPart = [](const std::string& name, const std::string& part) {
        return name.starts_with(part) || contains(name, "." + part);
    };
    const std::vector<std::string> own = ownNamesOf(entry);
    const std::vector<std::string> stock = stockNamesOf(entry);
    if (anyOf(own, endsWithPath) || anyOf(importPathsOf(entry), endsWithPath)) {
        return ApiRank::Name;
    }
    if (contains(key, ".") && anyOf(stock, endsWithPath)) {
        return ApiRank::Counterpart;
    }
    if (anyOf(own, startsPart)) {
        return ApiRank::NameStart;
    }
    if (anyOf(own, contains)) {
        return ApiRank::NamePart;
    }
    if (anyOf(stock, contains)) {
        return ApiRank::StockPart;
    }
    if (hasAllWords(entry.name)) {
        return ApiRank::NameWords;
    }
    const std::string purpose = entry.name + purposeOf(entry);
    return hasAllWords(purpose)                      ? ApiRank::Purpose
           : hasAllWords(purpose + detailsOf(entry)) ? ApiRank::Detail
                                                     : ApiRank::None;
}

/// Orders equally good matches: first the entry with exactly this spelling, then the entry whose main counterpart is
/// the query.
int tieBreakOf(const ApiEntry& entry, std::string_view query, const std::string& key) {
    if (endsWithPath(entry.name, query)) {
        return 0;
    }
    const bool isMain = entry.api != nullptr && searchKey(entry.api->counterpart) == key;
    return isMain ? 1 : 2;
}

std::vector<std::string> suggestApiNames(std::string_view query, ApiScope scope) {
    std::vector<std::string> names;
    for (const ApiEntry& entry : apiEntries()) {
        if (isInScope(entry, scope)) {
            std::vector<std::string> known = stockNamesOf(entry);
            known.push_back(entry.name);
            if (!contains(query, ".")) {
                known = {entry.name.substr(entry.name.rfind('.') + 1)};
            }
            names.insert(names.end(), known.begin(), known.end());
        }
    }
    std::erase(names, "");
    std::ranges::sort(names);
    names.erase(std::unique(names.begin(), names.end()), names.end());
    return nearestNames(query, names);
}

}  // namespace

ApiScope apiScopeFromId(std::string_view id) {
    constexpr std::array<std::string_view, 4> ids = {"all", "npu_bridge", "npu_device", "options"};
    if (!isAmong(id, ids)) {
        throw Error(msg("{} is not a package. Use npu_bridge, npu_device, options or all.", inQuotes(id)));
    }
    return static_cast<ApiScope>(std::ranges::find(ids, id) - ids.begin());
}

const std::vector<ApiEntry>& apiEntries() {
    static const std::vector<ApiEntry> entries = collectApiEntries();
    return entries;
}

const ApiEntry& entryOf(const AdapterApi& api) {
    return *std::ranges::find(apiEntries(), &api, &ApiEntry::api);
}

const ApiEntry& entryOf(const AdapterOption& option) {
    return *std::ranges::find(apiEntries(), &option, &ApiEntry::option);
}

ApiMatches searchApi(std::string_view query, ApiScope scope) {
    query = trimmed(query);
    const std::string key = searchKey(query);
    const std::vector<std::string> words = searchWords(query);
    std::vector<std::tuple<ApiRank, int, const ApiEntry*>> ranked;
    for (const ApiEntry& entry : apiEntries()) {
        const ApiRank rank = query.empty() ? ApiRank::Detail : rankOf(entry, key, words);
        if (rank != ApiRank::None && isInScope(entry, scope)) {
            ranked.emplace_back(rank, query.empty() ? 0 : tieBreakOf(entry, query, key), &entry);
        }
    }
    std::ranges::sort(ranked);
    ApiMatches matches{.retired = findRetiredOption(query)};
    for (const auto& [rank, tieBreak, entry] : ranked) {
        matches.entries.push_back(entry);
        matches.exact += rank <= ApiRank::Counterpart && rank == std::get<0>(ranked.front()) ? 1 : 0;
    }
    if (ranked.empty()) {
        matches.suggestions = suggestApiNames(query, scope);
    }
    return matches;
}

}  // namespace npuwb
