#pragma once

#include "core/base/message.h"

// The messages of `core` name the flags of `npuwb`. The window shows the names of its controls instead.
namespace npuwb::ui {

/// Its text with the window's controls in place of the flags. The user's text and whole commands stay as they are.
std::string inWindowWords(const Message& message, Language language = currentLanguage());

/// From then on `toQt` gives the window's words. A process that only draws a PDF does not call it.
void useWindowWords();

}  // namespace npuwb::ui
