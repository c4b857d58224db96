#pragma once

#include <optional>

#include "core/environment/check.h"
#include "core/project/project.h"

namespace npuwb {

/// Whether the checks were made on that host, with its Python and its CANN script.
bool areChecksOf(const EnvResult& checks, const HostSpec& host);
/// Those of the host's snapshot, or else those that the project holds, whatever their host. Throws `Error`.
std::optional<EnvResult> checksOf(const Project& project);
/// A gap that says what the checks were made with, and what the project uses.
StepState otherHostState(const EnvResult& checks, const HostSpec& host);

}  // namespace npuwb
