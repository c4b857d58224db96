#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/json.h"
#include "core/runs/input_record.h"

namespace npuwb {

struct RunRecord;
struct UploadList;
struct RunPlan;

/// The scripts, models, inputs and settings files of this machine that a run was started with.
struct RunSources {
    /// Where the run's folder was at the start. If a project is moved or copied, its sources are found relative to
    /// this.
    std::string runFolder;
    /// By path.
    std::map<std::string, InputRecord> records;
    /// How many files of a very large folder have no record.
    std::size_t unrecorded = 0;
};

RunSources recordSources(const RunPlan& plan, const UploadList& list, const std::string& runFolder, const Job& job);

/// Null for none.
Json toJson(const std::optional<RunSources>& sources);
std::optional<RunSources> runSourcesFromJson(const Json& json);

/// Where a file or folder that the run was started with is now.
std::string placeOfSource(const RunRecord& run, const std::string& path);

/// The code files in which `tree` differs from the folder that a sweep ran on the NPU. Empty if `tree` does not contain
/// the script.
/// `unwritten` has files, by their path within `tree`, that count with this content in place of their own.
std::vector<std::string> codeUnlikeTheSwept(const RunRecord& run, const std::string& tree, const Job& job,
                                            const std::map<std::string, std::string>& unwritten = {});

struct SourceChanges {
    std::vector<std::string> changed;
    std::vector<std::string> missing;
    /// What cannot be compared from here, such as a folder of the host.
    std::vector<std::string> unchecked;
    /// Differs after each further change.
    std::string mark;

    bool isStale() const { return !changed.empty() || !missing.empty(); }
};

/// A run without records is judged by the dates of the files that its request names.
SourceChanges findSourceChanges(const RunRecord& run, const Job& job);

}  // namespace npuwb
