#include "core/fusion/profile/profile.h"

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/fusion/profile/exports.h"
#include "core/fusion/profile/table.h"
#include "core/io/files.h"

namespace npuwb {
namespace {

/// A table does not say how many slices it has, but the `op_statistic` beside it counts the same kernels.
void refuseLostSlice(const std::string& lastSlice, std::size_t rows, const std::vector<ExportedTable>& statistics,
                     const Job& job) {
    Profile totals;
    std::vector<Message> notes;
    for (const std::string& path : latestExports(statistics, notes)) {
        addProfileTable(totals, openFile(path), job);
    }
    std::size_t counted = 0;
    for (const ProfiledKernel& kernel : totals.kernels) {
        counted += kernel.isCollective() ? 0 : kernel.count;
    }
    if (rows < counted) {
        throw Error::in(lastSlice, msg("the slices have {} rows, but op_statistic counts {}, so a later slice is "
                                       "missing. Copy the whole folder, or export it again.",
                                       rows, counted));
    }
}

void readProfileFolder(Profile& profile, const std::string& folder, const Job& job) {
    ExportedTables found = findExportedTables(folder, {}, job);
    if (!found.unlisted.empty()) {
        throw Error(found.unlisted.front());
    }
    auto& exports = found.tables;
    const std::vector<std::string> kinds = {"op_summary", "kernel_details", "op_statistic"};
    const auto best = std::ranges::find_if(kinds, [&](const std::string& kind) { return exports.contains(kind); });
    if (best == kinds.end()) {
        throw Error::in(
            folder,
            msg("it contains no op_summary or op_statistic CSV. On the host, run: msprof --export=on --output=DIR"));
    }
    profile.kind = *best == "op_statistic" ? ProfileKind::OpStatistic : ProfileKind::OpSummary;
    if (exports[*best].size() > 1) {
        profile.notes.push_back(
            msg("The times of {} folders are added up. Give one of them to see it alone.", exports[*best].size()));
    }
    for (const auto& [other, tables] : exports["op_statistic"]) {
        if (!exports[*best].contains(other) && !exports["kernel_details"].contains(other)) {
            throw Error::in(other, msg("it has no {}, although the other folders have one, so its times would be "
                                       "missing. Copy or export it again, or give only one folder.",
                                       *best));
        }
    }
    for (const std::string& kind : std::vector<std::string>{*best, "fusion_op", "step_trace"}) {
        for (const auto& entry : exports[kind]) {
            const std::size_t rowsBefore = profile.rows;
            const std::vector<std::string> paths = latestExports(entry.second, profile.notes);
            for (const std::string& path : paths) {
                addProfileTable(profile, openFile(path), job);
            }
            if (kind == "op_summary" && !paths.empty() && contains(fileName(paths.back()), "_slice_")) {
                refuseLostSlice(paths.back(), profile.rows - rowsBefore, exports["op_statistic"][entry.first], job);
            }
        }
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

bool Profile::hasAutoFusedKernels() const {
    return std::ranges::any_of(kernels, [](const ProfiledKernel& kernel) {
        return kernel.name.starts_with("autofuse_") || kernel.type.ends_with("AscBackend");
    });
}

Profile readProfile(const std::string& path, const Job& job) {
    Profile profile;
    if (isFolder(path)) {
        readProfileFolder(profile, path, job);
    } else {
        profile.kind = addProfileTable(profile, openFile(path), job);
        if (const std::optional<ExportedTable> table = parseTableName(path); table && table->slice) {
            profile.notes.push_back(msg("These are the times of one slice. For the whole table, give its folder."));
        }
    }
    if (profile.kind == ProfileKind::StepTrace) {
        throw Error::in(
            path,
            msg("a step_trace has no operators. Give the op_summary file from the same folder, or give the folder."));
    }
    if (profile.kind == ProfileKind::FusionOp) {
        profile.rows = profile.fusedOperators.size();
    }
    if (profile.rows == 0 && profile.kind != ProfileKind::FusionOp) {
        throw Error::in(path, msg("it has a header but no rows. Check that operators ran while profiling was on."));
    }
    if (profile.rowsWithoutTime > 0) {
        profile.notes.push_back(msg("Rows without a duration, which count as 0: {}.", profile.rowsWithoutTime));
    }
    for (ProfiledKernel& kernel : profile.kernels) {
        if (!std::ranges::is_sorted(kernel.runs, {}, &KernelRun::start)) {
            std::ranges::stable_sort(kernel.runs, {}, &KernelRun::start);
        }
    }
    return profile;
}

bool holdsProfile(const std::string& folder) {
    const auto exports = findExportedTables(folder, {.names = 2000}, {}).tables;
    return exports.contains("op_summary") || exports.contains("kernel_details") || exports.contains("op_statistic");
}

}  // namespace npuwb
