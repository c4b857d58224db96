#include <re2/re2.h>

#include "core/base/number_parse.h"
#include "core/base/strings.h"
#include "core/base/suggestions.h"
#include "core/fusion/flags.h"

namespace npuwb {
namespace {

constexpr std::string_view fusionSwitchKey = "enable_autofuse";
constexpr std::string_view enabledPassesKey = "autofuse_enable_pass";
constexpr std::string_view disabledPassesKey = "autofuse_disable_pass";

std::string flagItem(std::string_view key, std::string_view value) {
    return std::string("--").append(key).append("=").append(value);
}

/// The names of a list, each once.
std::vector<std::string> flagListOf(std::string_view value) {
    std::vector<std::string> names;
    for (const std::string_view name : split(value, ',')) {
        if (!name.empty() && !isAmong(name, names)) {
            names.emplace_back(name);
        }
    }
    return names;
}

template <typename Entry>
const Entry* nearestFlagEntry(std::string_view typed, const std::vector<Entry>& entries, std::string Entry::*name) {
    std::vector<std::string> names;
    names.reserve(entries.size());
    for (const Entry& entry : entries) {
        if (entry.*name == typed) {
            return &entry;
        }
        names.push_back(entry.*name);
    }
    const std::vector<std::string> nearest = nearestNames(typed, names, 1);
    return typed.empty() || nearest.empty() ? nullptr : &*std::ranges::find(entries, nearest.front(), name);
}

/// Reads the text as it was meant, and notes each place where CANN would read it otherwise.
class FlagReader {
public:
    FlagCheck read(std::string_view text) {
        const std::string fixed = fixPunctuation(unwrap(text));
        for (const std::string_view item : split(fixed, ';')) {
            if (!trimmed(item).empty()) {
                readItem(item);
            }
        }
        fillFlags();
        advise();
        return check_;
    }

private:
    void note(const char* rule, Level level, Message message, std::string_view item = {}, std::string correction = {}) {
        check_.findings.push_back({rule, level, std::move(message), std::string(item), std::move(correction)});
    }

    /// People paste the whole line of their script.
    std::string unwrap(std::string_view text) {
        static const RE2 assignment(R"((?s)\s*(?:export\s+)?AUTOFUSE_FLAGS=(.*?)\s*)");
        static const RE2 quoted(R"re((?s)\s*(?:"([^"]*)"|'([^']*)');?\s*)re");
        std::string value(text);
        const bool isLine = RE2::FullMatch(std::string(text), assignment, &value);
        std::string inDouble;
        std::string inSingle;
        if (RE2::FullMatch(value, quoted, &inDouble, &inSingle)) {
            if (!isLine) {
                note("quotes", Level::Error,
                     msg("The quotes are part of the value, so CANN does not recognise the flags."), value,
                     inDouble + inSingle);
            }
            return inDouble + inSingle;
        }
        if (isLine && contains(value.substr(0, value.find_last_not_of(';')), ";")) {
            note("unquoted", Level::Error, msg("Without quotes, the shell ends the command at the first semicolon."),
                 text, "export AUTOFUSE_FLAGS=" + shellWord(value));
        }
        return value;
    }

    std::string fixPunctuation(const std::string& text) {
        static const std::vector<std::pair<std::string, std::string>> lookalikes = {
            {"；", ";"},
            {"[，、]", ","},
            {"＝", "="},
            {"[—–－]+", "--"},
            {R"([“”‘’\x{A0}\x{3000}\x{200B}\x{FEFF}])", ""}};
        std::string plain = text;
        for (const auto& [pattern, replacement] : lookalikes) {
            RE2::GlobalReplace(&plain, RE2(pattern), replacement);
        }
        if (plain != text) {
            note("punctuation", Level::Error,
                 msg("The text has full-width, typographic or invisible characters, which CANN does not read."), text,
                 plain);
        }
        static const RE2 wrongSeparator(R"(([^;\s,])[\s,]+--)");
        std::string separated = plain;
        if (RE2::GlobalReplace(&separated, wrongSeparator, R"(\1;--)") > 0) {
            note("separator", Level::Error,
                 msg("Separate the flags with semicolons. CANN ignores flags that are joined in any other way."), plain,
                 separated);
        }
        return separated;
    }

    void readItem(std::string_view item) {
        const std::size_t firstFinding = check_.findings.size();
        const std::string_view bare = trimmed(item);
        const std::size_t equals = bare.find('=');
        const std::size_t keyEnd = equals == std::string_view::npos ? bare.find_first_of(" \t:") : equals;
        const std::string_view key = trimmed(bare.substr(0, keyEnd));
        std::string value(keyEnd == std::string_view::npos ? "" : trimmed(bare.substr(keyEnd + 1)));
        const FusionFlagInfo* info = readKey(key, item);
        if (info == nullptr) {
            return;
        }
        if (std::ranges::count(item, '=') != 1) {
            note("equals", Level::Error, msg("{} needs exactly one \"=\", or CANN ignores it.", inQuotes(bare)), item);
            std::erase(value, '=');
            if (value.empty() && info->kind == FusionFlagInfo::Kind::Switch) {
                value = "true";
            }
        } else if (std::ranges::any_of(item, isBlank)) {
            note("space", Level::Error,
                 msg("CANN does not trim the space in {}, so it ignores the part next to the space.", inQuotes(bare)),
                 item);
        }
        const bool hasNoValue = value.empty() && check_.findings.size() > firstFinding;
        const std::string meant = hasNoValue ? "" : readValue(*info, value, item);
        if (meant.empty()) {
            return;
        }
        for (std::size_t i = firstFinding; i < check_.findings.size(); ++i) {
            check_.findings[i].correction = flagItem(info->key, meant);
        }
        store(*info, meant, item);
    }

    const FusionFlagInfo* readKey(std::string_view key, std::string_view item) {
        const std::string_view name = key.substr(std::min(key.find_first_not_of('-'), key.size()));
        if (isFusionDebugFlag(name)) {
            note("debug-flag", Level::Error, msg("--{} belongs in AUTOFUSE_DFX_FLAGS. CANN ignores it here.", name),
                 item);
            return nullptr;
        }
        const FusionFlagInfo* info = nearestFlagEntry(name, fusionFlagInfos(), &FusionFlagInfo::key);
        if (info == nullptr) {
            note("unknown-key", Level::Error, msg("CANN ignores the unknown flag {}. Remove it.", inQuotes(key)), item);
        } else if (key != "--" + info->key) {
            note("unknown-key", Level::Error,
                 msg("CANN ignores the unknown flag {}. Did you mean --{}?", inQuotes(key), info->key), item);
        }
        return info;
    }

    /// Empty if nothing of the value can be kept.
    std::string readValue(const FusionFlagInfo& info, std::string value, std::string_view item) {
        if (std::erase_if(value, [](char c) { return c == '"' || c == '\''; }) > 0) {
            note("quotes", Level::Error, msg("CANN takes the quotes as part of the value of --{}.", info.key), item);
        }
        if (info.kind == FusionFlagInfo::Kind::Switch) {
            return readSwitch(info, value, item);
        }
        if (info.kind == FusionFlagInfo::Kind::Number) {
            return readNumber(info, value, item);
        }
        std::ranges::replace_if(value, isBlank, ',');
        std::vector<std::string> names = flagListOf(value);
        if (names.empty()) {
            note("empty", Level::Warning, msg("--{} lists nothing, so it has no effect.", info.key), item);
        }
        for (std::string& name : names) {
            if (info.kind == FusionFlagInfo::Kind::Passes) {
                name = readPass(name, item);
            } else if (name != "all" && lowerCase(name) == "all") {
                note("value", Level::Error, msg("CANN recognises \"all\" only in lower case."), item);
                name = "all";
            }
        }
        return join(flagListOf(join(names, ",")), ",");
    }

    std::string readSwitch(const FusionFlagInfo& info, const std::string& value, std::string_view item) {
        if (value == "true" || value == "false") {
            return value;
        }
        const bool meansOff = isAnyOf(lowerCase(value), {"false", "0", "off", "no"});
        note("value", meansOff ? Level::Warning : Level::Error,
             msg("--{} takes exactly true or false; with {} it stays off.", info.key, inQuotes(value)), item);
        return meansOff ? "false" : "true";
    }

    std::string readNumber(const FusionFlagInfo& info, const std::string& value, std::string_view item) {
        if (const auto number = parseInteger(value); number && *number <= info.maximum.value_or(*number)) {
            return std::to_string(*number);
        }
        note("range", Level::Error,
             info.maximum ? msg("--{} takes a whole number from 0 to {}; for {}, CANN uses {}.", info.key,
                                *info.maximum, inQuotes(value), info.defaultValue)
                          : msg("--{} takes a whole number of 0 or more, not {}.", info.key, inQuotes(value)),
             item);
        return info.defaultValue;
    }

    std::string readPass(const std::string& name, std::string_view item) {
        const FusionPass* pass = nearestFlagEntry(name, fusionPasses(), &FusionPass::name);
        if (pass == nullptr) {
            std::vector<std::string> known;
            for (const FusionPass& other : fusionPasses()) {
                known.push_back(other.name);
            }
            note("unknown-pass", Level::Error,
                 msg("CANN ignores the unknown pass {}. The known passes are: {}.", inQuotes(name), join(known, ", ")),
                 item);
            return {};
        }
        if (pass->name != name) {
            note("unknown-pass", Level::Error,
                 msg("CANN ignores the unknown pass {}. Did you mean {}?", inQuotes(name), pass->name), item);
        }
        return pass->name;
    }

    void store(const FusionFlagInfo& info, const std::string& value, std::string_view item) {
        const auto [place, isNew] = values_.emplace(info.key, value);
        if (isNew) {
            return;
        }
        std::string& kept = place->second;
        const Level level = kept == value ? Level::Info : Level::Warning;
        const bool firstCounts = info.key == fusionSwitchKey;
        if (info.kind == FusionFlagInfo::Kind::Passes || info.kind == FusionFlagInfo::Kind::Types) {
            kept = join(flagListOf(kept + "," + value), ",");
        } else if (!firstCounts) {
            kept = value;
        }
        note("repeated", level,
             firstCounts ? msg("--{} is given more than once, and only the first counts.", info.key)
                         : msg("--{} is given more than once, and only the last counts.", info.key),
             item, flagItem(info.key, kept));
    }

    std::string take(std::string_view key) {
        const auto node = values_.extract(std::string(key));
        return node ? node.mapped() : "";
    }

    void fillFlags() {
        FusionFlags& flags = check_.flags;
        const std::string enabled = take(fusionSwitchKey);
        flags.enabled = enabled != "false";
        if (enabled.empty()) {
            note("not-enabled", Level::Error, msg("Auto-fusion is not switched on, so CANN ignores every other flag."),
                 {}, flagItem(fusionSwitchKey, "true"));
        } else if (!flags.enabled && !values_.empty()) {
            note("switched-off", Level::Warning, msg("Auto-fusion is switched off, so CANN ignores every other flag."));
        }
        flags.enabledPasses = flagListOf(take(enabledPassesKey));
        flags.disabledPasses = flagListOf(take(disabledPassesKey));
        flags.others = values_;
        for (const std::string& pass : flags.disabledPasses) {
            if (std::erase(flags.enabledPasses, pass) > 0) {
                note("both-lists", Level::Warning,
                     msg("The pass {} is both enabled and disabled, so it is off. Keep it in only one list.", pass),
                     pass);
            }
        }
    }

    void advise() {
        const FusionFlags& flags = check_.flags;
        if (!flags.enabled) {
            return;
        }
        for (const FusionFlagInfo& info : fusionFlagInfos()) {
            const auto given = flags.others.find(info.key);
            if (given == flags.others.end()) {
                continue;
            }
            if (!info.since.empty()) {
                note("release", Level::Info, msg("CANN before {} ignores --{}.", info.since, info.key));
            }
            if (!info.advice.empty() && given->second == "true") {
                note("advice", Level::Info, info.advice);
            }
            if (info.key == "max_fusion_size" && given->second == "0") {
                note("fuses-nothing", Level::Warning, msg("With --max_fusion_size=0, nothing is fused."),
                     flagItem(info.key, "0"), flagItem(info.key, info.defaultValue));
            }
        }
        std::vector<std::string> undocumented;
        for (const FusionPass& pass : fusionPasses()) {
            if (!pass.suggested && isAmong(pass.name, flags.enabledPasses)) {
                undocumented.push_back(pass.name);
                if (!pass.since.empty()) {
                    note("release", Level::Info, msg("CANN before {} ignores the pass {}.", pass.since, pass.name));
                }
            }
        }
        const std::string suggestion = flagItem(enabledPassesKey, join(suggestedFusionFlags().enabledPasses, ","));
        if (!undocumented.empty()) {
            note("suggestion", Level::Info,
                 msg("Try reduce and concat alone first: the gain from {} depends on the chip and the network.",
                     join(undocumented, ", ")));
        } else if (flags.enabledPasses.empty() && flags.disabledPasses.empty()) {
            note("suggestion", Level::Info,
                 msg("Only elementwise and broadcast operators will fuse. Try reduce and concat first."), {},
                 suggestion);
        }
    }

    FlagCheck check_;
    std::map<std::string, std::string> values_;
};

}  // namespace

FlagCheck checkFusionFlags(std::string_view text, std::string_view chip) {
    FlagCheck check = FlagReader().read(text);
    if (!trimmed(chip).empty()) {
        const FusionChip& found = check.chip.emplace(fusionChip(chip));
        if (found.support != FusionSupport::Present && check.flags.enabled) {
            const Level level = found.support == FusionSupport::Absent ? Level::Error : Level::Warning;
            check.findings.push_back({"chip", level, found.summary});
        }
    }
    std::ranges::stable_sort(check.findings, std::greater(), &FlagFinding::level);
    return check;
}

}  // namespace npuwb
