#pragma once

#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/catalogue.h"

namespace npuwb {

/// Text for people: an English source with `{}` placeholders, and its arguments. It is translated when rendered.
class Message {
public:
    Message() = default;
    Message(std::string source, std::vector<Message> arguments);

    /// Text that is neither translated nor searched for placeholders, such as a file name.
    static Message verbatim(std::string_view text);

    /// A sentence of `resources/facts`: translated, but without placeholders.
    static Message fact(std::string_view english);

    std::string text(Language language = currentLanguage()) const;
    bool empty() const { return source_.empty(); }
    bool isVerbatim() const { return verbatim_; }
    const std::string& source() const { return source_; }
    const std::vector<Message>& arguments() const { return arguments_; }

    bool operator==(const Message&) const = default;

private:
    std::string source_;
    std::vector<Message> arguments_;
    bool verbatim_ = true;
};

inline Message toArgument(const Message& message) {
    return message;
}
inline Message toArgument(std::string_view text) {
    return Message::verbatim(text);
}
Message toArgument(double value);
template <std::integral Integer>
Message toArgument(Integer value) {
    return Message::verbatim(std::to_string(value));
}

/// The source must be a literal, so that xgettext finds it.
template <typename... Arguments>
Message msg(const char* source, const Arguments&... arguments) {
    return Message(source, {toArgument(arguments)...});
}

template <typename... Arguments>
Message plural(std::size_t count, const char* one, const char* many, const Arguments&... arguments) {
    return msg(count == 1 ? one : many, arguments...);
}

/// The non-empty parts, one after the other.
Message joinMessages(const std::vector<Message>& parts, std::string_view separator = " ");

/// "a, b, c and 4 more".
Message listOf(const std::vector<std::string>& names, std::size_t most = 10);

}  // namespace npuwb
