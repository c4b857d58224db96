#pragma once

#include "core/base/job.h"
#include "core/host/host.h"
#include "core/runs/record.h"

namespace npuwb {

/// Streams what the steps wrote into the run's folder. No name from the host can lead out of a step's `out`.
void fetchResults(Host& host, const RunRecord& run, const Job& job);

}  // namespace npuwb
