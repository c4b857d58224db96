#pragma once

#include <memory>
#include <vector>

#include "core/base/strings.h"
#include "core/porting/rule_context.h"

// Facts that need all source files together.
namespace npuwb {

/// It stays at one address, since the script refers to the file's text.
struct ParsedFile {
    PortedFile file;
    /// Null unless it is Python that parses.
    std::unique_ptr<Script> script;
    bool isUnreadable = false;
    /// `Import::path` of each import, if the script was dropped to save memory.
    std::vector<std::string> imports;
};
using ParsedFiles = std::vector<std::unique_ptr<ParsedFile>>;

/// The target, and the reason for it. Code that no entry script reaches is ignored.
std::pair<Target, Message> detectTarget(const ParsedFiles& files, const Reach& reach, Distributed distributed);

/// Adds what one file shows about the whole source code.
void learnFromFile(const ParsedFile& parsed, ProjectSettings& settings);
std::vector<std::string> importPathsOf(const ParsedFile& parsed);
/// Its files are numbered as `files` is.
ProjectIndex indexFiles(const ParsedFiles& files, const std::string& folder);
/// Marks the scripts that the user named, or else the scripts that run a model. Returns their numbers.
std::vector<std::size_t> markEntryScripts(const ParsedFiles& files, const std::vector<std::string>& named,
                                          const ProjectSettings& settings);
std::vector<Finding> findInWholeProject(const ParsedFiles& files, const ProjectSettings& settings);

/// What the request asked for and the fixes do not give.
std::vector<Finding> findGapsInPort(const PortResult& result);

std::optional<std::string> likeliestTrainingScript(const std::vector<PortedFile>& files);

}  // namespace npuwb
