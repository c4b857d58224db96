#include "core/porting/output/apply.h"

#include <fmt/chrono.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/secrets.h"
#include "core/base/strings.h"
#include "core/porting/output/staged_folder.h"
#include "core/porting/output/vendor_reports.h"
#include "core/porting/project_tree.h"
#include "core/source/patch.h"

namespace npuwb {

std::map<std::string, std::string> changedFiles(const PortResult& result, const Decisions& decisions) {
    std::map<std::string, std::string> changed;
    for (const PortedFile& file : result.files) {
        if (!isChangedByPort(result, file, decisions)) {
            continue;
        }
        try {
            const std::string text = reviewedText(result, file, decisions).text;
            changed[file.path] =
                decisions.edits.contains(file.path) ? portedBytesOf(file, text) : file.source.encode(text);
        } catch (const Error& error) {
            throw Error::in(file.path, joinMessages({error.message(), msg("Nothing was written.")}));
        }
    }
    return changed;
}

namespace {

bool isProgram(std::string_view text) {
    return text.starts_with("#!");
}

/// A file with a newer time stamp but the same bytes counts as unchanged.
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
        throw Error(msg("{} changed after the analysis, so nothing was written. Analyse the source code again.",
                        listOf(changed)));
    }
}

Access accessOf(const TreeEntry& entry, const std::string& original) {
    // If the file has an access control list, its group bits are only the list's mask. The list is not copied, so those
    // bits must not be copied either.
    const bool hasList = ::getxattr(original.c_str(), "system.posix_acl_access", nullptr, 0) > 0;
    return {hasList ? entry.permissions & 0700U : entry.permissions, entry.group};
}

/// The access for the top folder of a copy at `destination`. If a parent of the source folder keeps other users out,
/// the copy must keep them out too.
Access accessOfTop(const std::string& project, const std::string& destination) {
    struct stat status {};
    ::stat(project.c_str(), &status);
    Access access = accessOf(treeEntryOf({}, status), project);
    for (std::string above = parentFolder(project);
         !liesWithin(destination, above) && ::stat(above.c_str(), &status) == 0; above = parentFolder(above)) {
        if ((status.st_mode & S_IXOTH) == 0) {
            access.permissions &= (status.st_mode & S_IXGRP) != 0 && status.st_gid == access.group ? 0770U : 0700U;
        }
    }
    return access;
}

TreeCopy planPortedTree(const PortResult& result, const FileChoices& given,
                        const std::map<std::string, std::string>& changed, const Job& job) {
    const FileChoices choices = settledChoices(given, {result.request.input});
    for (const std::string& choice : choices.shared) {
        if (contains(choice, "=host:")) {
            throw Error::in(choice, msg("porting does not use a host. Give only the path."));
        }
    }
    for (const std::string& path : pathsNotEntered(choices)) {
        for (const auto& file : changed) {
            if (liesWithin(file.first, path)) {
                throw Error::in(
                    path,
                    msg("the port changes {}, so this must be copied. Name only the data files or folders inside it.",
                        file.first));
            }
        }
    }
    return planCopy(result.request.input, result.tree, choices, {.copiesOutsideLinks = true}, job);
}

void fillTree(const StagedFolder& folder, const PortResult& result, const TreeCopy& copy,
              const std::map<std::string, std::string>& changed, unsigned group, const std::string& destination,
              const Job& job) {
    const auto accessOfCopy = [&](const CopyEntry& entry) {
        return entry.isTarget ? accessOfTop(entry.source, destination) : accessOf(entry, entry.source);
    };
    for (const CopyEntry& entry : copy.entries) {
        if (entry.kind == TreeEntry::Kind::Folder) {
            folder.addFolder(entry.path, accessOfCopy(entry));
        }
    }
    Progress progress(job, msg("Writing the ported folder"), copy.bytes);
    parallelFor(copy.entries.size(), [&](std::size_t index) {
        const CopyEntry& entry = copy.entries[index];
        job.throwIfCancelled();
        if (const auto ported = changed.find(entry.path); ported != changed.end()) {
            folder.addFile(entry.path, ported->second, accessOfCopy(entry));
        } else if (entry.kind == TreeEntry::Kind::File) {
            folder.addCopy(entry.path, entry.source, accessOfCopy(entry), progress);
        } else if (entry.kind == TreeEntry::Kind::Link) {
            folder.addLink(entry.path, entry.source);
        }
    });
    for (const PortedFile& file : result.files) {
        if (file.isNew && changed.contains(file.path)) {
            folder.addFile(file.path, changed.at(file.path), {isProgram(changed.at(file.path)) ? 0755U : 0644U, group});
        }
    }
}

void noteLinks(WrittenPort& written, const TreeCopy& copy) {
    for (const LeftOut& entry : copy.leftOut) {
        if (entry.reason == LeftOutReason::Link) {
            written.linksLeftOut.push_back(entry.path);
        }
    }
    for (const CopyEntry& entry : copy.entries) {
        if (entry.kind == TreeEntry::Kind::Link && entry.source.starts_with('/')) {
            written.linksOut.push_back(entry.path);
        }
    }
}

/// The permissions for a file that quotes source code. They are the usual ones only if anyone may read all the source
/// files.
unsigned permissionsOfQuotes(const PortResult& result, const Access& top) {
    bool isOpen = (top.permissions & S_IXOTH) != 0;
    for (const TreeEntry& entry : result.tree) {
        const bool showsCode = entry.kind == TreeEntry::Kind::Folder ||
                               languageOfPath(entry.path) != SourceLanguage::Other ||
                               std::ranges::binary_search(result.files, entry.path, {}, &PortedFile::path);
        isOpen = isOpen && (!showsCode || (entry.permissions & S_IROTH) != 0);
    }
    return isOpen ? usualPermissions : ownerOnly;
}

/// Folder names contain the time in seconds, so a second run in the same second uses the next free second.
WrittenPort chooseFolders(const std::string& project, const PortDestination& destination) {
    for (std::time_t time = std::time(nullptr);; ++time) {
        const std::string suffix = fmt::format("_npu_{:%Y%m%d%H%M%S}", fmt::localtime(time));
        const std::string name =
            isAnyOf(fileName(project), {".", "..", ""}) ? fileName(realPath(project)) : fileName(project);
        WrittenPort folders{absolutePath(destination.output.value_or("output" + suffix) + "/" + name + suffix),
                            absolutePath(destination.reports + "/report" + suffix)};
        // A source folder named "report" would otherwise be written to the same folder as the reports.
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
        if (liesWithin(realPath(folder), realPath(project))) {
            throw Error::in(realPath(folder), msg("this is inside the source folder, and nothing is ever written "
                                                  "there. Choose a folder outside it ({}).",
                                                  option));
        }
    }
}

WrittenPort writePort(const PortResult& result, const Decisions& decisions, const PortDestination& destination,
                      const Job& job) {
    requireOutsideProject(result.request.input, destination);
    requireUnchanged(result);
    const std::map<std::string, std::string> changed = changedFiles(result, decisions);
    const TreeCopy copy = planPortedTree(result, destination.files, changed, job);
    const std::string project = realPath(result.request.input);
    WrittenPort folders = chooseFolders(result.request.input, destination);
    noteLinks(folders, copy);
    const Access top = accessOfTop(project, realPath(folders.tree));
    const Access reportsTop = accessOfTop(project, realPath(folders.reports));
    StagedFolder tree(folders.tree, top);
    StagedFolder reports(folders.reports, reportsTop);
    requireRoom(copy, copy.bytes, freeSpaceAt(parentFolder(folders.tree)),
                Message::verbatim(parentFolder(folders.tree)));
    parallelFor(2, [&](std::size_t task) {
        if (task == 0) {
            return fillTree(tree, result, copy, changed, top.group, realPath(folders.tree), job);
        }
        const Access access{permissionsOfQuotes(result, reportsTop) & 0644U, top.group};
        for (const auto& [name, content] : vendorReports(result, decisions)) {
            reports.addFile(name, name.ends_with(".txt") ? maskSecrets(content) : content, access);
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
        const bool isExecutable = file.isNew ? isProgram(changed.at(file.path))
                                             : entry != result.tree.end() && (entry->permissions & 0100U) != 0;
        patch += filePatch(file.path, file.source.encode(file.source.text()), changed.at(file.path), file.isNew,
                           isExecutable);
    }
    return patch;
}

void savePortPatch(const PortResult& result, const Decisions& decisions, const OutputFile& file) {
    const Access top = accessOfTop(realPath(result.request.input), realPath(file.path()));
    file.write(portPatch(result, decisions), permissionsOfQuotes(result, top));
}

Message describeLinks(const WrittenPort& written) {
    return joinMessages(
        {written.linksLeftOut.empty() ? Message()
                                      : msg("These links point to a parent of the source folder or to a home folder, "
                                            "and were left out: {}. To keep one, name it with --share.",
                                            listOf(written.linksLeftOut)),
         written.linksOut.empty() ? Message()
                                  : msg("These links point to the same files as the links in the source folder: {}.",
                                        listOf(written.linksOut))});
}

}  // namespace npuwb
