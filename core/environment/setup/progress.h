#pragma once

#include "core/environment/setup/plan.h"

namespace npuwb {

/// `request` with the host's CANN script, and with its interpreter if the user named that one or it has the right
/// TensorFlow already. Any other interpreter may serve other work, and is left alone.
SetupRequest fittedToHost(SetupRequest request, const EnvResult& checks, bool wantsNewEnvironment = false);

/// Ticks what the checks show. Nothing is ticked on a host of another architecture.
void tickFromChecks(SetupPlan& plan, const EnvResult& checks);
/// After that, runs the script's own tests for the rest, which changes nothing on the host. A snapshot is not asked.
void tickFromHost(SetupPlan& plan, Host& host, const Job& job = {});

}  // namespace npuwb
