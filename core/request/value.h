#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/base/json.h"

namespace npuwb {

enum class PathRole {
    /// A file or folder of data.
    Data,
    /// A source folder. Only the files that the porter reads count.
    Sources,
    /// These two must exist, but may change.
    Run,
    Setting,
    /// A path that is relinked with the others, but from which no result is made.
    Mention,
    /// A path on the host. It is never checked or relinked. Outputs must still not overwrite it, since the host may be
    /// this machine.
    OnHost,
};

using PathVisitor = std::function<void(std::string& path, PathRole role)>;
using Words = std::vector<std::string>;

/// How one member of a request is saved as JSON, and typed on a command line. It points to that member.
struct Value {
    enum class Takes { Nothing, OneWord, ManyWords };

    Value() : shape("text") {}
    /// A switch, which gives the member the opposite of its default.
    Value(bool* member);
    Value(std::string* member);
    Value(std::optional<std::string>* member);
    Value(std::vector<std::string>* member);
    Value(std::set<std::string>* member);
    Value(std::size_t* member);
    Value(std::optional<std::size_t>* member);
    Value(std::optional<int>* member);
    Value(std::optional<std::chrono::seconds>* member);

    /// As `requireShape` takes it.
    Json shape;
    std::function<Json()> save;
    /// Gets JSON of that shape.
    std::function<void(const Json&)> load;

    Takes takes = Takes::OneWord;
    /// One for each use of the option. Unset if another option writes the member.
    std::function<Words()> words;
    /// `option` is its name, for errors.
    std::function<void(const std::string& word, const std::string& option)> take;

    std::function<void(const PathVisitor&)> visitPaths;
};

/// Throws `Error` for anything but a finite number from 0 up.
double parseTolerance(std::string_view text);

Value pathValue(std::string* member, PathRole role = PathRole::Data);
Value pathValue(std::optional<std::string>* member, PathRole role = PathRole::Data);
Value pathValue(std::vector<std::string>* member, PathRole role = PathRole::Data);
/// Typed with commas, as one word or as several.
Value listValue(std::vector<std::string>* member);
Value toleranceValue(std::optional<double>* member);
/// For a count that may not be 0.
Value fromOneUp(Value count);
/// For a second way to type a member.
Value neverWritten(Value value);

/// A member that is saved as the word that is typed. `choices` is "a|b", or "text". `parse` throws `Error`.
template <typename Member, typename Parse, typename Write>
Value wordValue(Member* member, const std::string& choices, Parse parse, Write write) {
    Value value;
    value.shape = choices;
    value.save = [=] { return Json(write(*member)); };
    value.load = [=](const Json& json) { *member = parse(json.get<std::string>()); };
    value.words = [=] { return Words{std::string(write(*member))}; };
    value.take = [=](const std::string& word, const std::string& /*option*/) { *member = parse(word); };
    return value;
}

/// `value` for a member that may be unset. It is then null in JSON, and has no word.
Value whileSet(Value value, const std::function<bool()>& isSet);

template <typename Member, typename Parse, typename Write>
Value optionalWordValue(std::optional<Member>* member, const std::string& choices, Parse parse, Write write) {
    return whileSet(wordValue(member, choices, parse, [=](const std::optional<Member>& set) { return write(*set); }),
                    [=] { return member->has_value(); });
}

}  // namespace npuwb
