#include "core/base/message.h"

#include <fmt/args.h>
#include <fmt/format.h>

#include <algorithm>

#include "core/base/number_format.h"
#include "core/base/text_encoding.h"

namespace npuwb {

Message::Message(std::string source, std::vector<Message> arguments)
    : source_(std::move(source)), arguments_(std::move(arguments)), verbatim_(false) {}

Message Message::verbatim(std::string_view text) {
    Message message;
    message.source_ = displayable(text);
    return message;
}

Message Message::fact(std::string_view english) {
    std::string source;
    for (const char c : english) {
        source.append(c == '{' || c == '}' ? 2 : 1, c);
    }
    return {source, {}};
}

std::string Message::text(Language language) const {
    if (verbatim_) {
        return source_;
    }
    fmt::dynamic_format_arg_store<fmt::format_context> values;
    for (const Message& argument : arguments_) {
        values.push_back(argument.text(language));
    }
    try {
        return fmt::vformat(translate(source_, language), values);
    } catch (const fmt::format_error&) {
        return source_;  // A saved report can hold any source.
    }
}

Message toArgument(double value) {
    return Message::verbatim(formatNumber(value));
}

Message joinMessages(const std::vector<Message>& parts, std::string_view separator) {
    std::string source;
    std::vector<Message> arguments;
    for (const Message& part : parts) {
        if (part.empty()) {
            continue;
        }
        source.append(arguments.empty() ? "" : separator).append("{}");
        arguments.push_back(part);
    }
    return arguments.size() == 1 ? arguments.front() : Message(source, arguments);
}

Message listOf(const std::vector<std::string>& names, std::size_t most) {
    const std::size_t shown = std::min(most, names.size());
    const std::string text = fmt::to_string(fmt::join(names.data(), names.data() + shown, ", "));
    return shown == names.size() ? Message::verbatim(text) : msg("{} and {} more", text, names.size() - shown);
}

}  // namespace npuwb
