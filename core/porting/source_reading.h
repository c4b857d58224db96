#pragma once

#include "core/base/job.h"
#include "core/porting/project_facts.h"

// From a file's bytes to its syntax. A bad file is only a finding.
namespace npuwb {

/// Null for a C++ file with nothing to port.
std::unique_ptr<ParsedFile> parseFile(const std::string& path, std::string_view bytes, const Job& job);
std::unique_ptr<ParsedFile> readAndParse(const PortRequest& request, const TreeEntry& entry, const Job& job);

}  // namespace npuwb
