#pragma once

#include "core/runs/run_record.h"

namespace npuwb {

/// Scripts often print their arguments. This puts stars over the secrets of the run's prefix and request wherever its
/// logs have them, so that neither the folder nor a report that quotes a log hands them on. Throws `Error`.
void maskSecretsInLogs(const RunRecord& run);

}  // namespace npuwb
