
#include "core/adapter/api_report.h"

namespace npuwb {
namespace {

Json entryTextOrNull(const std::string& text) {
    return text.empty() ? Json() : Json(text);
}

Json apiEntryJson(const AdapterApi& api) {
    constexpr std::array kinds = {"function", "class", "method", "module", "value"};
    return {{"name", api.spelling},
            {"kind", kinds.at(static_cast<std::size_t>(api.kind))},
            {"package", api.package},
            {"module", api.module},
            {"category", api.category},
            {"summary", api.summary.text()},
            {"advice", entryTextOrNull(api.advice.text())},
            {"import", api.importLine},
            {"signature", isCallable(api) ? Json(signatureOf(api)) : Json()},
            {"parameters", writtenParameters(api)},
            {"counterpart", entryTextOrNull(api.counterpart)},
            {"listed_as", entryTextOrNull(api.listedAs)},
            {"documented", api.documented},
            {"example", fullExample(api)}};
}

Json optionEntryJson(const AdapterOption& option) {
    const auto plain = [](const OptionValue& value) {
        return std::visit([](const auto& v) { return Json(v); }, value);
    };
    Json values = Json::array();
    std::ranges::transform(option.values, std::back_inserter(values), plain);
    Json spellings = Json::object();
    for (const OptionDialect dialect : referenceDialects) {
        spellings[std::string(dialectId(dialect))] = entryTextOrNull(option.spelling(dialect));
    }
    return {{"name", option.key},
            {"kind", "option"},
            {"category", option.group},
            {"summary", option.summary.text()},
            {"field", entryTextOrNull(option.field)},
            {"default", option.defaultValue ? plain(*option.defaultValue) : Json()},
            {"values", values},
            {"spellings", spellings},
            {"deprecated", option.status == OptionStatus::Deprecated},
            {"successor", entryTextOrNull(option.successor)}};
}

}  // namespace

Json toJson(const ApiMatches& matches) {
    Json entries = Json::array();
    for (const ApiEntry* entry : matches.entries) {
        entries.push_back(entry->api != nullptr ? apiEntryJson(*entry->api) : optionEntryJson(*entry->option));
    }
    return {{"entries", entries},
            {"exact", matches.exact},
            {"suggestions", matches.suggestions},
            {"retired", matches.retired != nullptr ? Json(matches.retired->advice.text()) : Json()}};
}

}  // namespace npuwb
