#include "core/base/message.h"

#include <fmt/args.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "core/base/locale.h"
#include "core/base/number_format.h"
#include "core/base/strings.h"
#include "core/base/unicode.h"

namespace npuwb {
namespace {

/// The separator, if `source` was made by `joinMessages`. Otherwise nothing.
std::optional<std::string_view> separatorOf(std::string_view source, std::size_t parts) {
    if (parts < 2 || !source.starts_with("{}")) {
        return std::nullopt;
    }
    const std::string_view separator = source.substr(2, source.find("{}", 2) - 2);
    const bool isJoined =
        isAnyOf(separator, {" ", ", ", "; ", ": "}) && source == join(std::vector<std::string>(parts, "{}"), separator);
    return isJoined ? std::optional(separator) : std::nullopt;
}

/// Chinese takes full-width marks, which bring their own space.
std::string joinedInChinese(const std::vector<Message>& parts, std::string_view separator) {
    std::vector<std::string> texts;
    std::ranges::transform(parts, std::back_inserter(texts),
                           [](const Message& part) { return part.text(Language::Chinese); });
    if (separator != " ") {
        const bool isAllData = std::ranges::all_of(parts, &Message::isVerbatim) && separator != ": ";
        return join(texts, isAllData ? separator : separator == ", " ? "、" : separator == "; " ? "；" : "：");
    }
    std::string joined;
    for (const std::string& text : texts) {
        const bool needsSpace =
            !joined.empty() && std::ranges::none_of(std::array{"。", "？", "：", "）"},
                                                    [&](const char* mark) { return joined.ends_with(mark); });
        joined.append(needsSpace ? " " : "").append(text);
    }
    return joined;
}

}  // namespace

Message::Message(std::string source, std::vector<Message> arguments)
    : source_(std::move(source)), arguments_(std::move(arguments)), verbatim_(false) {}

Message Message::verbatim(std::string_view text) {
    Message message;
    // File names come in the locale's encoding.
    message.source_ = isUtf8(text) ? displayable(text) : fromTerminal(text);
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
    if (const auto separator = language == Language::Chinese ? separatorOf(source_, arguments_.size()) : std::nullopt) {
        return joinedInChinese(arguments_, *separator);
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
