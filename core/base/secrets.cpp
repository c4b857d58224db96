#include "core/base/secrets.h"

#include <re2/re2.h>

#include <array>
#include <functional>
#include <optional>

#include "core/base/strings.h"

namespace npuwb {
namespace {

/// Views into one text.
using SecretPlaces = std::vector<std::string_view>;

/// As bytes, since a log may be in any encoding.
class BytePattern {
public:
    explicit BytePattern(const std::string& pattern) : pattern_(pattern, RE2::Latin1) {}

    bool matches(std::string_view text) const { return RE2::FullMatch({text.data(), text.size()}, pattern_); }
    bool isIn(std::string_view text) const { return RE2::PartialMatch({text.data(), text.size()}, pattern_); }

    /// The last group that took part in the first match, or nothing.
    std::optional<std::string_view> find(std::string_view text, RE2::Anchor anchor = RE2::UNANCHORED) const {
        std::array<re2::StringPiece, 12> groups;
        if (!pattern_.Match({text.data(), text.size()}, 0, text.size(), anchor, groups.data(),
                            pattern_.NumberOfCapturingGroups() + 1)) {
            return std::nullopt;
        }
        const auto last = std::find_if(groups.rbegin(), groups.rend(), [](auto one) { return one.data() != nullptr; });
        return std::string_view(last->data(), last->size());
    }

private:
    RE2 pattern_;
};

std::string_view textAfter(std::string_view text, std::string_view part) {
    return {part.end(), text.end()};
}

/// `isSetting`: the name is a flag, or stands right before "=". Only there do short words such as "pass" count.
bool isSecretName(std::string_view name, bool isSetting) {
    static const BytePattern plain(
        "(?i:.*(secret|password|passwd|passphrase|token|credentials?|authorization)|"
        ".*(api|access|secret|private|auth|account|licen[cs]e|app|client)[_.-]?key([_-]?id)?)|"
        "[A-Z0-9_]+_(KEY|PASS)|([A-Z0-9_]*_)?(TOKEN|SECRET|PASSWORD|API_?KEY)(_[A-Z0-9]+)+");
    static const BytePattern brief(
        "(?i:(.*[_.-])?(auth|ak|sk|pat|cookie)|.*[_.-](pwd|key)|((db|user|proxy|ssh|admin|login|smtp|redis)[_.-]?)?"
        "pass)|"
        "pwd");
    // In machine learning, many names with "token", "key" or "pass" are not secrets.
    static const BytePattern ofModels(
        "(?i)(.*[_.-])?((bos|eos|pad|unk|cls|sep|mask|start|end|stop|blank|special|max|min|num|per|next|class|input|"
        "output|use)[_.-]?token|(labels?|inputs?|outputs?|feature|sort|group|primary|data|target|image|text|signature|"
        "metric|index|id|loss|model|result|cache|run|dtype|config)[_.-]key|(fusion|enable|disable|forward|backward)_"
        "pass)|"
        ".*_(FILE|PATH|DIR|URL|NAME|LEN|LENGTH|SIZE|LIMIT|TYPE|COUNT|IDS)|(.*_)?TOKEN_ID");
    return (plain.matches(name) || (isSetting && brief.matches(name))) && !ofModels.matches(name);
}

/// An empty value, an on/off value or a small number.
bool isPlainSetting(std::string_view value) {
    static const BytePattern plain(R"(.?|(?i:true|false|none|null)|\d{1,2}|\d?\.\d+|\d(\.\d+)?e-\d+)");
    return plain.matches(value);
}

/// A plain setting, or a shell expression that fetches the value.
bool standsForNoSecret(std::string_view value) {
    static const BytePattern fetched(R"(\$\{?[A-Z_][A-Z0-9_]*\}?|\$\(.*)");
    return isPlainSetting(value) || fetched.matches(value);
}

/// Strips the quotes. A command inside a command has two layers of them.
std::string_view valueAtStart(std::string_view text) {
    static const BytePattern value(
        R"re((?:(?i:bearer|basic|token) +)?(?:'\\''(.*?)'\\''|"((?:\\.|[^"\\\n])*)"|'((?:'\\''|[^'\n])*)'|)re"
        R"re(['"]?((?:'\\''|\\.|[^\s'"])*(?:\\.|[^\s'";,)\]}]))))re");
    return value.find(text, RE2::ANCHOR_START).value_or("");
}

/// The secret that follows `name` in `text`; empty if there is none.
std::string_view valueOfName(std::string_view text, std::string_view name) {
    static const BytePattern inQuery(R"([^\s&'"]*)");
    static const BytePattern toClosingQuote(R"((?:'\\''|[^'\n])*)");
    static const BytePattern toDoubleQuote(R"re(([^"=\n]*)")re");
    static const BytePattern afterFlag(R"( +(?:--arg[ =])?|['"], *)");
    static const BytePattern afterKey(R"re((?:["']\]? *[:=]| +=|: ) *)re");
    static const BytePattern unlikeProse(R"re(["'].*|[^\s(\[]+\s*|(?i:bearer|basic|token) .*|[^\s(\[]*\d[^(]*)re");
    const char before = name.data() == text.data() ? ' ' : *(name.data() - 1);
    const std::string_view rest = textAfter(text, name);
    const bool isFlag = name.starts_with('-');
    name.remove_prefix(name.find_first_not_of('-'));
    if (rest.starts_with('=') && !rest.starts_with("==")) {
        const std::string_view value = rest.substr(1);
        if (before == '?' || before == '&') {
            const bool signs = isAnyOf(lowerCase(name.substr(name.rfind('-') + 1)), {"key", "sig", "signature"});
            return signs || isSecretName(name, true) ? *inQuery.find(value, RE2::ANCHOR_START) : "";
        }
        if (before == '/' || !isSecretName(name, true)) {
            return {};
        }
        if (isFlag && before == '\'') {
            return *toClosingQuote.find(value, RE2::ANCHOR_START);
        }
        if (const auto quoted = before == '"' ? toDoubleQuote.find(value, RE2::ANCHOR_START) : std::nullopt) {
            return *quoted;
        }
        const std::string_view word = valueAtStart(value);
        return before == ',' ? word.substr(0, word.find(',')) : word;
    }
    const auto gap = (isFlag ? afterFlag : afterKey).find(rest, RE2::ANCHOR_START);
    if (!gap || !isSecretName(name, isFlag)) {
        return {};
    }
    const std::string_view value = textAfter(rest, *gap);
    const std::string_view sentence = value.substr(0, 256);
    const bool isValue =
        isFlag ? !contains(value.substr(0, 2), "-") : unlikeProse.matches(sentence.substr(0, sentence.find('\n')));
    return isValue ? valueAtStart(value) : "";
}

/// The places are in order and do not overlap.
SecretPlaces secretPlacesIn(std::string_view text) {
    // A quick first pass, which rules out nearly all text.
    static const BytePattern hint(
        "(?i)(secret|pass|pwd|token|credential|auth|key|cookie|sig|[as]k|pat)[\\w'\"\\]]*[ =:,]|proxy=|://|bearer |"
        "PRIVATE KEY|hf_|gh[pousr]_|_pat_|glpat-|sk-|xox|AKIA|eyJ| -[pu]| --user");
    if (!hint.isIn(text)) {
        return {};
    }
    static const BytePattern byShape(
        R"re((?:[a-z0-9]://|(?i:proxy)=['"]?(?:\w+://)?)[^\s/:@'"]*:([^\s/]*|[^\s/@]*[^\s/@0-9][^\s@]*)@|)re"
        R"re(https?://([^\s/:@'"]{16,})@|)re"
        R"re(\b((?:hf_|gh[pousr]_|github_pat_)[A-Za-z0-9]{20}\w*|(?:glpat|xox[abprs])-[\w-]{16,}|)re"
        R"re(sk-(?:[a-z0-9]+-){0,2}[A-Za-z0-9]{20}[\w-]*|AKIA[A-Z0-9]{16}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)|)re"
        R"re(\bBearer +([\w.~+/=-]{8,})|PRIVATE KEY-----((?s:.*?))(?:-----END|$)|)re"
        R"re(\bcurl\b[^\n|;]*? (?:-u|--user)[ =]['"]?[^\s:]+:([^\s'"]+))re");
    static const BytePattern beforePassword(R"(\bsshpass +-p *|\blogin\b[^\n|;&]*? -p +)");
    static const BytePattern name(R"(-{0,2}[A-Za-z][\w.-]*)");
    SecretPlaces places;
    const auto findAll = [&](const BytePattern& pattern, const auto& secretOf) {
        std::string_view rest = text;
        while (const std::optional<std::string_view> found = pattern.find(rest)) {
            const std::string_view secret = secretOf(*found);
            const bool counts = !standsForNoSecret(secret);
            rest = textAfter(text, counts ? secret : *found);
            if (counts) {
                places.push_back(secret);
            }
        }
    };
    findAll(byShape, [](std::string_view found) { return found; });
    findAll(beforePassword, [&](std::string_view found) { return valueAtStart(textAfter(text, found)); });
    findAll(name, [&](std::string_view found) { return valueOfName(text, found); });
    std::ranges::sort(places, {}, &std::string_view::data);
    SecretPlaces merged;
    for (const std::string_view place : places) {
        if (merged.empty() || merged.back().end() < place.begin()) {
            merged.push_back(place);
        } else {
            merged.back() = {merged.back().begin(), std::max(merged.back().end(), place.end())};
        }
    }
    return merged;
}

/// A word of a command is not parsed by a shell, so the secret is the whole rest of the word, including spaces and "$".
std::string_view secretOfWord(std::string_view previous, std::string_view word) {
    static const BytePattern flag("--[a-zA-Z].*|-[a-zA-Z]|-[a-z_]+(=.*)?");
    static const BytePattern random(R"([\w+/=-]{16,})");
    const std::size_t sign = word.find('=');
    const bool isFlag = word.starts_with('-') && flag.matches(word);
    std::string_view name = isFlag ? word.substr(0, sign) : previous;
    const std::string_view value = !isFlag ? word : sign == std::string_view::npos ? "" : word.substr(sign + 1);
    static const BytePattern variable("[A-Z0-9_.]+");
    if (!(name.starts_with('-') || (!name.empty() && variable.matches(name))) || contains(name, "=") ||
        isPlainSetting(value)) {
        return {};
    }
    name.remove_prefix(std::min(name.find_first_not_of('-'), name.size()));
    // A bare --key more often names an array.
    const bool isKey = name == "key" && random.matches(value) && std::ranges::any_of(value, isDigit);
    return isKey || isSecretName(name, true) ? value : "";
}

std::string withPlacesMasked(std::string_view text, const SecretPlaces& places) {
    std::string masked;
    for (const std::string_view place : places) {
        masked.append(text.begin(), place.begin()).append(secretMask);
        text = textAfter(text, place);
    }
    return masked.append(text);
}

void forEachString(Json& json, const std::function<void(std::string_view previous, std::string& text)>& visit,
                   std::string_view previous = {}) {
    if (auto* text = json.get_ptr<std::string*>()) {
        visit(previous, *text);
    } else if (json.is_structured()) {
        previous = {};
        for (Json& item : json) {
            forEachString(item, visit, previous);
            previous = json.is_array() && item.is_string() ? item.get_ref<std::string&>() : std::string_view();
        }
    }
}

/// Returns the secrets of the words.
std::vector<std::string> maskWords(Json& json) {
    std::vector<std::string> found;
    forEachString(json, [&](std::string_view previous, std::string& word) {
        if (const std::string_view secret = secretOfWord(previous, word); !secret.empty()) {
            found.emplace_back(secret);
            word = withPlacesMasked(word, {secret});
        }
    });
    return found;
}

}  // namespace

bool isDistinctSecret(std::string_view value) {
    static const BytePattern shortMix(R"(.*(\d.*[A-Za-z]|[A-Za-z].*\d).*)");
    return value.size() >= 6 || (value.size() >= 4 && shortMix.matches(value));
}

std::string maskSecrets(std::string_view text, const std::vector<std::string>& known) {
    std::string masked = withPlacesMasked(text, secretPlacesIn(text));
    for (const std::string& secret : known) {
        for (std::size_t at = masked.find(secret); at != std::string::npos;
             at = masked.find(secret, at + secretMask.size())) {
            masked.replace(at, secret.size(), secretMask);
        }
    }
    return masked;
}

Json withoutSecrets(Json json) {
    std::vector<std::string> known = maskWords(json);
    std::erase_if(known, std::not_fn(isDistinctSecret));
    forEachString(json, [&](std::string_view, std::string& text) {
        // Known secrets are masked only in commands and sentences. An id or a path that contains the same text must
        // stay unchanged.
        text = contains(text, " ") && !text.starts_with('/') ? maskSecrets(text, known) : maskSecrets(text);
    });
    return json;
}

std::vector<std::string> secretsIn(Json json) {
    std::vector<std::string> found;
    forEachString(json, [&](std::string_view previous, const std::string& text) {
        const std::string_view secret = secretOfWord(previous, text);
        const SecretPlaces places = secret.empty() ? secretPlacesIn(text) : SecretPlaces{secret};
        found.insert(found.end(), places.begin(), places.end());
    });
    return found;
}

}  // namespace npuwb
