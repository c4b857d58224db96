#include "core/runs/upload_list.h"

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/io/user_folders.h"
#include "core/porting/output/private_files.h"
#include "core/porting/project_tree.h"

namespace npuwb {
namespace {

/// Our own loaders only read a model and its inputs, so on this machine those files are used without a copy.
bool isCopiedAsTree(const Upload& upload, bool isHere) {
    return isFolder(upload.path) && (upload.isSourceTree || !isHere);
}

std::vector<TreeEntry> entriesToUpload(const std::string& folder, const FileChoices& choices, const Job& job) {
    if (isCommonGround(folder)) {
        throw Error::in(folder, msg("this is a home folder, or another folder that contains more than your code, and a "
                                    "run would copy all of it. Move your code into a separate folder."));
    }
    return requireWhole(walkProject(folder, job, pathsNotEntered(choices)), folder);
}

void addTree(UploadList& list, const Upload& upload, TreeCopy copy) {
    list.entries.push_back({{.path = upload.name, .kind = TreeEntry::Kind::Folder}});
    for (CopyEntry entry : copy.entries) {
        entry.path = upload.name + "/" + entry.path;
        list.entries.push_back(std::move(entry));
    }
    list.leftOut.insert(list.leftOut.end(), copy.leftOut.begin(), copy.leftOut.end());
    list.bytes += copy.bytes;
    list.sourceBytes += upload.isSourceTree ? copy.bytes : 0;
    if (copy.bytes >= list.largest.bytes) {
        list.largest = std::move(copy);
    }
}

void addFile(UploadList& list, const Upload& upload, bool isHere) {
    const CopyEntry entry{{.path = upload.name,
                           .kind = isHere ? TreeEntry::Kind::Link : TreeEntry::Kind::File,
                           .size = isHere ? 0 : stampOf(upload.path).size},
                          upload.path};
    list.entries.push_back(entry);
    list.bytes += entry.size;
}

}  // namespace

UploadList listUploads(const std::vector<Upload>& uploads, const FileChoices& choices, bool isHere, const Job& job) {
    std::map<std::string, std::vector<TreeEntry>> trees;
    // One set for all folders, since a ported folder has the original's files but not its git repository.
    std::set<std::string> ignored;
    std::vector<std::string> ignoredData;
    for (const Upload& upload : uploads) {
        if (isCopiedAsTree(upload, isHere)) {
            trees[upload.path] = entriesToUpload(upload.path, choices, job);
            ignored.merge(hiddenAndIgnored(upload.path, trees[upload.path], job));
        }
    }
    for (const auto& [folder, entries] : trees) {
        for (const TreeEntry& entry : entries) {
            if (ignored.contains(entry.path) && looksLikeData(entry)) {
                ignoredData.push_back(entry.path);
            }
        }
    }
    const auto withhold = [&](const TreeEntry& entry, const std::string& file) -> std::optional<LeftOutReason> {
        if (isKnownSecret(entry, file) || (entry.kind == TreeEntry::Kind::Link && leadsToSecret(realPath(file)))) {
            return LeftOutReason::Secret;
        }
        if (!ignored.contains(entry.path)) {
            return std::nullopt;
        }
        const auto isBelow = [&](const std::string& path) { return liesWithin(path, entry.path); };
        return std::ranges::any_of(ignoredData, isBelow) ? LeftOutReason::IgnoredData : LeftOutReason::Ignored;
    };
    UploadList list;
    for (const Upload& upload : uploads) {
        if (isCopiedAsTree(upload, isHere)) {
            addTree(list, upload, planCopy(upload.path, trees.at(upload.path), choices, {.withhold = withhold}, job));
        } else {
            addFile(list, upload, isHere);
        }
    }
    std::ranges::stable_sort(list.leftOut, {}, &LeftOut::path);
    list.leftOut.erase(std::ranges::unique(list.leftOut, {}, &LeftOut::path).begin(), list.leftOut.end());
    return list;
}

}  // namespace npuwb
