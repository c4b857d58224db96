#pragma once

#include "core/runs/record.h"

namespace npuwb {

/// The secrets in the run's host and request that are distinctive enough to search for in any text.
std::vector<std::string> secretsOf(const RunRecord& run);

/// Replaces these secrets with stars in the run's logs, because scripts often print their arguments. Otherwise the
/// run's folder, or a report that quotes a log, would leak them. Throws `Error`.
void maskSecretsInLogs(const RunRecord& run);

}  // namespace npuwb
