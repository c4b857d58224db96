#pragma once

#include <functional>

#include "core/loss/read/log.h"

namespace npuwb {

/// Calls `readLine` for each line that is not blank; it returns whether the line had a training point. The other lines
/// are searched for a framework's NaN messages, and for a crash after the last point. Both are recorded in `log`.
void forEachLossLine(const ByteSource& text, LossLog& log, const Job& job,
                     const std::function<bool(std::string_view)>& readLine);

}  // namespace npuwb
