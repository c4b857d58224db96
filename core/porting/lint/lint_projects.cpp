#include "core/porting/lint/lint_projects.h"

#include <deque>
#include <filesystem>
#include <set>

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/io/user_folders.h"
#include "core/porting/project_tree.h"
#include "core/porting/source_reading.h"

namespace npuwb {
namespace fs = std::filesystem;
namespace {

bool isPythonPath(const std::string& path) {
    return languageOfPath(path) == SourceLanguage::Python;
}

bool isMarkedAsRoot(const fs::path& folder) {
    return std::ranges::any_of(std::array{"requirements.txt", "pyproject.toml", "setup.py"},
                               [&](const char* name) { return pathExists(folder / name); });
}

bool holdsProjectFiles(const fs::path& folder) {
    if (isMarkedAsRoot(folder) || pathExists(folder / "__init__.py")) {
        return true;
    }
    std::size_t signs = 0;
    std::size_t folders = 0;
    std::error_code ignored;
    for (fs::directory_iterator entry(folder, ignored), end; entry != end; entry.increment(ignored)) {
        const std::string name = entry->path().filename();
        signs += isPythonPath(name) || isAnyOf(name, {"src", "scripts"}) ? 1 : 0;
        folders += entry->is_directory(ignored) ? 1 : 0;
    }
    // One stray script among dozens of folders does not make them one source folder.
    constexpr std::size_t mostFoldersForOneSign = 25;
    return signs > 0 && folders <= signs * mostFoldersForOneSign;
}

/// Distinguishes a source folder from a folder that only contains several source folders.
class ProjectFinder {
public:
    /// The source folder of a file in `folder`, which is `given` or is below it.
    fs::path projectOf(const fs::path& given, const fs::path& folder) {
        fs::path current = given;
        if (const fs::path above = projectAround(given); above != given || isProjectFolder(given)) {
            return above;
        }
        for (const fs::path& part : folder.lexically_relative(given)) {
            if (part != "." && isProjectFolder(current /= part)) {
                break;
            }
        }
        return current;
    }

private:
    bool isProjectFolder(const fs::path& folder) {
        const auto [known, isNew] = isProjectFolder_.try_emplace(folder, false);
        known->second = isNew ? holdsProjectFiles(folder) : known->second;
        return known->second;
    }

    /// Goes up while the parent folders belong to the same code. It skips one parent that contains only folders.
    fs::path projectAround(const fs::path& start) {
        const auto [known, isNew] = projectAround_.try_emplace(start, start);
        int gap = 0;
        for (fs::path folder = start; isNew && gap < 2 && !isMarkedAsRoot(folder) && !pathExists(folder / ".git");) {
            folder = folder.parent_path();
            if (isCommonGround(folder)) {
                break;
            }
            gap = isProjectFolder(folder) ? 0 : gap + 1;
            known->second = gap == 0 ? folder : known->second;
        }
        return known->second;
    }

    std::map<fs::path, bool> isProjectFolder_;
    std::map<fs::path, fs::path> projectAround_;
};

/// The files nearest to the top come first. Their number is limited, because a script may be next to a large data set.
std::vector<std::string> otherFilesOf(const LintProject& project, const Job& job) {
    constexpr std::size_t mostFiles = 2000;
    int entriesLeft = 50000;
    const bool descends = !isCommonGround(project.folder) && holdsProjectFiles(project.folder);
    std::vector<std::string> files;
    for (std::deque<fs::path> pending = {""}; !pending.empty() && entriesLeft > 0; pending.pop_front()) {
        job.throwIfCancelled();
        std::error_code ignored;
        for (fs::directory_iterator entry(project.folder / pending.front(), ignored), end;
             entry != end && entriesLeft-- > 0 && files.size() < mostFiles; entry.increment(ignored)) {
            const std::string name = entry->path().filename();
            const fs::path path = pending.front() / name;
            if (entry->is_regular_file(ignored) && isPythonPath(name) && !project.judged.contains(path)) {
                files.push_back(path);
            } else if (descends && entry->is_directory(ignored) && !entry->is_symlink(ignored) &&
                       !name.starts_with('.') && !isAnyOf(name, {"site-packages", "node_modules"})) {
                pending.push_back(path);
            }
        }
    }
    std::ranges::sort(files);
    return files;
}

std::string shownPath(const std::string& folder, const std::string& path) {
    return (fs::path(folder) / path).lexically_normal();
}

/// Relative to the folder.
std::vector<std::string> sourceFilesIn(const std::string& folder, std::vector<Finding>& findings, const Job& job) {
    ProjectTree tree = walkProject(folder, job);
    const std::size_t known = findings.size();
    for (Finding& finding : tree.findings) {
        if (finding.level == Level::Error) {
            findings.push_back(
                makeFinding("file-not-read", shownPath(folder, finding.file), 0, std::move(finding.message)));
        }
    }
    // Links come last, so that a file is named by its own path.
    std::ranges::stable_partition(tree.entries,
                                  [](const TreeEntry& entry) { return entry.kind != TreeEntry::Kind::Link; });
    std::vector<std::string> files;
    for (TreeEntry& entry : tree.entries) {
        if (languageOfFile(folder, entry) != SourceLanguage::Other) {
            files.push_back(std::move(entry.path));
        }
    }
    if (files.empty() && findings.size() == known) {
        throw Error::in(folder, msg("it contains no Python source. Give the folder of the scripts."));
    }
    return files;
}

}  // namespace

LintProjects findLintProjects(const std::vector<std::string>& paths, const Job& job) {
    LintProjects found;
    ProjectFinder finder;
    std::map<fs::path, LintProject> projects;
    std::set<fs::path> seen;
    for (const std::string& path : paths) {
        if (!pathExists(path)) {
            throw Error::in(path, msg("there is no such file or folder. Check the path."));
        }
        const bool isWhole = isFolder(path);
        if (!isWhole && languageOfFile(path) == SourceLanguage::Other) {
            throw Error::in(
                path, msg("this is not a Python or C++ file. Give files that end in .py, .ipynb or .cpp, or folders."));
        }
        std::error_code ignored;
        const fs::path given = fs::canonical(isWhole ? fs::path(path) : fs::absolute(path).parent_path(), ignored);
        for (const std::string& name :
             isWhole ? sourceFilesIn(path, found.findings, job) : std::vector{fileName(path)}) {
            const fs::path file = given / name;
            if (seen.insert(fs::is_symlink(file, ignored) && pathExists(file) ? fs::canonical(file, ignored) : file)
                    .second) {
                const fs::path folder = finder.projectOf(given, file.parent_path());
                projects[folder].judged[file.lexically_relative(folder)] = isWhole ? shownPath(path, name) : path;
            }
        }
    }
    for (auto& [folder, project] : projects) {
        project.folder = folder;
        project.others = otherFilesOf(project, job);
        found.projects.push_back(std::move(project));
    }
    return found;
}

}  // namespace npuwb
