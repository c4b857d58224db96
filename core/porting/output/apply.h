#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/base/job.h"
#include "core/porting/output/tree_copy.h"
#include "core/porting/review.h"
#include "core/report/output_file.h"

namespace npuwb {

struct PortDestination {
    /// The parent of the ported tree; without one, `./output_npu_<time>`.
    std::optional<std::string> output;
    /// The parent of the report folder.
    std::string reports = ".";
    FileChoices files;
};

struct WrittenPort {
    /// `<output>/<project>_npu_<time>` and `<reports>/report_npu_<time>`.
    std::string tree;
    std::string reports;
    /// Links that lead to too much to copy, which the tree does not have.
    std::vector<std::string> linksLeftOut;
    /// Links of the tree to places outside it, where writing changes what the project has too.
    std::vector<std::string> linksOut;
};

/// What the user should know about the tree's links; may be empty.
Message describeLinks(const WrittenPort& written);

/// Throws `Error` if either parent lies inside the project.
void requireOutsideProject(const std::string& project, const PortDestination& destination);

/// Writes the ported tree and the vendor-style reports into new folders. It throws `Error`, naming them, if files
/// changed since the analysis. After an error or `Cancelled`, nothing is left behind.
WrittenPort writePort(const PortResult& result, const Decisions& decisions, const PortDestination& destination,
                      const Job& job = {});

/// The bytes of the files that fixes or hand edits change, by path.
std::map<std::string, std::string> changedFiles(const PortResult& result, const Decisions& decisions);

/// A patch that `git apply`, run in the project, turns into the bytes that `writePort` writes.
std::string portPatch(const PortResult& result, const Decisions& decisions);
/// A patch shows the code, so its file is no more open than the sources.
void savePortPatch(const PortResult& result, const Decisions& decisions, const OutputFile& file);

}  // namespace npuwb
