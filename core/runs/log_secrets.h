#pragma once

#include "core/runs/record.h"

namespace npuwb {

/// Those of its host and its request that are distinct enough to be looked for in any text.
std::vector<std::string> secretsOf(const RunRecord& run);

/// Scripts often print their arguments. This puts stars over these secrets wherever its
/// logs have them, so that neither the folder nor a report that quotes a log hands them on. Throws `Error`.
void maskSecretsInLogs(const RunRecord& run);

}  // namespace npuwb
