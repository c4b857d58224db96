#include "core/porting/project_tree.h"

#include <filesystem>

#include "core/base/strings.h"
#include "core/io/folder_walk.h"
#include "core/porting/port.h"

namespace npuwb {
namespace fs = std::filesystem;
namespace {

bool isCache(std::string_view name) {
    return isAnyOf(name, {"__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache", "lost+found"});
}

Message whyLeftOut(const fs::path& path, const struct stat& status) {
    const std::string name = path.filename();
    if (isAnyOf(name, {".git", ".hg", ".svn"})) {
        return msg("Version control data is not copied");
    }
    if (S_ISDIR(status.st_mode) || S_ISLNK(status.st_mode)) {
        const bool isEnvironment = pathExists(path / "pyvenv.cfg") || pathExists(path / "conda-meta") ||
                                   pathExists(path / "bin/activate") ||
                                   isAnyOf(name, {"site-packages", "node_modules", ".tox"});
        return isEnvironment ? msg("A virtual environment is not copied") : Message();
    }
    return S_ISREG(status.st_mode) ? Message() : msg("A pipe, socket or device is not copied");
}

bool holdsSources(const fs::path& folder, int levels, int& entriesLeft) {
    std::error_code ignored;
    for (fs::directory_iterator entry(folder, ignored), end; entry != end && entriesLeft-- > 0;
         entry.increment(ignored)) {
        if (entry->path().filename().string().starts_with('.') || entry->is_symlink(ignored)) {
            continue;
        }
        if (entry->is_directory(ignored) ? levels > 0 && holdsSources(entry->path(), levels - 1, entriesLeft)
                                         : languageOfSource(entry->path().string(), {}) != SourceLanguage::Other) {
            return true;
        }
    }
    return false;
}

}  // namespace

Finding makeFinding(std::string_view rule, const std::string& file, std::size_t line, Message what) {
    return {std::string(rule), ruleById(rule).level, file, line, std::move(what)};
}

bool looksLikeProject(const std::string& folder) {
    // Shallow first, so that a large data folder cannot hide the scripts beside it.
    for (int levels = 0; levels <= 4; ++levels) {
        if (int entriesLeft = 5000; holdsSources(folder, levels, entriesLeft)) {
            return true;
        }
    }
    return false;
}

TreeEntry treeEntryOf(const std::string& path, const struct stat& status) {
    using Kind = TreeEntry::Kind;
    const Kind kind = S_ISDIR(status.st_mode) ? Kind::Folder : S_ISLNK(status.st_mode) ? Kind::Link : Kind::File;
    // The set-user-ID bit is dropped, because on a copy it would give the rights of the user who made the copy.
    return {path, kind, status.st_mode & 0777U, status.st_gid, static_cast<std::uint64_t>(status.st_size)};
}

std::vector<TreeEntry> requireWhole(ProjectTree tree, const std::string& folder) {
    for (const Finding& finding : tree.findings) {
        if (finding.level == Level::Error) {
            throw Error::in(
                folder + "/" + finding.file,
                joinMessages({finding.message, msg("Make it readable, or name it with --leave-out.")}, ". "));
        }
    }
    return std::move(tree.entries);
}

ProjectTree walkProject(const std::string& folder, const Job& job, const std::set<std::string>& notEntered) {
    ProjectTree tree;
    Progress progress(job, msg("Listing the source folder"), 1);
    const auto add = [&](const std::string& path, const struct stat& status) {
        progress.advance(0);
        if (notEntered.contains(path)) {
            tree.entries.push_back(treeEntryOf(path, status));
            return false;
        }
        const fs::path full = fs::path(folder) / path;
        if (isCache(full.filename().string())) {
            return false;
        }
        if (const Message why = whyLeftOut(full, status); !why.empty()) {
            tree.findings.push_back(makeFinding("not-copied", path, 0, why));
            return false;
        }
        tree.entries.push_back(treeEntryOf(path, status));
        if (S_ISLNK(status.st_mode) && (languageOfSource(path, {}) != SourceLanguage::Other || isFolder(full))) {
            tree.findings.push_back(makeFinding(
                "not-copied", path, 0, msg("The files that this link points to are not ported through the link")));
        }
        return true;
    };
    const auto reportUnlistable = [&](const std::string& path, int code) {
        if (path.empty()) {
            throw cannotList(folder, code);
        }
        tree.findings.push_back(
            makeFinding("file-not-ported", path, 0, msg("It cannot be read: {}", systemReason(code))));
    };
    walkTree(folder, job, {add, reportUnlistable});
    std::ranges::sort(tree.entries, {}, &TreeEntry::path);
    std::ranges::sort(tree.findings, {}, &Finding::file);
    return tree;
}

}  // namespace npuwb
