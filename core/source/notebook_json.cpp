#include "core/source/notebook_json.h"

#include <re2/re2.h>

#include <functional>

#include "core/base/error.h"
#include "core/base/json.h"
#include "core/base/limits.h"
#include "core/base/strings.h"
#include "core/base/unicode.h"

namespace npuwb {
namespace {

/// Walks through JSON, and gives the position of each value.
class JsonPlaces {
public:
    explicit JsonPlaces(std::string_view json, std::size_t start = 0) : json_(json), at_(start) {}

    /// The next character that is not blank.
    char next() {
        at_ = std::min(json_.find_first_not_of(" \t\r\n", at_), json_.size());
        return at_ < json_.size() ? json_[at_] : '\0';
    }

    /// The bytes between the quotes.
    TextRange string() {
        expect('"');
        const std::size_t begin = at_;
        while (at_ < json_.size() && json_[at_] != '"' && json_[at_] != '\n') {
            at_ += json_[at_] == '\\' ? 2 : 1;
        }
        if (at_ >= json_.size() || json_[at_] != '"') {
            fail();
        }
        return {begin, at_++};
    }

    /// `read` must consume the member's value.
    void members(const std::function<void(std::string_view key)>& read) {
        items('{', '}', [&] {
            const std::string_view key = textOf(string());
            expect(':');
            read(key);
        });
    }

    void elements(const std::function<void()>& read) { items('[', ']', read); }

    TextRange skip() {
        const char first = next();
        const std::size_t begin = at_;
        if (first == '{') {
            members([&](std::string_view) { skip(); });
        } else if (first == '[') {
            elements([&] { skip(); });
        } else if (first == '"') {
            string();
        } else {
            // Python also writes NaN and Infinity.
            at_ = std::min(json_.find_first_of(",]} \t\r\n", at_), json_.size());
            if (at_ == begin) {
                fail();
            }
        }
        return {begin, at_};
    }

    /// A string without its quotes; any other value as it is written.
    std::string_view word() { return textOf(next() == '"' ? string() : skip()); }

    [[noreturn]] void fail() const {
        const std::string_view before = json_.substr(0, at_);
        throw Error(msg("It is not a notebook, or its JSON is damaged at line {}. Open it in Jupyter and save it again",
                        std::ranges::count(before, '\n') + 1));
    }

private:
    std::string_view textOf(TextRange range) const { return json_.substr(range.begin, range.end - range.begin); }

    bool take(char wanted) {
        const bool isThere = next() == wanted;
        at_ += isThere ? 1 : 0;
        return isThere;
    }

    void expect(char wanted) {
        if (!take(wanted)) {
            fail();
        }
    }

    void items(char open, char close, const std::function<void()>& read) {
        expect(open);
        if (++depth_ > limits::nesting) {
            fail();
        }
        if (!take(close)) {
            for (read(); take(',');) {
                read();
            }
            expect(close);
        }
        --depth_;
    }

    std::string_view json_;
    std::size_t at_;
    std::size_t depth_ = 0;
};

class NotebookReader {
public:
    explicit NotebookReader(std::string_view json) : json_(json), places_(json) {}

    StoredNotebook read() {
        bool hasCells = false;
        places_.members([&](std::string_view key) {
            hasCells = hasCells || key == "cells" || key == "worksheets";
            if (key == "worksheets") {
                places_.elements([&] { places_.members([&](std::string_view inner) { readCells(inner); }); });
            } else if (key == "metadata") {
                readLanguage(key);
            } else {
                readCells(key);
            }
        });
        if (!hasCells || places_.next() != '\0') {
            places_.fail();
        }
        return std::move(notebook_);
    }

private:
    void readLanguage(std::string_view owner) {
        if (places_.next() != '{') {
            places_.skip();
            return;
        }
        places_.members([&](std::string_view key) {
            if (owner == "metadata" && isAnyOf(key, {"kernelspec", "language_info"})) {
                readLanguage(key);
            } else if (key == (owner == "language_info" ? "name" : "language") && places_.next() == '"') {
                const std::string language = lowerCase(places_.word());
                notebook_.language = language.empty() ? notebook_.language : language;
            } else {
                places_.skip();
            }
        });
    }

    void readCells(std::string_view key) {
        if (key == "cells") {
            places_.elements([&] { readCell(); });
        } else {
            places_.skip();
        }
    }

    void readCell() {
        StoredCell cell{++cellCount_};
        bool isCode = false;
        bool isFormat3 = false;
        places_.members([&](std::string_view key) {
            if (key == "cell_type") {
                const std::string_view type = places_.word();
                isCode = type == "code";
                if (!isCode && !isAnyOf(type, {"markdown", "raw", "heading", "html", "plaintext"})) {
                    places_.fail();
                }
            } else if (key == "source" || key == "input") {
                cell.value = places_.skip();
                isFormat3 = key == "input";
            } else {
                places_.skip();
            }
        });
        if (!isCode || cell.value.empty()) {
            return;
        }
        JsonPlaces source(json_, cell.value.begin);
        std::size_t strings = 0;
        const auto readString = [&] {
            // The oldest notebooks store their lines without line ends.
            if (isFormat3 && ++strings == 2 && (cell.lines.empty() || !cell.lines.back().text.ends_with('\n'))) {
                throw Error(msg("This notebook's format is too old. Open it in Jupyter and save it again"));
            }
            addText(cell.lines, source.string());
        };
        if (source.next() == '[') {
            source.elements(readString);
        } else {
            readString();
        }
        notebook_.codeCells.push_back(std::move(cell));
    }

    void addText(std::vector<StoredLine>& lines, TextRange string) {
        for (std::size_t at = string.begin; at < string.end;) {
            const std::string_view rest = json_.substr(at, string.end - at);
            const std::string_view spelling = rest.front() == '\\' ? escapeAt(at) : firstCharacter(rest).bytes;
            const std::string character = rest.front() == '\\' ? unescaped(spelling) : std::string(spelling);
            if (spelling.size() > 1) {
                notebook_.spellings.try_emplace(character, spelling);
            }
            if (lines.empty() || lines.back().text.ends_with('\n')) {
                lines.push_back({{}, {at, at}});
            }
            lines.back().text += character;
            lines.back().stored.end = at += spelling.size();
        }
    }

    std::string_view escapeAt(std::size_t at) const {
        static const RE2 escape(R"(\A(\\(?:["\\/bfnrt]|u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2})"
                                R"(|u[[:xdigit:]]{4})))",
                                RE2::Latin1);
        std::string found;
        if (!RE2::PartialMatch(std::string(json_.substr(at, 12)), escape, &found)) {
            JsonPlaces(json_, at).fail();
        }
        return json_.substr(at, found.size());
    }

    const std::string& unescaped(std::string_view escape) {
        const auto [known, isNew] = characters_.try_emplace(escape);
        if (isNew) {
            // Half of a surrogate pair is not a character.
            const Json parsed = Json::parse('"' + std::string(escape) + '"', nullptr, false);
            known->second = parsed.is_string() ? parsed.get<std::string>() : "\uFFFD";
        }
        return known->second;
    }

    std::string_view json_;
    JsonPlaces places_;
    StoredNotebook notebook_;
    std::size_t cellCount_ = 0;
    std::map<std::string_view, std::string> characters_;
};

}  // namespace

StoredNotebook readNotebookJson(std::string_view json) {
    // Editors leave an empty file for a notebook that was never saved.
    return trimmed(json).empty() ? StoredNotebook() : NotebookReader(json).read();
}

std::string spelledAsIn(const StoredNotebook& notebook, std::string_view text) {
    std::string spelled;
    for (const std::string_view character : charactersOf(text)) {
        if (const auto known = notebook.spellings.find(character); known != notebook.spellings.end()) {
            spelled += known->second;
        } else if (static_cast<unsigned char>(character.front()) < ' ' || isAnyOf(character, {"\"", "\\"})) {
            const std::string quoted = Json(character).dump();
            spelled.append(quoted, 1, quoted.size() - 2);
        } else {
            spelled += character;
        }
    }
    return spelled;
}

}  // namespace npuwb
