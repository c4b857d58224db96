#pragma once

#include "core/environment/host_facts.h"
#include "core/host/host.h"
#include "core/runs/record.h"
#include "core/runs/upload_list.h"

namespace npuwb {

/// Puts the list into `.work/files` of the run's work folder, and `texts` at their paths there. A remote host keeps
/// uploaded files in `cache`, by content, so that only changed files are sent again.
void sendFiles(Host& host, const HostFacts& facts, const RunRecord& run, UploadList list,
               const std::map<std::string, std::string>& texts, const std::string& cache, const Job& job);

}  // namespace npuwb
