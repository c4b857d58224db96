#include "core/accuracy/pairing/input.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/strings.h"
#include "core/io/file_patterns.h"
#include "core/io/folder_walk.h"
#include "core/io/pipe.h"
#include "core/io/sha256.h"

namespace npuwb {
namespace {

/// Logs, code, notes, checkpoints and the timings of ais_bench are not results. Any other file in a folder may be one.
bool mayHoldResults(const std::string& name) {
    return !isAnyOf(fileExtension(name),
                    {".log", ".md", ".py", ".pyc", ".ipynb", ".sh", ".yaml", ".yml", ".cfg", ".ini", ".pdf", ".html",
                     ".npuwb", ".ckpt", ".index", ".meta", ".lock", ".pbtxt"}) &&
           !(isDigit(name.front()) && name.ends_with("_summary.json")) && !name.ends_with("sumary.json") &&
           !name.ends_with(".pdf.json") && !contains(name, ".tfevents.") && !contains(name, ".data-0") &&
           !lowerCase(name).starts_with("readme") &&
           !isAnyOf(name, {"checkpoint", "fusion_result.json", "nohup.out", "Thumbs.db"}) && !name.starts_with("~$");
}

void listFolderInto(const std::string& folder, const std::string& prefix, std::vector<PatternMatch>& found,
                    const Job& job) {
    const std::vector<Message> problems = walkFolders(folder, job, [&](const FolderFiles& files) {
        for (const std::string& name : files.names) {
            const std::string path = files.pathOf(name);
            if (mayHoldResults(name)) {
                found.push_back({path, prefix + path.substr(path.find_first_not_of('/', folder.size()))});
            }
        }
        return true;
    });
    if (!problems.empty()) {
        throw Error(problems.front());
    }
}

std::vector<PatternMatch> listFilesOf(const Input& input, const Job& job) {
    std::vector<PatternMatch> found;
    for (const PatternMatch& match :
         input.isPattern ? matchPattern(input.path) : std::vector<PatternMatch>{{input.path, ""}}) {
        if (isFolder(match.path)) {
            listFolderInto(match.path, match.star.empty() ? "" : match.star + "/", found, job);
        } else {
            found.push_back(match);
        }
    }
    std::ranges::sort(found, naturalLess, &PatternMatch::path);
    return found;
}

}  // namespace

bool Input::isUnchanged() const {
    return piped || (std::ranges::equal(files, stamps, {}, stampOf) &&
                     (content || std::ranges::equal(listFilesOf(*this, {}), files, {}, &PatternMatch::path)));
}

void Input::requireUnchanged() const {
    if (!isUnchanged()) {
        throw Error::in(
            path, msg("it changed after it was opened. Wait until it is completely written, then compare again."));
    }
}

InputPointer openInput(const std::string& path, const Job& job) {
    Input input{.path = path, .isPattern = isPattern(path)};
    if (input.isPattern || isFolder(path)) {
        for (const auto& [file, name] : listFilesOf(input, job)) {
            input.files.push_back(file);
            input.names.push_back(name);
            input.bytes += input.stamps.emplace_back(stampOf(file)).size;
        }
        if (input.files.empty()) {
            throw Error::in(path, input.isPattern
                                      ? msg("no file matches this pattern. Check the folder and the name.")
                                      : msg("the folder is empty or has no prediction files (.npy, .npz, .bin, .json, "
                                            ".csv or .txt). Choose the folder that contains them."));
        }
    } else {
        input.files = {path};
        input.stamps = {stampOf(path)};
        input.piped = isPipe(path) ? readPipe(path, job) : nullptr;
        const Bytes bytes = input.piped ? input.piped : openFile(path);
        input.bytes = bytes->size();
        input.content = readTensorFile(bytes, job);
    }
    return std::make_shared<const Input>(std::move(input));
}

std::string sha256(const Input& input, const Job& job) {
    std::vector<std::string> digests(input.files.size());
    parallelFor(digests.size(), [&](std::size_t i) {
        digests[i] =
            sha256(*(input.piped ? input.piped : openFile(input.files[i])), input.content ? job : job.silent());
    });
    input.requireUnchanged();
    if (input.content) {
        return digests.front();
    }
    std::string listing;
    for (std::size_t i = 0; i < digests.size(); ++i) {
        listing += digests[i] + "  " + (input.isPattern ? fileName(input.files[i]) : input.names[i]) + "\n";
    }
    return sha256(*bytesInMemory(input.path, listing));
}

}  // namespace npuwb
