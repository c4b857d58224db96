#pragma once

#include "core/loss/read/log.h"

namespace npuwb {

// Each reads UTF-8 `text` and adds the series that it finds, if any, to `log`.

/// Keras, Estimator and free-form lines. Throws `Error` if there is no series.
void readLossLines(const ByteSource& text, LossLog& log, const Job& job);
/// CSVLogger's files, other tables with titles, and bare columns.
void readLossTable(const ByteSource& text, LossLog& log, const Job& job);
/// Throws `Error` if the pattern is not valid.
void readLossByPattern(const ByteSource& text, const std::string& pattern, LossLog& log, const Job& job);

}  // namespace npuwb
