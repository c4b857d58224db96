#include "core/source/tree_diff.h"

#include <filesystem>
#include <optional>
#include <set>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/io/files.h"
#include "core/io/folder_walk.h"
#include "core/source/patch.h"
#include "core/source/source_text.h"

namespace npuwb {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t largestText = std::size_t{8} << 20;

/// A file or a link on one side; neither if it is missing there.
struct Side {
    Bytes file;
    std::optional<std::string> link;

    bool exists() const { return file || link; }
    std::size_t size() const { return file ? file->size() : 0; }
    std::string bytes() const { return file ? file->slice(0, file->size()) : std::string(); }
};

std::set<std::string> listFiles(const std::string& root, const Job& job) {
    std::set<std::string> paths;
    const auto note = [&](const std::string& path, const struct stat& status) {
        if (fileName(path) == ".git") {
            return false;
        }
        if (S_ISLNK(status.st_mode) || S_ISREG(status.st_mode)) {
            paths.insert(path);
        }
        return true;
    };
    walkTree(root, job,
             {note, [&](const std::string& folder, int code) { throw cannotList(fs::path(root) / folder, code); }});
    return paths;
}

Side openSide(const std::string& root, const std::set<std::string>& listed, const std::string& path) {
    if (!listed.contains(path)) {
        return {};
    }
    const fs::path full = fs::path(root) / path;
    return fs::is_symlink(full) ? Side{.link = fs::read_symlink(full)} : Side{.file = openFile(full)};
}

bool areIdentical(const Side& before, const Side& after, const Job& job) {
    constexpr std::size_t step = std::size_t{1} << 20;
    if (before.exists() != after.exists() || before.link != after.link || before.size() != after.size()) {
        return false;
    }
    for (std::size_t offset = 0; offset < before.size(); offset += step) {
        job.throwIfCancelled();
        const std::size_t length = std::min(step, before.size() - offset);
        if (before.file->slice(offset, length) != after.file->slice(offset, length)) {
            return false;
        }
    }
    return true;
}

Message hiddenDifference(const SourceText& before, const SourceText& after, const LineDiff& lines) {
    if (before.text() == after.text()) {
        return msg("Only the encoding or the byte order mark differs.");
    }
    if (lines.added + lines.removed == 0) {
        return msg("Only the line ends differ.");
    }
    const auto usesCr = [](const SourceText& source) { return source.text().find('\r') != std::string::npos; };
    return lines.before.count() > 1 && lines.after.count() > 1 && usesCr(before) != usesCr(after)
               ? msg("The line ends differ too.")
               : Message();
}

std::optional<FileDiff> diffFile(const std::string& path, const Side& before, const Side& after, const Job& job) {
    if (areIdentical(before, after, job)) {
        return std::nullopt;
    }
    const FileChange change = !before.exists()  ? FileChange::Added
                              : !after.exists() ? FileChange::Removed
                                                : FileChange::Changed;
    const auto withoutRows = [&](const Message& note) {
        return FileDiff{path, change, std::make_shared<const LineDiff>(), false, note};
    };
    if (before.link || after.link) {
        return withoutRows(msg("A link to {}, which is not followed.", after.link ? *after.link : *before.link));
    }
    if (std::max(before.size(), after.size()) > largestText) {
        return withoutRows(msg("Larger than {} MiB, so not compared line by line.", largestText >> 20));
    }
    const std::string oldBytes = before.bytes();
    const std::string newBytes = after.bytes();
    SourceText oldText;
    SourceText newText;
    try {
        oldText = SourceText::decode(oldBytes, job.encoding);
        newText = SourceText::decode(newBytes, job.encoding);
    } catch (const Error&) {
        return withoutRows(msg("A binary file, so not compared line by line."));
    }
    const auto lines = std::make_shared<const LineDiff>(diffLines(oldText.text(), newText.text()));
    return FileDiff{.path = path,
                    .change = change,
                    .lines = lines,
                    .note = change == FileChange::Changed ? hiddenDifference(oldText, newText, *lines)
                            : lines->rows.empty()         ? msg("An empty file.")
                                                          : Message(),
                    .patch = change == FileChange::Removed ? removalPatch(path, oldBytes)
                                                           : filePatch(path, oldBytes, newBytes, !before.exists())};
}

std::vector<std::optional<FileDiff>> diffFolders(const std::string& before, const std::string& after, const Job& job) {
    const std::set<std::string> oldPaths = listFiles(before, job);
    const std::set<std::string> newPaths = listFiles(after, job);
    std::vector<std::string> paths;
    std::ranges::set_union(oldPaths, newPaths, std::back_inserter(paths));
    std::vector<std::optional<FileDiff>> files(paths.size());
    Progress progress(job, msg("Comparing files"), paths.size());
    parallelFor(paths.size(), [&](std::size_t i) {
        files[i] = diffFile(paths[i], openSide(before, oldPaths, paths[i]), openSide(after, newPaths, paths[i]), job);
        progress.advance(1);
    });
    return files;
}

}  // namespace

std::string_view fileChangeId(FileChange change) {
    return change == FileChange::Added ? "added" : change == FileChange::Removed ? "removed" : "changed";
}

Message fileChangeWord(FileChange change) {
    return change == FileChange::Added ? msg("added") : change == FileChange::Removed ? msg("removed") : msg("changed");
}

TreeDiff diffTrees(const std::string& before, const std::string& after, const Job& job) {
    for (const std::string& path : {before, after}) {
        if (!pathExists(path)) {
            throw Error::in(path, msg("there is no such file or folder. Check the path."));
        }
    }
    if (isFolder(before) != isFolder(after)) {
        throw Error(msg("{} is a folder and {} is a file. Give two files or two folders.",
                        isFolder(before) ? before : after, isFolder(before) ? after : before));
    }
    TreeDiff diff{before, after};
    for (std::optional<FileDiff>& file :
         isFolder(before) ? diffFolders(before, after, job)
                          : std::vector{diffFile(fileName(before), {openFile(before)}, {openFile(after)}, job)}) {
        if (file) {
            diff.files.push_back(std::move(*file));
        } else {
            ++diff.identical;
        }
    }
    return diff;
}

Message describe(const TreeDiff& diff) {
    std::size_t added = 0;
    std::size_t removed = 0;
    for (const FileDiff& file : diff.files) {
        added += file.lines->added;
        removed += file.lines->removed;
    }
    return diff.files.empty() ? msg("No differences")
                              : plural(diff.files.size(), "{} file differs (lines: +{} −{})",
                                       "{} files differ (lines: +{} −{})", diff.files.size(), added, removed);
}

Json toJson(const TreeDiff& diff) {
    Json files = Json::array();
    for (const FileDiff& file : diff.files) {
        Json rows = Json::array();
        for (const DiffRow& row : file.lines->rows) {
            const auto side = [](const TextLines& lines, std::size_t line) {
                return line == 0 ? Json() : Json{{"line", line}, {"text", lines.at(line)}};
            };
            if (row.isChanged) {
                rows.push_back(
                    {{"before", side(file.lines->before, row.before)}, {"after", side(file.lines->after, row.after)}});
            }
        }
        files.push_back({{"path", file.path},
                         {"status", fileChangeId(file.change)},
                         {"text", file.isText},
                         {"added", file.lines->added},
                         {"removed", file.lines->removed},
                         {"note", file.note.empty() ? Json() : Json(file.note.text())},
                         {"rows", rows}});
    }
    return {{"before", diff.before}, {"after", diff.after}, {"identical", diff.identical}, {"files", files}};
}

Options optionsOf(DiffCommand& command) {
    return {{"A", pathValue(&command.before), "PATH", msg("The original file or folder")},
            {"B", pathValue(&command.after), "PATH", msg("The changed file or folder")}};
}

}  // namespace npuwb
