#pragma once

#include <string_view>

#include "core/base/message.h"

namespace npuwb {

/// From best to worst, so that `std::max` combines them.
enum class Verdict { Pass, Suspect, Fail };

/// How something is coloured and which icon it gets.
enum class Tone { Plain, Muted, Info, Good, Warning, Bad };

std::string_view verdictId(Verdict verdict);
Message verdictWord(Verdict verdict);
Tone toneOf(Verdict verdict);

}  // namespace npuwb
