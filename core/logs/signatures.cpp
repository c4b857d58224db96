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

struct LogFacts {
    LogFacts() {
        std::map<std::string, std::size_t> indices;
        for (const Json& entry : json.at("signatures")) {
            indices[entry.at("id")] = signatures.size();
            add(entry);
        }
        for (std::size_t i = 0; i < signatures.size(); ++i) {
            for (const std::string& id : json.at("signatures").at(i).value("only_before", std::vector<std::string>())) {
                signatures[i].onlyBefore.push_back(indices.at(id));
            }
        }
        for (const Json& entry : json.at("silent_cases")) {
            silent.push_back({logSentence(entry, "title"), logSentence(entry, "cause"), logSentence(entry, "remedy"),
                              entry.value("command", "")});
        }
        // After the signatures comes the pattern of a line that is worth searching for codes.
        const int last = all.Add(R"([EW][0-9A-Z][0-9]{4}[:)\[])", nullptr);
        if (last != static_cast<int>(signatures.size()) || !all.Compile()) {
            throw std::logic_error("log_signatures.json has an invalid pattern");
        }
    }

    void add(const Json& entry) {
        const std::string pattern = "(?:" + join(entry.at("patterns").get<std::vector<std::string>>(), ")|(?:") + ")";
        all.Add(pattern, nullptr);
        patterns.push_back(std::make_unique<RE2>(pattern, logPatternOptions()));
        signatures.push_back({.finding = {.id = entry.at("id"),
                                          .level = logLevelNamed(entry.at("level")),
                                          .title = logSentence(entry, "title"),
                                          .cause = logSentence(entry, "cause"),
                                          .remedy = logSentence(entry, "remedy"),
                                          .command = entry.value("command", ""),
                                          .checks = entry.value("checks", std::vector<std::string>()),
                                          .setupStep = entry.value("step", "")},
                              .detailFollows = entry.value("detail_follows", false)});
    }

    const Json json = loadFacts("log_signatures.json");
    std::vector<LogSignature> signatures;
    std::vector<SilentCase> silent;
    std::vector<std::unique_ptr<RE2>> patterns;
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
        throw std::bad_alloc();  // Not to be taken for a clean log.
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
    const bool matches = matchAllSignatures(line, &signatures_);
    mayHaveCode_ = std::erase(signatures_, static_cast<int>(logSignatures().size())) > 0;
    return matches;
}

std::string_view findSignature(std::size_t signature, std::string_view text) {
    re2::StringPiece found;
    logFacts().patterns.at(signature)->Match(pieceOf(text), 0, text.size(), RE2::UNANCHORED, &found, 1);
    return {found.data(), found.size()};
}

LogFinding findingFor(std::size_t signature, std::string_view line) {
    LogFinding finding = logSignatures().at(signature).finding;
    for (const Json& special : logFacts().json.at("signatures").at(signature).value("cases", Json::array())) {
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
        // A warning has the second character of its component's errors.
        if (component.at("prefix").get<std::string>().at(1) == code.at(1)) {
            described.component = logSentence(component, "title");
        }
    }
    if (LineMatcher matcher; matcher.match(code) && !matcher.signatures().empty()) {
        described.signature = logSignatures()[static_cast<std::size_t>(matcher.signatures().front())].finding.id;
    }
    return described;
}

std::string findTimeStamp(std::string_view text) {
    // CANN writes 2025-03-14-09:13:42.655.120, TensorFlow 2025-03-14 09:13:42.655120 and Python a comma.
    static const RE2 pattern(R"((\d{4}[-/]\d\d[-/]\d\d)[- T_](\d\d:\d\d:\d\d)(?:[.,](\d{3}\.\d{3}|\d{1,6}))?)",
                             logPatternOptions());
    std::string date;
    std::string time;
    std::string fraction;
    if (!RE2::PartialMatch(pieceOf(text), pattern, &date, &time, &fraction)) {
        return {};
    }
    std::ranges::replace(date, '/', '-');
    std::erase(fraction, '.');
    fraction.resize(6, '0');
    return date + " " + time + "." + fraction;
}

}  // namespace npuwb
