#include "core/porting/apply.h"

#include <fmt/chrono.h>

#include <filesystem>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/strings.h"
#include "core/porting/staged_folder.h"
#include "core/porting/vendor_reports.h"
#include "core/source/patch.h"

namespace npuwb {
namespace fs = std::filesystem;
namespace {

fs::path resolved(const std::string& path) {
    std::error_code ignored;
    return fs::weakly_canonical(fs::absolute(path.empty() ? "." : path), ignored);
}

bool isInside(const fs::path& path, const fs::path& folder) {
    const fs::path relative = path.lexically_relative(folder);
    return !relative.empty() && *relative.begin() != "..";
}

/// The bytes of the files that fixes change, by path.
std::map<std::string, std::string> changedFiles(const PortResult& result, const Decisions& decisions) {
    std::map<std::string, std::string> changed;
    for (const PortedFile& file : result.files) {
        if (const std::vector<bool> applied = appliedFixes(result, file, decisions); isAmong(true, applied)) {
            changed[file.path] = file.source.encode(portedText(file, applied).text);
        }
    }
    return changed;
}

/// A file that was only touched is as good as unchanged.
void requireUnchanged(const PortResult& result) {
    std::vector<std::string> changed;
    for (const PortedFile& file : result.files) {
        const std::string path = result.request.input + "/" + file.path;
        if (!file.isNew && stampOf(path) != file.stamp &&
            (!pathExists(path) || readFile(path) != file.source.encode(file.source.text()))) {
            changed.push_back(file.path);
        }
    }
    if (!changed.empty()) {
        throw Error(
            msg("{} changed after the analysis, so nothing was written. Analyse the project again.", listOf(changed)));
    }
}

/// In the ported tree, a link within the project must lead to the ported file, and one that leaves it to the same
/// place.
std::string linkTargetOf(const fs::path& project, const std::string& link) {
    std::error_code ignored;
    const fs::path target = fs::read_symlink(project / link, ignored);
    const fs::path folder = (project / link).parent_path();
    const fs::path reached = (folder / target).lexically_normal();
    if (isInside(reached, project)) {
        return target.is_absolute() ? reached.lexically_relative(folder) : target;
    }
    return reached;
}

void fillTree(const StagedFolder& folder, const PortResult& result, std::map<std::string, std::string> changed,
              const Job& job) {
    const fs::path project = resolved(result.request.input);
    for (const TreeEntry& entry : result.tree) {
        if (entry.kind == TreeEntry::Kind::Folder) {
            folder.addFolder(entry.path, entry.permissions);
        }
    }
    Progress progress(job, msg("Writing the ported tree"), result.tree.size());
    parallelFor(result.tree.size(), [&](std::size_t index) {
        const TreeEntry& entry = result.tree[index];
        if (const auto ported = changed.find(entry.path); ported != changed.end()) {
            folder.addFile(entry.path, ported->second, entry.permissions);
        } else if (entry.kind == TreeEntry::Kind::File) {
            folder.addCopy(entry.path, project / entry.path, entry.permissions, job);
        } else if (entry.kind != TreeEntry::Kind::Folder) {
            folder.addLink(entry.path, entry.kind == TreeEntry::Kind::Link ? linkTargetOf(project, entry.path)
                                                                           : (project / entry.path).string());
        }
        progress.advance(1);
    });
    for (const PortedFile& file : result.files) {
        if (file.isNew && changed.contains(file.path)) {
            folder.addFile(file.path, changed[file.path], 0755);
        }
    }
}

/// Names hold the time to the second, so a run in the same second takes the next free one.
WrittenPort chooseFolders(const std::string& project, const PortDestination& destination) {
    for (std::time_t time = std::time(nullptr);; ++time) {
        const std::string suffix = fmt::format("_npu_{:%Y%m%d%H%M%S}", fmt::localtime(time));
        const std::string name =
            isAnyOf(fileName(project), {".", "..", ""}) ? resolved(project).filename().string() : fileName(project);
        WrittenPort folders{absolutePath(destination.output.value_or("output" + suffix) + "/" + name + suffix),
                            absolutePath(destination.reports + "/report" + suffix)};
        // A project named "report" would otherwise share its folder with the reports.
        folders.reports += folders.reports == folders.tree ? "_reports" : "";
        if (!pathExists(folders.tree) && !pathExists(folders.reports)) {
            return folders;
        }
    }
}

}  // namespace

void requireOutsideProject(const std::string& project, const PortDestination& destination) {
    for (const auto& [folder, option] :
         {std::pair(destination.output.value_or("."), "-o"), {destination.reports, "-r"}}) {
        if (isInside(resolved(folder), resolved(project))) {
            throw Error::in(
                resolved(folder).string(),
                msg("this is inside the project, which is never written to. Choose a folder outside it ({}).", option));
        }
    }
}

WrittenPort writePort(const PortResult& result, const Decisions& decisions, const PortDestination& destination,
                      const Job& job) {
    requireOutsideProject(result.request.input, destination);
    requireUnchanged(result);
    WrittenPort folders = chooseFolders(result.request.input, destination);
    StagedFolder tree(folders.tree);
    StagedFolder reports(folders.reports);
    parallelFor(2, [&](std::size_t task) {
        if (task == 0) {
            return fillTree(tree, result, changedFiles(result, decisions), job);
        }
        for (const auto& [name, content] : vendorReports(result, decisions)) {
            reports.addFile(name, content);
        }
    });
    requireUnchanged(result);
    job.throwIfCancelled();
    tree.publish();
    reports.publish();
    tree.keep();
    reports.keep();
    return folders;
}

std::string portPatch(const PortResult& result, const Decisions& decisions) {
    requireUnchanged(result);
    const std::map<std::string, std::string> changed = changedFiles(result, decisions);
    std::string patch;
    for (const PortedFile& file : result.files) {
        if (!changed.contains(file.path)) {
            continue;
        }
        const auto entry = std::ranges::lower_bound(result.tree, file.path, {}, &TreeEntry::path);
        const bool isExecutable = file.isNew || (entry != result.tree.end() && (entry->permissions & 0100U) != 0);
        patch += filePatch(file.path, file.source.encode(file.source.text()), changed.at(file.path), file.isNew,
                           isExecutable);
    }
    return patch;
}

}  // namespace npuwb
