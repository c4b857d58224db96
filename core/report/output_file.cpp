#include "core/report/output_file.h"

#include <filesystem>

#include "core/base/strings.h"
#include "core/io/file_patterns.h"
#include "core/io/folder_walk.h"
#include "core/report/document_json.h"

namespace npuwb {
namespace {

bool isOurReport(const std::string& path) {
    const Bytes file = openFile(path);
    std::string start = file->slice(0, 4096);
    // A PDF names its creator in UTF-16.
    std::erase(start, '\0');
    return (start.starts_with("%PDF") && contains(start, "/Creator (\xFE\xFFNPU Workbench")) ||
           (start.starts_with('{') && isSavedDocument(*file));
}

/// Whether the folder contains the file under any name. The folder's links are followed, as they are when it is read.
bool folderHolds(const std::string& folder, const std::string& path) {
    const std::string real = realPath(folder);
    bool holds = liesWithin(realPath(path), real) || liesWithin(realPath(parentFolder(absolutePath(path))), real);
    const auto look = [&](const FolderFiles& files) {
        holds = holds || std::ranges::any_of(files.names, [&](const std::string& name) {
                    return isSameFile(files.pathOf(name), path);
                });
        return !holds;
    };
    walkFolders(folder, {}, look);
    return holds;
}

}  // namespace

OutputFile::OutputFile(std::string path, std::vector<std::string> inputs)
    : path_(std::move(path)), inputs_(std::move(inputs)) {
    std::erase(inputs_, "");
    requireNoInput();
}

OutputFile OutputFile::withSuffix(std::string_view suffix) const {
    return {path_ + std::string(suffix), inputs_};
}

OutputFile OutputFile::alsoSparing(const std::vector<std::string>& inputs) const {
    std::vector<std::string> all = inputs_;
    all.insert(all.end(), inputs.begin(), inputs.end());
    return {path_, all};
}

void OutputFile::write(std::string_view content, unsigned permissions) const {
    requireNoInput();
    writeFile(path_, content, permissions);
}

void OutputFile::requireNoInput() const {
    std::error_code ignored;
    const bool replaces = std::filesystem::is_regular_file(path_, ignored);
    std::vector<std::string> inputs;
    for (const std::string& input : inputs_) {
        for (const PatternMatch& match :
             isPattern(input) ? matchPattern(input) : std::vector<PatternMatch>{{input, ""}}) {
            inputs.push_back(match.path);
        }
    }
    for (const std::string& input : inputs) {
        if (isSameFile(input, path_)) {
            throw Error::in(path_, msg("this is one of the inputs, and is never overwritten. Choose another name."));
        }
        if (replaces && isFolder(input) && !isOurReport(path_) && folderHolds(input, path_)) {
            throw Error::in(path_, msg("this file is in the input folder {}, and is never overwritten. Choose "
                                       "another name, or a place outside that folder.",
                                       input));
        }
    }
}

}  // namespace npuwb
