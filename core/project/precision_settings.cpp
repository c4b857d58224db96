#include "core/project/precision_settings.h"

#include <filesystem>
#include <set>

#include "core/base/limits.h"
#include "core/base/strings.h"
#include "core/io/json_file.h"
#include "core/io/text_decoding.h"
#include "core/porting/keep_install.h"
#include "core/porting/kept_operators.h"
#include "core/porting/lint/option_sets.h"
#include "core/porting/lone_script.h"
#include "core/porting/project_tree.h"
#include "core/porting/source_reading.h"
#include "core/runs/input_record.h"

namespace npuwb {
namespace {

constexpr const char* keptScopesKey = "keep_dtype_scope";
constexpr std::string_view hf32Variable = "ENABLE_HF32_EXECUTION";
constexpr std::string_view hf32Switch = "enable_tensor_float_32_execution";
constexpr std::array<std::string_view, 2> modeKeys = {"precision_mode", "precision_mode_v2"};
constexpr std::array<std::string_view, 4> settingsFileKeys = {mixlistKey, "customize_dtypes", "op_precision_mode",
                                                              "fusion_switch_file"};
constexpr std::array<std::string_view, 2> kernelChoiceKeys = {"op_select_implmode", "optypelist_for_implmode"};

/// Gives the same text for two lists that differ only in order and layout.
std::string mixlistEntries(const std::string& path) {
    const Bytes text = decodeText(openFile(path), {});
    std::set<std::string> entries;
    const Json flat = text ? parseJson(*text).flatten() : Json::object();
    for (const auto& [place, type] : flat.items()) {
        if (type.is_string()) {
            entries.insert(parentFolder(place) + "/" + type.get<std::string>());
        }
    }
    return join({entries.begin(), entries.end()}, "\n");
}

}  // namespace

PrecisionSettings::Setting fileSetting(std::string_view key, const std::string& path, const Words& folders) {
    for (const std::string& folder : folders) {
        const std::string place = std::filesystem::path(folder) / path;
        const std::optional<InputRecord> record =
            isFolder(place) ? std::nullopt : recordInput(place, PathRole::Data, {});
        if (!record) {
            continue;
        }
        try {
            return {fileName(path), key == mixlistKey ? mixlistEntries(place) : record->digest};
        } catch (const Error&) {
            return {fileName(path), record->digest};
        }
    }
    return {path, "unread:" + path};
}

PrecisionSettings::Setting keptSetting(const Words& names) {
    constexpr std::size_t mostShown = 12;
    const std::set<std::string> sorted(names.begin(), names.end());
    const Words each(sorted.begin(), sorted.end());
    return {listOf(each, mostShown).text(), join(each, "\n")};
}

namespace {

/// Gathers the settings of all files of a program.
class SettingsReader {
public:
    /// `newTexts`, by path, are read instead of the folder's files.
    explicit SettingsReader(std::string folder, std::map<std::string, std::string> newTexts = {})
        : folder_(std::move(folder)), newTexts_(std::move(newTexts)) {}

    /// For a notebook, `text` is its JSON.
    void read(const std::string& path, const std::string& text) {
        if (languageOfSource(path, text) != SourceLanguage::Python || !mayHoldSettings(text)) {
            return;
        }
        SourceText source;
        try {
            source = isNotebookPath(path) ? SourceText::decodeNotebook(text) : SourceText(text);
        } catch (const Error&) {
            // A damaged notebook cannot run, so it sets nothing.
            return;
        }
        const LoneScript script(std::move(source));
        for (const lint::OptionSet& set : lint::findOptionSets(script.context())) {
            for (const lint::OptionUse& use : set.uses) {
                if (use.option != nullptr && use.literal.type != lint::Literal::Type::None) {
                    const std::optional<OptionValue>& value = use.literal.value;
                    add(use.option->key, value ? optionText(*value) : std::string(use.value.text()), value.has_value(),
                        parentFolder(folder_ + "/" + path));
                }
            }
        }
        readCalls(script.context().script);
        for (const Call& call : keepInstallCalls(script.context())) {
            const std::string given(call.list().text());
            merge(keptOperatorsKey,
                  call.arguments().empty() ? keptListFor(path) : PrecisionSettings::Setting{given, given});
        }
    }

    void read(const OptionSettings& options) {
        for (const auto& [key, value] : effectiveValues(options)) {
            add(key, optionText(value), true, folder_);
        }
        if (const std::optional<bool> hf32 = options.mode ? precisionMode(*options.mode).hf32 : std::nullopt) {
            hf32_.insert(*hf32);
        }
    }

    std::vector<PrecisionSettings> settings() const {
        std::vector<PrecisionSettings> all;
        for (const std::string& mode : modes_) {
            if (mode != "origin" || (hf32_.empty() && !isHf32Computed_)) {
                all.push_back({.mode = mode, .others = others_});
                continue;
            }
            for (const bool isOn : hf32_) {
                all.push_back({.mode = isOn ? "allow_hf32" : "allow_fp32", .others = others_});
            }
        }
        const bool isComputed = isModeComputed_ || (isHf32Computed_ && modes_.contains("origin"));
        if (all.empty() || isComputed) {
            all.push_back({.isModeComputed = isComputed, .others = others_});
        }
        return all;
    }

private:
    static bool mayHoldSettings(std::string_view text) {
        const auto isNamed = [&](std::string_view word) { return contains(text, word); };
        return isNamed(modeKeys.front()) || isNamed(keptOperatorsKey) || isNamed(hf32Variable) || isNamed(hf32Switch) ||
               std::ranges::any_of(settingsFileKeys, isNamed) || std::ranges::any_of(kernelChoiceKeys, isNamed);
    }

    void add(const std::string& key, const std::string& value, bool isLiteral, const std::string& beside) {
        if (isAmong(key, modeKeys)) {
            const PrecisionMode* mode = findPrecisionMode(value);
            isModeComputed_ |= !isLiteral;
            if (isLiteral) {
                modes_.insert(mode != nullptr ? mode->name : value);
            }
        } else if (!value.empty() && (isAmong(key, settingsFileKeys) || isAmong(key, kernelChoiceKeys))) {
            const PrecisionSettings::Setting setting = isLiteral && isAmong(key, settingsFileKeys)
                                                           ? fileSetting(key, value, {folder_, beside})
                                                           : PrecisionSettings::Setting{value, value};
            merge(key, setting);
        }
    }

    void merge(const std::string& key, const PrecisionSettings::Setting& setting) {
        PrecisionSettings::Setting& known = others_.try_emplace(key, setting).first->second;
        if (!isAmong(setting.content, split(known.content, '|')) && known.content != setting.content) {
            known = {known.shown + " | " + setting.shown, known.content + "|" + setting.content};
        }
    }

    std::string textOf(const std::string& path) const {
        const std::string place = folder_ + "/" + path;
        return newTexts_.contains(path)                ? newTexts_.at(path)
               : pathExists(place) && !isFolder(place) ? readFile(place)
                                                       : "";
    }

    /// The kept list of the nearest module, in the script's folder or above it.
    PrecisionSettings::Setting keptListFor(const std::string& script) const {
        for (std::filesystem::path place = script; !place.empty();) {
            place = place.parent_path();
            if (textOf(place / keepModuleName).empty()) {
                continue;
            }
            if (const std::optional<Words> names = namesInKeepList(textOf(place / keepListName))) {
                return keptSetting(*names);
            }
            break;
        }
        return {msg("unknown, since {} is missing or is not a JSON list of names", keepListName).text(), "unread"};
    }

    void addHf32(const Script& script, Node value) {
        if (const std::optional<OptionValue> literal = lint::literalOf(script, value).value) {
            hf32_.insert(isAnyOf(lowerCase(optionText(*literal)), {"1", "true"}));
        } else {
            isHf32Computed_ = true;
        }
    }

    void readCalls(const Script& script) {
        for (const Node node : script.module().all("call")) {
            const Call call(node);
            const std::string_view callee = call.callee().text();
            const std::vector<Argument>& arguments = call.arguments();
            if (callee.ends_with(keptScopesKey)) {
                others_[keptScopesKey] = {"", keptScopesKey};
            } else if (callee.ends_with(hf32Switch) && !arguments.empty()) {
                addHf32(script, arguments.front().value);
            } else if ((callee.ends_with("setdefault") || callee.ends_with("putenv")) && arguments.size() == 2 &&
                       stringValue(arguments.front().value) == hf32Variable) {
                addHf32(script, arguments.back().value);
            }
        }
        for (const Node assignment : script.module().all("assignment")) {
            if (stringValue(assignment.field("left").field("subscript")) == hf32Variable) {
                addHf32(script, assignment.field("right"));
            }
        }
    }

    std::string folder_;
    std::map<std::string, std::string> newTexts_;
    std::set<std::string> modes_;
    bool isModeComputed_ = false;
    std::set<bool> hf32_;
    bool isHf32Computed_ = false;
    PrecisionSettings::Others others_;
};

}  // namespace

PrecisionSettings::Others PrecisionSettings::othersInEffect() const {
    Others inEffect = others.value_or(Others());
    std::erase_if(inEffect, [&](const auto& entry) {
        const bool keepsFloat32 = entry.first == keptOperatorsKey || entry.first == keptScopesKey;
        return entry.second.content.empty() ||
               (entry.first == mixlistKey && !mode.empty() && !mode.starts_with("mixed_")) ||
               (keepsFloat32 && isAnyOf(mode, {"origin", "allow_fp32", "allow_hf32"}));
    });
    return inEffect;
}

std::set<std::string> PrecisionSettings::keptNames() const {
    std::set<std::string> names;
    if (const Others inEffect = othersInEffect(); inEffect.contains(keptOperatorsKey)) {
        for (const std::string_view name : split(inEffect.at(keptOperatorsKey).content, '\n')) {
            names.emplace(name);
        }
    }
    return names;
}

Message PrecisionSettings::text() const {
    std::vector<Message> parts = {isModeComputed  ? msg("a mode that is chosen at run time")
                                  : !mode.empty() ? Message::verbatim(mode)
                                  : others        ? msg("the chip's default mode")
                                                  : msg("a mode that is not stated")};
    for (const auto& [key, setting] : othersInEffect()) {
        parts.push_back(Message::verbatim(setting.shown.empty() ? key : key + "=" + setting.shown));
    }
    return joinMessages(parts, " + ");
}

std::vector<std::string> differingOptions(const PrecisionSettings& first, const PrecisionSettings& second) {
    if (!first.others || !second.others) {
        return {};
    }
    std::map<std::string, std::pair<std::string, std::string>> contents;
    for (const auto& [key, setting] : first.othersInEffect()) {
        contents[key].first = setting.content;
    }
    for (const auto& [key, setting] : second.othersInEffect()) {
        contents[key].second = setting.content;
    }
    std::vector<std::string> keys;
    for (const auto& [key, both] : contents) {
        if (both.first != both.second) {
            keys.push_back(key);
        }
    }
    return keys;
}

std::vector<PrecisionSettings> settingsOfTree(const std::string& folder, const Job& job) {
    constexpr std::uint64_t largestScript = 8 * mebibyte;
    SettingsReader reader(folder);
    for (const TreeEntry& entry : walkProject(folder, job).entries) {
        job.throwIfCancelled();
        if (entry.kind != TreeEntry::Kind::File || languageOfFile(folder, entry) != SourceLanguage::Python ||
            entry.size > (isNotebookPath(entry.path) ? largestNotebook : largestScript)) {
            continue;
        }
        std::string text = readFile(folder + "/" + entry.path);
        try {
            text = SourceText::decode(text, job.encoding).text();
        } catch (const Error&) {
            // Settings are in ASCII, so they are found in any encoding that Python reads.
            std::ranges::replace_if(
                text, [](char c) { return static_cast<unsigned char>(c) >= 0x80; }, '_');
        }
        reader.read(entry.path, text);
    }
    return reader.settings();
}

std::vector<PrecisionSettings> settingsOfPort(const PortResult& port, const Decisions& decisions, const Job& job) {
    std::map<std::string, std::string> keepFiles;
    for (const PortedFile& file : port.files) {
        if (isAnyOf(file.path, {keepModuleName, keepListName})) {
            keepFiles[file.path] = reviewedText(port, file, decisions).text;
        }
    }
    SettingsReader reader(port.request.input, keepFiles);
    for (const PortedFile& file : port.files) {
        job.throwIfCancelled();
        const std::string text = reviewedText(port, file, decisions).text;
        reader.read(file.path, file.source.notebook() == nullptr ? text : file.source.encode(text));
    }
    // C++ is taken to have the settings that the port was asked to write.
    if (std::ranges::count(port.files, SourceLanguage::Python, &PortedFile::language) == 0) {
        reader.read({port.request.mode, port.request.options});
    }
    return reader.settings();
}

PrecisionSettings settingsOfOptions(const OptionSettings& options, const std::string& folder) {
    SettingsReader reader(folder);
    reader.read(options);
    return reader.settings().front();
}

Json toJson(const PrecisionSettings& settings) {
    Json options = settings.others ? Json::object() : Json();
    for (const auto& [key, setting] : settings.othersInEffect()) {
        options[key] = setting.shown;
    }
    return {{"source", settings.source.text()},
            {"mode", settings.mode.empty() ? Json() : Json(settings.mode)},
            {"options", options},
            {"kept", settings.others ? Json(settings.keptNames()) : Json()},
            {"text", settings.text().text()}};
}

}  // namespace npuwb
