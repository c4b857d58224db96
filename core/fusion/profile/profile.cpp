#include "core/fusion/profile/profile.h"

#include <re2/re2.h>

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/fusion/profile/table.h"
#include "core/io/files.h"
#include "core/io/folder_walk.h"

namespace npuwb {
namespace {

/// By kind, then folder, then the export's time stamp.
using ProfileExports = std::map<std::string, std::map<std::string, std::map<std::string, std::vector<std::string>>>>;

ProfileExports findExports(const std::string& folder, WalkBounds bounds, const Job& job) {
    static const RE2 pattern(
        R"((op_summary|kernel_details|op_statistic|fusion_op|step_trace)(?:_.*?)??(?:_(\d{14}))?\.csv(?:\.gz)?)");
    ProfileExports exports;
    const auto collect = [&](const FolderFiles& found) {
        for (const std::string& name : found.names) {
            std::string kind;
            std::string time;
            // PyTorch's step_trace_time is another table, and op_summary_no_op_name repeats op_summary.
            if (RE2::FullMatch(name, pattern, &kind, &time) && !name.starts_with("step_trace_time") &&
                !contains(name, "no_op_name")) {
                exports[kind][found.folder][time].push_back(found.pathOf(name));
            }
        }
        return true;
    };
    walkFolders(folder, job, collect, bounds);
    return exports;
}

void addLatestExports(Profile& profile, ProfileExports& exports, const std::string& kind, const Job& job) {
    for (auto& [folder, byTime] : exports[kind]) {
        if (byTime.size() > 1) {
            profile.notes.push_back(
                msg("{} holds {} exports of {}; the latest was read.", folder, byTime.size(), kind));
        }
        std::vector<std::string>& slices = byTime.rbegin()->second;
        std::ranges::sort(slices, naturalLess);
        for (const std::string& path : slices) {
            addProfileTable(profile, openFile(path), job);
        }
    }
}

void readProfileFolder(Profile& profile, const std::string& folder, const Job& job) {
    ProfileExports exports = findExports(folder, {}, job);
    const std::vector<std::string> kinds = {"op_summary", "kernel_details", "op_statistic"};
    const auto best = std::ranges::find_if(kinds, [&](const std::string& kind) { return exports.contains(kind); });
    if (best == kinds.end()) {
        throw Error::in(
            folder,
            msg("it holds no op_summary or op_statistic CSV. On the host, run: msprof --export=on --output=DIR"));
    }
    profile.kind = *best == "op_statistic" ? ProfileKind::OpStatistic : ProfileKind::OpSummary;
    if (exports[*best].size() > 1) {
        profile.notes.push_back(
            msg("The times of {} folders are added up. Give one of them to see it alone.", exports[*best].size()));
    }
    for (const std::string& kind : std::vector<std::string>{*best, "fusion_op", "step_trace"}) {
        addLatestExports(profile, exports, kind, job);
    }
}

}  // namespace

bool ProfiledKernel::isCollective() const {
    return isAnyOf(core, {"HCCL", "COMMUNICATION"}) || type.starts_with("hcom_") || name.starts_with("hcom_");
}

double Profile::microseconds() const {
    double sum = 0;
    for (const ProfiledKernel& kernel : kernels) {
        sum += kernel.microseconds;
    }
    return sum;
}

double Profile::collectiveMicroseconds() const {
    double sum = 0;
    for (const ProfiledKernel& kernel : kernels) {
        sum += kernel.isCollective() ? kernel.microseconds : 0;
    }
    return sum;
}

Profile readProfile(const std::string& path, const Job& job) {
    Profile profile;
    if (isFolder(path)) {
        readProfileFolder(profile, path, job);
    } else {
        profile.kind = addProfileTable(profile, openFile(path), job);
    }
    if (profile.kind == ProfileKind::StepTrace) {
        throw Error::in(path, msg("a step_trace has no operators. Give the op_summary beside it, or their folder."));
    }
    if (profile.kind == ProfileKind::FusionOp) {
        profile.rows = profile.fusedOperators.size();
    }
    if (profile.rows == 0 && profile.kind != ProfileKind::FusionOp) {
        throw Error::in(path, msg("it has a header but no rows. Check that operators ran while profiling was on."));
    }
    if (profile.rowsWithoutTime > 0) {
        profile.notes.push_back(msg("Rows that have no duration, and count as 0: {}.", profile.rowsWithoutTime));
    }
    for (ProfiledKernel& kernel : profile.kernels) {
        if (!std::ranges::is_sorted(kernel.runs, {}, &KernelRun::start)) {
            std::ranges::stable_sort(kernel.runs, {}, &KernelRun::start);
        }
    }
    return profile;
}

bool holdsProfile(const std::string& folder) {
    const ProfileExports exports = findExports(folder, {.names = 2000}, {});
    return exports.contains("op_summary") || exports.contains("kernel_details") || exports.contains("op_statistic");
}

}  // namespace npuwb
