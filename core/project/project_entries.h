#pragma once

#include <memory>

#include "core/project/recording.h"

// Each analysis as an entry of a project: what the window stores for the same work.
namespace npuwb {

struct EnvResult;
struct DeviceReading;
struct LintRequest;

/// Without a host, as for the sample's checks, the project keeps its own.
ProjectEntry checksEntry(const EnvResult& result, const std::optional<HostSpec>& host);
/// Returns nothing for a reading that a project does not store.
std::optional<ProjectEntry> devicesEntry(const DeviceReading& reading);
ProjectEntry logsEntry(const Words& logs);

struct FinishedPort {
    std::shared_ptr<const PortResult> result;
    /// Adds this command's decisions to those that it is given.
    std::function<Decisions(Decisions)> decide;
    /// Those with which the tree was written.
    Decisions decisions;
    /// Empty after a dry run.
    std::string tree;
};

ProjectEntry portEntry(const FinishedPort& port);
/// For code that was ported in another way. Throws `Error` unless it is one folder, and `project` has no other port.
ProjectEntry lintEntry(const LintRequest& request, const Project& project);
ProjectEntry optionsEntry(const OptionSettings& settings);

/// Without a name, it is the main one.
ProjectEntry comparisonEntry(const std::optional<std::string>& name, const CompareRequest& request);
ProjectEntry lossEntry(const LossRequest& request);
ProjectEntry dumpsEntry(const DumpRequest& request);

ProjectEntry graphEntry(const std::string& path);
ProjectEntry profileEntry(const std::string& path);
ProjectEntry fusionFoldersEntry(const FusionFolders& folders);
/// These two fill the form of the Fusion page.
ProjectEntry fusionCasesEntry(const FusionCaseOptions& cases);
ProjectEntry fusionFlagsEntry(const std::string& flags);

/// Of any kind, and also one that is still going.
ProjectEntry runEntry(const RunRecord& run);

}  // namespace npuwb
