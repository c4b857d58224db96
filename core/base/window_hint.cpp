#include "core/base/window_hint.h"

#include <algorithm>

namespace npuwb {
namespace {

/// It formats as its argument, and survives in a saved report. No other message has a numbered placeholder alone.
constexpr const char* windowHintSource = "{0}";

}  // namespace

Message windowHint(const Message& hint) {
    return {windowHintSource, {hint}};
}

Message withoutWindowHints(const Message& message) {
    if (message.isVerbatim()) {
        return message;
    }
    if (message.source() == windowHintSource) {
        return {};
    }
    std::vector<Message> arguments = message.arguments();
    std::ranges::transform(arguments, arguments.begin(), withoutWindowHints);
    return {message.source(), arguments};
}

}  // namespace npuwb
