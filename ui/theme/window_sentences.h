#pragma once

#include <string_view>
#include <vector>

#include "core/base/message.h"

namespace npuwb::ui {

/// For a message that would read badly with only the name of a control in the place of its flag.
struct WindowSentence {
    /// A part of the English source of that message.
    std::string_view phrase;
    /// It gets the same arguments, and may leave out the last ones.
    Message wording;
};

const std::vector<WindowSentence>& windowSentences();

}  // namespace npuwb::ui
