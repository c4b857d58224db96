#pragma once

#include <functional>

#include "core/loss/read/log.h"

namespace npuwb {

/// Gives `readLine` each line that is not blank; it says whether the line held a point of the training. The other lines
/// are searched for a framework's words for a NaN, and for a crash after the last point, which go into `log`.
void forEachLossLine(const ByteSource& text, LossLog& log, const Job& job,
                     const std::function<bool(std::string_view)>& readLine);

}  // namespace npuwb
