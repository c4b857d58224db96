#pragma once

#include <QString>

#include <string>
#include <string_view>

#include "core/base/message.h"

namespace npuwb::ui {

inline QString toQt(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}
/// In a window, it names controls where the message names flags; see window_words.h.
QString toQt(const Message& message);

/// A translated literal. The window shares the catalogue of `core` and does not use `tr()`.
template <typename... Arguments>
QString say(const char* source, const Arguments&... arguments) {
    return toQt(msg(source, arguments...));
}

/// Qt takes a tooltip for HTML if it looks like it, so users' text must be escaped.
inline QString toolTipOf(const QString& text) {
    return text.isEmpty() ? text : "<p style='white-space:pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

/// Buttons and menus take "&" for a shortcut.
inline QString buttonTextOf(QString text) {
    return text.replace('&', "&&");
}

}  // namespace npuwb::ui
