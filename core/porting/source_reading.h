#pragma once

#include "core/base/job.h"
#include "core/base/limits.h"
#include "core/porting/project_facts.h"

// From a file's bytes to its syntax. A bad file is only a finding.
namespace npuwb {

/// Most of a notebook is outputs. Its code has the same size limit as any source file.
constexpr std::uint64_t largestNotebook = 1024 * mebibyte;

/// The language that a file is ported as: by its ending, or by its shebang. Notebooks are Python, but Jupyter's
/// checkpoints are not sources. Only small files whose ending is not that of a data format are opened.
SourceLanguage languageOfFile(const std::string& folder, const TreeEntry& entry);
SourceLanguage languageOfFile(const std::string& path);

/// Null for a C++ file with nothing to port.
std::unique_ptr<ParsedFile> parseFile(const std::string& path, std::string_view bytes, const Job& job);
std::unique_ptr<ParsedFile> readAndParse(const PortRequest& request, const TreeEntry& entry, const Job& job);

}  // namespace npuwb
