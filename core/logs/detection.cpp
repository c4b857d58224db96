#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/io/bytes.h"
#include "core/io/files.h"
#include "core/io/folder_walk.h"
#include "core/logs/collector.h"
#include "core/logs/doctor.h"

namespace npuwb {
namespace {

bool hasDataOrSourceName(const std::string& path) {
    return isAnyOf(fileExtension(path.ends_with(".gz") ? path.substr(0, path.size() - 3) : path),
                   {".csv", ".tsv", ".json", ".jsonl", ".npy", ".npz", ".bin", ".py", ".ipynb", ".sh", ".c", ".cc",
                    ".cpp", ".h", ".hpp", ".md", ".pbtxt"});
}

/// The start of a file as text; empty if it is not text.
std::string headOfLog(const std::string& path) {
    constexpr std::size_t headBytes = std::size_t{32} * 1024;
    std::string head;
    LogDecoder decoder([&](std::string_view text) { head += text.substr(0, headBytes - head.size()); }, false);
    decoder.feed(openFile(path)->slice(0, headBytes));
    decoder.finish();
    return head;
}

/// True if most lines contain only the characters of numbers and time stamps. The first line may be a header.
bool isTextOfNumbers(std::string_view text) {
    std::size_t lines = 0;
    std::size_t numeric = 0;
    for (const std::string_view line : split(text, '\n')) {
        if (!trimmed(line).empty()) {
            ++lines;
            numeric += line.find_first_not_of("0123456789+-.,;:eE[]() \t\r\"naNifIT") == std::string_view::npos ? 1 : 0;
        }
    }
    return numeric > 0 && (numeric + 1) * 10 >= lines * 9;
}

bool hasKnownSignature(std::string_view text) {
    LineMatcher matcher;
    return matcher.match(text) && (matcher.mayHaveCode() || std::ranges::any_of(matcher.marks(), [](LogMark mark) {
                                       const LogSignature& signature = logSignatures()[mark.signature];
                                       return mark.kind == LogMark::Matches &&
                                              (signature.finding.isKnown || signature.role == LogRole::Ending);
                                   }));
}

bool fileLooksLikeLog(const std::string& path) {
    if (hasDataOrSourceName(path)) {
        return false;
    }
    const std::string head = headOfLog(path);
    if (isTextOfNumbers(head)) {
        return false;
    }
    return hasLogName(path) || hasKnownSignature(head) ||
           std::ranges::any_of(
               std::initializer_list<std::string_view>{"Traceback (most recent call last)", "[ERROR] ", "[WARNING] ",
                                                       "[INFO] ", "[EVENT] ", " tensorflow/",
                                                       "INFO:tensorflow:", "WARNING:tensorflow:", " tf_adapter/"},
               [&](std::string_view mark) { return contains(head, mark); });
}

/// A source folder or a folder of predictions may also contain logs, so one source or prediction file means that this
/// is not a log folder.
bool folderLooksLikeLogs(const std::string& folder) {
    std::size_t logs = 0;
    std::size_t others = 0;
    bool holdsOtherWork = false;
    const auto count = [&](const FolderFiles& found) {
        for (const std::string& name : found.names) {
            if (hasDataOrSourceName(name) && !isAnyOf(fileExtension(name), {".json", ".sh", ".md"})) {
                holdsOtherWork = true;
                return false;
            }
            ++(looksLikeLog(found.pathOf(name)) ? logs : others);
        }
        return true;
    };
    walkFolders(folder, {}, count, {.names = 200});
    return !holdsOtherWork && logs > others;
}

}  // namespace

bool looksLikeLog(const std::string& path) {
    try {
        return isFolder(path) ? folderLooksLikeLogs(path) : fileLooksLikeLog(path);
    } catch (const Error&) {
        return hasLogName(path);
    }
}

}  // namespace npuwb
