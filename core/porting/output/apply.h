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
    /// The parent of the ported folder; by default `./output_npu_<time>`.
    std::optional<std::string> output;
    /// The parent of the report folder.
    std::string reports = ".";
    FileChoices files;
};

struct WrittenPort {
    /// `<output>/<project>_npu_<time>` and `<reports>/report_npu_<time>`.
    std::string tree;
    std::string reports;
    /// Links whose targets are too large to copy. The ported folder does not have them.
    std::vector<std::string> linksLeftOut;
    /// Links from the ported folder to places outside it. Writing through them also changes what the source folder
    /// sees.
    std::vector<std::string> linksOut;
};

/// What the user should know about the ported folder's links; may be empty.
Message describeLinks(const WrittenPort& written);

/// Throws `Error` if either parent is inside the source folder.
void requireOutsideProject(const std::string& project, const PortDestination& destination);

/// Writes the ported code and the vendor-style reports into new folders. If files changed since the analysis, it throws
/// `Error` with their names. After an error or `Cancelled`, nothing is left behind.
WrittenPort writePort(const PortResult& result, const Decisions& decisions, const PortDestination& destination,
                      const Job& job = {});

/// The bytes of the files that fixes or hand edits change, by path.
std::map<std::string, std::string> changedFiles(const PortResult& result, const Decisions& decisions);

/// A patch that `git apply`, run in the source folder, turns into the bytes that `writePort` writes.
std::string portPatch(const PortResult& result, const Decisions& decisions);
/// A patch shows the code, so its file gets no wider permissions than the source files.
void savePortPatch(const PortResult& result, const Decisions& decisions, const OutputFile& file);

}  // namespace npuwb
