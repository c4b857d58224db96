#include "core/porting/output/tree_copy.h"

#include <filesystem>
#include <map>

#include "core/base/number_format.h"
#include "core/base/strings.h"
#include "core/io/user_folders.h"
#include "core/porting/output/private_files.h"
#include "core/porting/project_tree.h"

namespace npuwb {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view placeOnHostMark = "=host:";

std::string pathOfChoice(const std::string& choice) {
    return choice.substr(0, choice.find(placeOnHostMark));
}

/// The path relative to the source folder, which is itself ".". Empty if the folder has no such entry.
std::string entryAt(const fs::path& path, const std::string& project) {
    // If the last part is a link, the user means the link itself and not its target.
    const std::string entry = isLink(path) ? (realPath(path.parent_path()) / path.filename()).string() : realPath(path);
    const bool isThere = liesWithin(entry, project) && (pathExists(entry) || isLink(entry));
    return isThere ? fs::path(entry).lexically_relative(project).string() : "";
}

std::string entryNamedBy(const std::string& choice, const std::vector<std::string>& projects) {
    const std::string given = pathOfChoice(choice);
    for (const bool isFromTop : {true, false}) {
        for (const std::string& project : projects) {
            const std::string path = absolutePath(isFromTop ? (fs::path(project) / given).string() : given);
            if (std::string entry = given.empty() ? "" : entryAt(path, realPath(project)); !entry.empty()) {
                return entry;
            }
        }
    }
    // The path may go through a link that points outside the source folder.
    const fs::path behind = fs::path(absolutePath("/" + given)).relative_path();
    for (const std::string& project : projects) {
        if (!given.starts_with('/') && !behind.empty() && !isAmong(fs::path(".."), behind) &&
            pathExists(project / behind)) {
            return behind;
        }
    }
    throw Error::in(choice,
                    msg("this path is not in any folder that is copied. Give the path relative to the source folder."));
}

/// From each entry to the choice that names it.
std::map<std::string, std::string> byEntry(const std::vector<std::string>& choices) {
    std::map<std::string, std::string> named;
    for (const std::string& choice : choices) {
        named.emplace(pathOfChoice(choice), choice);
    }
    return named;
}

Error tooLarge(const TreeCopy& copy, const Message& problem) {
    std::map<std::string, std::uint64_t> sizes;
    for (const CopyEntry& entry : copy.entries) {
        sizes[entry.path.substr(0, entry.path.find('/'))] += entry.kind == TreeEntry::Kind::File ? entry.size : 0;
    }
    std::vector<std::pair<std::string, std::uint64_t>> parts(sizes.begin(), sizes.end());
    std::ranges::stable_sort(parts, std::greater(), [](const auto& part) { return part.second; });
    Choice largest{"--share"};
    std::vector<std::string> shown;
    for (const auto& [name, size] : parts) {
        if (shown.empty() || (shown.size() < 5 && size >= copy.bytes / 10)) {
            largest.values.push_back(name);
            shown.push_back(name + " (" + formatBytes(size) + ")");
        }
    }
    return Error(joinMessages({problem, msg("Its largest parts are: {}. Name them with --share PATH to link to the "
                                            "original, or with --leave-out PATH.",
                                            listOf(shown))}),
                 largest);
}

class CopyPlanner {
public:
    CopyPlanner(const std::string& project, const FileChoices& choices, const CopyRules& rules, const Job& job)
        : project_(realPath(project)),
          copied_(byEntry(choices.copied)),
          shared_(byEntry(choices.shared)),
          omitted_(byEntry(choices.omitted)),
          rules_(rules),
          job_(job) {}

    TreeCopy plan(const std::vector<TreeEntry>& entries) {
        folders_[""].isNamed = copied_.contains(".");
        addAll({project_, ""}, entries);
        for (const auto* named : {&copied_, &shared_}) {
            for (const auto& [path, choice] : *named) {
                if (path != "." && !reached_.contains(path) && pathExists(project_ + "/" + path)) {
                    throw Error::in(
                        choice, msg("this path is not copied. It is inside version control data, a virtual environment "
                                    "or a cache, or inside a folder or link that is shared or left out."));
                }
            }
        }
        if (unnamedBytes_ > largestUnnamedCopy) {
            throw tooLarge(copy_, msg("A copy of {} needs {}, and the limit is {} unless you name the data with "
                                      "--copy PATH.",
                                      project_, formatBytes(copy_.bytes), formatBytes(largestUnnamedCopy)));
        }
        return std::move(copy_);
    }

private:
    /// The source folder, or the target of a link that is copied.
    struct Origin {
        std::string folder;
        /// The prefix of its entries' paths in the copy.
        std::string prefix;
    };

    /// The state that a folder's entries inherit from it.
    struct Standing {
        bool isNamed = false;
        /// Set if the folder would be left out, and is in the copy only because the user named something inside it.
        std::optional<LeftOutReason> withheld;
        /// Why the folder would have been left out if the user had not named it. That reason then does not apply to
        /// anything inside it.
        std::optional<LeftOutReason> overruled;
    };

    void addAll(const Origin& origin, const std::vector<TreeEntry>& entries) {
        origins_.push_back(origin);
        for (const TreeEntry& found : entries) {
            job_.throwIfCancelled();
            CopyEntry entry{found, origin.folder + "/" + found.path};
            entry.path = origin.prefix + found.path;
            if (const auto parent = folders_.find(parentFolder(entry.path)); parent != folders_.end()) {
                add(std::move(entry), parent->second);
            }
        }
    }

    void add(CopyEntry entry, Standing standing) {
        if (copied_.contains(entry.path) || shared_.contains(entry.path)) {
            reached_.insert(entry.path);
        }
        if (omitted_.contains(entry.path)) {
            return copy_.leftOut.push_back({entry.path, LeftOutReason::Named});
        }
        if (const auto shared = shared_.find(entry.path); shared != shared_.end()) {
            const std::size_t mark = shared->second.find(placeOnHostMark);
            entry.isShared = true;
            return addLink(entry, mark == std::string::npos ? realPath(entry.source) : shared->second.substr(mark + 1));
        }
        if (!standing.withheld && standing.overruled != LeftOutReason::Secret && rules_.withhold) {
            standing.withheld = rules_.withhold(entry, entry.source);
            if (standing.overruled && standing.withheld != LeftOutReason::Secret) {
                standing.withheld.reset();
            }
        }
        if (copied_.contains(entry.path)) {
            standing = {.isNamed = true, .overruled = standing.withheld ? standing.withheld : standing.overruled};
        }
        if (standing.withheld && !holdsNamed(entry.path)) {
            copy_.leftOut.push_back({entry.path, *standing.withheld});
        } else if (entry.kind == TreeEntry::Kind::Link) {
            followLink(entry, standing);
        } else {
            addContent(std::move(entry), standing);
        }
    }

    bool holdsNamed(const std::string& folder) const {
        const auto isBelow = [&](const auto& named) { return liesWithin(named.first, folder); };
        return std::ranges::any_of(copied_, isBelow) || std::ranges::any_of(shared_, isBelow);
    }

    void addContent(CopyEntry entry, const Standing& standing) {
        if (entry.kind == TreeEntry::Kind::Folder) {
            folders_[entry.path] = standing;
        } else {
            copy_.bytes += entry.size;
            unnamedBytes_ += standing.isNamed ? 0 : entry.size;
        }
        copy_.entries.push_back(std::move(entry));
    }

    void addLink(CopyEntry entry, std::string target) {
        entry.kind = TreeEntry::Kind::Link;
        entry.source = std::move(target);
        copy_.entries.push_back(std::move(entry));
    }

    void followLink(const CopyEntry& link, const Standing& standing) {
        const std::string target = realPath(link.source);
        // git-annex keeps the content of large files in the version control data, which is not copied.
        const bool isAnnexed = contains(target, "/.git/annex/objects/") && liesWithin(target, project_);
        if (copied_.contains(link.path) || (isAnnexed && pathExists(target))) {
            return addTarget(link.path, target, standing);
        }
        for (const Origin& known : origins_) {
            if (liesWithin(target, known.folder) && !isAnnexed) {
                const fs::path inCopy = ("/" + known.prefix) / fs::path(target).lexically_relative(known.folder);
                return addLink(link, inCopy.lexically_normal().lexically_relative("/" + parentFolder(link.path)));
            }
        }
        std::error_code ignored;
        const bool isTooWide =
            liesWithin(project_, target) || liesWithin(link.source, target) || isCommonGround(target);
        if (!rules_.copiesOutsideLinks || (isTooWide && isFolder(target))) {
            copy_.leftOut.push_back({link.path, LeftOutReason::Link});
        } else if ((isFolder(target) || fs::is_regular_file(target, ignored)) && !leadsToSecret(target)) {
            addTarget(link.path, target, standing);
        } else {
            // The link is kept as a link, because it may be valid on the server. A copy of a secret under the link's
            // name would not be recognised as a secret.
            addLink(link, target);
        }
    }

    void addTarget(const std::string& path, const std::string& target, const Standing& standing) {
        struct stat status {};
        if (::stat(target.c_str(), &status) != 0 || !(S_ISDIR(status.st_mode) || S_ISREG(status.st_mode)) ||
            liesWithin(project_, target) || isCommonGround(target)) {
            throw Error::in(
                project_ + "/" + path,
                msg("this link points to {}, which cannot be copied. Name it with --share or --leave-out.", target));
        }
        addContent({treeEntryOf(path, status), target, false, true}, standing);
        if (S_ISDIR(status.st_mode)) {
            std::set<std::string> notEntered;
            for (const auto* named : {&shared_, &omitted_}) {
                for (const auto& below : *named) {
                    if (below.first.starts_with(path + "/")) {
                        notEntered.insert(below.first.substr(path.size() + 1));
                    }
                }
            }
            addAll({target, path + "/"}, requireWhole(walkProject(target, job_, notEntered), project_ + "/" + path));
        }
    }

    std::string project_;
    std::map<std::string, std::string> copied_;
    std::map<std::string, std::string> shared_;
    std::map<std::string, std::string> omitted_;
    const CopyRules& rules_;
    const Job& job_;
    /// The folders that are in the copy.
    std::map<std::string, Standing> folders_;
    /// The entries that the user named and that the walk has found.
    std::set<std::string> reached_;
    std::vector<Origin> origins_;
    TreeCopy copy_;
    std::uint64_t unnamedBytes_ = 0;
};

}  // namespace

FileChoices settledChoices(FileChoices choices, const std::vector<std::string>& projects) {
    std::map<std::string, const void*> namedBy;
    for (std::vector<std::string>* list : {&choices.copied, &choices.shared, &choices.omitted}) {
        for (std::string& choice : *list) {
            const std::string entry = entryNamedBy(choice, projects);
            if (namedBy.emplace(entry, list).first->second != list) {
                throw Error::in(choice, msg("it is named twice. Choose one of --copy, --share and --leave-out."));
            }
            if (entry == "." && list != &choices.copied) {
                throw Error::in(choice,
                                msg("the whole source folder cannot be shared or left out. Name a part of it."));
            }
            choice.replace(0, pathOfChoice(choice).size(), entry);
        }
    }
    return choices;
}

std::set<std::string> pathsNotEntered(const FileChoices& choices) {
    std::set<std::string> paths(choices.omitted.begin(), choices.omitted.end());
    std::ranges::transform(choices.shared, std::inserter(paths, paths.end()), pathOfChoice);
    return paths;
}

TreeCopy planCopy(const std::string& project, const std::vector<TreeEntry>& entries, const FileChoices& choices,
                  const CopyRules& rules, const Job& job) {
    return CopyPlanner(project, choices, rules, job).plan(entries);
}

void requireRoom(const TreeCopy& copy, std::uint64_t needed, std::uint64_t available, const Message& place) {
    if (needed + needed / 20 > available) {
        throw tooLarge(copy, msg("No space left in {}: the copy needs {}, and {} is free.", place, formatBytes(needed),
                                 formatBytes(available)));
    }
}

Options optionsOf(FileChoices& files) {
    return {{"--copy", &files.copied, "PATH", msg("Copy this part of the source folder, whatever its size or kind"),
             "copy"},
            {"--share", &files.shared, "PATH", msg("Link to this part instead; writing there changes the original"),
             "share"},
            {"--leave-out", &files.omitted, "PATH", msg("Do not copy this part"), "leave_out"}};
}

}  // namespace npuwb
