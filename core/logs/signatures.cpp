#include "core/logs/signatures.h"

#include <re2/re2.h>
#include <re2/set.h>

#include <map>
#include <stdexcept>

#include "core/base/json.h"
#include "core/base/limits.h"
#include "core/base/strings.h"

namespace npuwb {
namespace {

/// Bytes, so that text in any encoding can be searched; and no match runs over the end of a line.
RE2::Options logPatternOptions() {
    RE2::Options options;
    options.set_encoding(RE2::Options::EncodingLatin1);
    options.set_never_nl(true);
    options.set_max_mem(static_cast<std::int64_t>(16 * mebibyte));
    return options;
}

re2::StringPiece pieceOf(std::string_view text) {
    return {text.data(), text.size()};
}

LogLevel logLevelNamed(const std::string& name) {
    static const std::map<std::string, LogLevel> levels = {{"error", LogLevel::Error},
                                                           {"consequence", LogLevel::Consequence},
                                                           {"warning", LogLevel::Warning},
                                                           {"harmless", LogLevel::Harmless}};
    return levels.at(name);
}

Message logSentence(const Json& entry, const char* key) {
    return Message::fact(entry.at(key).get<std::string>());
}

LogRole logRoleNamed(const std::string& name) {
    static const std::map<std::string, LogRole> roles = {
        {"cause", LogRole::Cause},     {"wide", LogRole::Wide},     {"exception", LogRole::Exception},
        {"wrapper", LogRole::Wrapper}, {"ending", LogRole::Ending}, {"message", LogRole::Message}};
    return roles.at(name);
}

struct LogFacts {
    LogFacts() {
        std::map<std::string, std::size_t> indices;
        for (const Json& entry : json.at("signatures")) {
            indices[entry.at("id")] = signatures.size();
            add(entry, true);
        }
        for (const Json& entry : failures.at("signatures")) {
            add(entry, false);
        }
        for (std::size_t i = 0; i < signatures.size(); ++i) {
            for (const std::string& id : entries[i]->value("only_before", std::vector<std::string>())) {
                signatures[i].onlyBefore.push_back(indices.at(id));
            }
        }
        for (const Json& entry : json.at("silent_cases")) {
            silent.push_back({logSentence(entry, "title"), logSentence(entry, "cause"), logSentence(entry, "remedy"),
                              entry.value("command", "")});
        }
        // After the marks comes the pattern of a line that is worth searching for codes.
        const int last = all.Add(R"([EW][0-9A-Z][0-9]{4}[:)\[])", nullptr);
        if (last != static_cast<int>(marks.size()) || !all.Compile()) {
            throw std::logic_error("The log doctor's facts have an invalid pattern");
        }
    }

    /// One pattern for a list of them, with the shared parts filled in. A part may use another.
    std::string anyOf(const Json& list) const {
        std::string pattern = "(?:" + join(list.get<std::vector<std::string>>(), ")|(?:") + ")";
        for (int depth = 0; depth < 2; ++depth) {
            for (const auto& part : json.at("pattern_parts").items()) {
                const std::string name = "{" + part.key() + "}";
                for (std::size_t at = pattern.find(name); at != std::string::npos; at = pattern.find(name, at)) {
                    pattern.replace(at, name.size(), part.value().get<std::string>());
                }
            }
        }
        return pattern;
    }

    void add(const Json& entry, bool isKnown) {
        for (const auto& [key, kind] : {std::pair("patterns", LogMark::Matches), std::pair("ended_by", LogMark::Ends),
                                        std::pair("opened_by", LogMark::Opens)}) {
            if (entry.contains(key)) {
                all.Add(anyOf(entry.at(key)), nullptr);
                marks.push_back({static_cast<std::uint16_t>(signatures.size()), kind});
            }
        }
        entries.push_back(&entry);
        vetoes.push_back(
            entry.contains("unless") ? std::make_unique<RE2>(anyOf(entry.at("unless")), logPatternOptions()) : nullptr);
        const std::string excused = entry.value("excuses_exception", "");
        signatures.push_back(
            {.finding = {.id = entry.at("id"),
                         .level = logLevelNamed(entry.at("level")),
                         .title = logSentence(entry, "title"),
                         .cause = logSentence(entry, "cause"),
                         .remedy = logSentence(entry, "remedy"),
                         .command = entry.value("command", ""),
                         .checks = entry.value("checks", std::vector<std::string>()),
                         .setupStep = entry.value("step", ""),
                         .isKnown = isKnown},
             .detailFollows = entry.value("detail_follows", false),
             .role = logRoleNamed(entry.value("role", "cause")),
             .isFromOutside = entry.value("from_outside", false),
             .excusesLine = entry.value("excuses_line", false),
             .excusedExceptions = excused.empty() ? nullptr : std::make_shared<RE2>(excused, logPatternOptions())});
        patterns.push_back(std::make_unique<RE2>(anyOf(entry.at("patterns")), logPatternOptions()));
    }

    const Json json = loadFacts("log_signatures.json");
    const Json failures = loadFacts("log_failures.json");
    std::vector<const Json*> entries;
    std::vector<LogSignature> signatures;
    std::vector<SilentCase> silent;
    std::vector<std::unique_ptr<RE2>> patterns;
    /// Null for a signature without a veto. Vetoes are not in `all`, because they match many lines of a healthy log.
    std::vector<std::unique_ptr<RE2>> vetoes;
    /// What each pattern of `all` means.
    std::vector<LogMark> marks;
    RE2::Set all{logPatternOptions(), RE2::UNANCHORED};
};

const LogFacts& logFacts() {
    static const LogFacts facts;
    return facts;
}

bool matchAllSignatures(std::string_view text, std::vector<int>* found) {
    RE2::Set::ErrorInfo error{};
    const bool matches = logFacts().all.Match(pieceOf(text), found, &error);
    if (!matches && error.kind != RE2::Set::kNoError) {
        throw std::bad_alloc();  // A failed search must not look like a clean log.
    }
    return matches;
}

}  // namespace

const std::vector<LogSignature>& logSignatures() {
    return logFacts().signatures;
}

const std::vector<SilentCase>& silentCases() {
    return logFacts().silent;
}

bool hasLogMatch(std::string_view text) {
    return matchAllSignatures(text, nullptr);
}

bool LineMatcher::match(std::string_view line) {
    const bool matches = matchAllSignatures(line, &found_);
    const std::vector<LogMark>& all = logFacts().marks;
    mayHaveCode_ = std::erase(found_, static_cast<int>(all.size())) > 0;
    std::ranges::sort(found_);
    marks_.clear();
    for (const int index : found_) {
        LogMark mark = all[static_cast<std::size_t>(index)];
        const std::unique_ptr<RE2>& veto = logFacts().vetoes[mark.signature];
        if (mark.kind == LogMark::Matches && veto && RE2::PartialMatch(pieceOf(line), *veto)) {
            mark.kind = LogMark::Vetoed;
        }
        marks_.push_back(mark);
    }
    return matches;
}

std::string_view findSignature(std::size_t signature, std::string_view text) {
    re2::StringPiece found;
    logFacts().patterns.at(signature)->Match(pieceOf(text), 0, text.size(), RE2::UNANCHORED, &found, 1);
    return {found.data(), found.size()};
}

LogFinding findingFor(std::size_t signature, std::string_view line) {
    LogFinding finding = logSignatures().at(signature).finding;
    for (const Json& special : logFacts().entries.at(signature)->value("cases", Json::array())) {
        const RE2 pattern(special.at("pattern").get<std::string>(), logPatternOptions());
        std::string subject;
        if (pattern.NumberOfCapturingGroups() > 0 ? RE2::PartialMatch(pieceOf(line), pattern, &subject)
                                                  : RE2::PartialMatch(pieceOf(line), pattern)) {
            finding.remedy = special.contains("remedy") ? logSentence(special, "remedy") : finding.remedy;
            finding.setupStep = special.value("step", finding.setupStep);
            finding.command = special.value("command", finding.command);
            if (const std::size_t at = finding.command.find("$1"); at != std::string::npos) {
                finding.command.replace(at, 2, shellWord(subject));
            }
            break;
        }
    }
    return finding;
}

std::size_t findErrorCode(std::string_view line, std::size_t from) {
    for (std::size_t at = from; at + errorCodeSize < line.size(); ++at) {
        if ((line[at] != 'E' && line[at] != 'W') || (at > 0 && isLogWordByte(line[at - 1]))) {
            continue;
        }
        const char component = line[at + 1];
        const char after = line[at + errorCodeSize];
        if ((after == ':' || after == ')' || after == '[') &&
            (isDigit(component) || (component >= 'A' && component <= 'Z')) && isAllDigits(line.substr(at + 2, 4))) {
            return at;
        }
    }
    return std::string_view::npos;
}

LogCode describeCode(const std::string& code) {
    LogCode described{.code = code};
    for (const Json& component : logFacts().json.at("components")) {
        // Warning codes and error codes of one component have the same second character.
        if (component.at("prefix").get<std::string>().at(1) == code.at(1)) {
            described.component = logSentence(component, "title");
        }
    }
    if (LineMatcher matcher; matcher.match(code) && !matcher.marks().empty()) {
        described.signature = logSignatures()[matcher.marks().front().signature].finding.id;
    }
    return described;
}

}  // namespace npuwb
