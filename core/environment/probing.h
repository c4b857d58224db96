#pragma once

#include "core/environment/check.h"
#include "core/environment/host_facts.h"

namespace npuwb {

/// Finds CANN and the interpreters, and chooses among them.
HostFacts searchHost(Host& host, const EnvRequest& request, const Job& job);
/// The same, then loads CANN and lists the packages. It imports nothing, and takes a moment.
HostFacts probeInterpreter(Host& host, const Job& job);
/// The search, and then every other probe.
HostFacts probeHost(Host& host, const EnvRequest& request, const Job& job);

/// Bash lines that load CANN's script, and put the interpreter's folder first in PATH. Either may be empty.
std::string environmentPreamble(const std::string& cannScript, const std::string& python);

}  // namespace npuwb
