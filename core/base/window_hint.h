#pragma once

#include "core/base/message.h"

namespace npuwb {

/// Marks words that say where something is in the window. They read as they are, and a PDF leaves them out.
Message windowHint(const Message& hint);
Message withoutWindowHints(const Message& message);

}  // namespace npuwb
