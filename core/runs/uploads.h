#pragma once

#include "core/environment/host_facts.h"
#include "core/host/host.h"
#include "core/runs/run_record.h"

namespace npuwb {

/// Puts the plan's uploads into `.work/files` of the run's work folder, and `texts` at their paths there. It notes in
/// `run` what it left out. Another host keeps what it was sent in `cache`, by content, so that only changed files
/// travel again.
void sendFiles(Host& host, const HostFacts& facts, RunRecord& run, const std::vector<Upload>& uploads,
               const std::map<std::string, std::string>& texts, const std::string& cache, const Job& job);

}  // namespace npuwb
