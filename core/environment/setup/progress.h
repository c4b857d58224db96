#pragma once

#include "core/environment/setup/plan.h"

namespace npuwb {

/// Returns `request` with the host's CANN script. It also gets the host's interpreter, if the user named it or it
/// already has the right TensorFlow. Any other interpreter may be used for other work, so it is not touched.
SetupRequest fittedToHost(SetupRequest request, const EnvResult& checks, bool wantsNewEnvironment = false);

/// Ticks what the checks show. Nothing is ticked on a host of another architecture.
void tickFromChecks(SetupPlan& plan, const EnvResult& checks);
/// After that, runs the script's own tests for the rest, which changes nothing on the host. A snapshot is not asked.
void tickFromHost(SetupPlan& plan, Host& host, const Job& job = {});

}  // namespace npuwb
