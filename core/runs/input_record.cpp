#include "core/runs/input_record.h"

#include <unistd.h>

#include <filesystem>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/strings.h"
#include "core/io/file_patterns.h"
#include "core/io/files.h"
#include "core/io/sha256.h"
#include "core/porting/dependency_files.h"
#include "core/porting/project_tree.h"
#include "core/porting/source_reading.h"

namespace npuwb {
namespace fs = std::filesystem;
namespace {

// These are part of the file format: with other values, every saved input would look changed.
constexpr std::uint64_t blockBytes = 16384;
constexpr std::uint64_t blocksOfFile = 256;
constexpr std::uint64_t blocksOfMember = 4;
constexpr std::uint64_t largestWholeFile = 16 * mebibyte;
constexpr std::uint64_t largestWholeFolder = 32 * mebibyte;
constexpr std::size_t mostMembersWhole = 2000;
constexpr std::size_t mostMembersSampled = 256;
constexpr std::size_t mostEntriesListed = 100'000;
constexpr int deepestFolder = 32;
constexpr std::string_view folderMark = "folder:";

/// More would delay the start of a run too much.
constexpr std::uint64_t mostBytesReadWhole = 4096 * mebibyte;

struct Member {
    std::string name;
    std::uint64_t size = 0;
};

std::string digestOf(std::string content) {
    return sha256(*bytesInMemory("", std::move(content)));
}

/// The digest of evenly spread blocks, including the first and the last.
std::string sampledDigest(const ByteSource& file, std::uint64_t blocks) {
    if (file.size() <= blocks * blockBytes) {
        return sha256(file);
    }
    const std::uint64_t last = file.size() - blockBytes;
    std::string sample;
    for (std::uint64_t i = 0; i < blocks; ++i) {
        sample += file.slice(last * i / (blocks - 1), blockBytes);
    }
    return digestOf(std::move(sample));
}

/// In the order of their names, so that where the list is cut does not depend on the file system.
void listData(const std::string& folder, const std::string& prefix, int levelsLeft, std::size_t& entriesLeft,
              std::vector<Member>& members, const Job& job) {
    for (const std::string& path : listFolder(folder)) {
        job.throwIfCancelled();
        // The project and its reports may be saved among its inputs.
        if (isAnyOf(fileExtension(path), {projectExtension, ".pdf"})) {
            continue;
        }
        if (entriesLeft == 0) {
            return;
        }
        --entriesLeft;
        std::error_code notAFile;
        if (const std::uint64_t size = fs::file_size(path, notAFile); !notAFile) {
            members.push_back({prefix + fileName(path), size});
        } else if (levelsLeft > 0 && isFolder(path) && ::access(path.c_str(), R_OK | X_OK) == 0) {
            listData(path, prefix + fileName(path) + "/", levelsLeft - 1, entriesLeft, members, job);
        }
    }
}

std::vector<Member> membersOf(const std::string& folder, PathRole role, const Job& job) {
    std::vector<Member> members;
    if (role != PathRole::Sources) {
        std::size_t entriesLeft = mostEntriesListed;
        listData(folder, "", deepestFolder, entriesLeft, members, job);
        return members;
    }
    const ProjectTree tree = walkProject(folder, job);
    for (const TreeEntry& entry : tree.entries) {
        if (entry.kind == TreeEntry::Kind::File &&
            (languageOfFile(folder, entry) != SourceLanguage::Other || isDependencyFile(entry.path))) {
            members.push_back({entry.path, entry.size});
        }
    }
    return members;
}

std::string digestOfMember(const std::string& path, bool isWhole) {
    try {
        const Bytes file = openFile(path);
        return isWhole ? sha256(*file) : sampledDigest(*file, blocksOfMember);
    } catch (const Error&) {
        return "unreadable";
    }
}

InputRecord recordMembers(const std::string& folder, const std::vector<Member>& members, PathRole role,
                          const Job& job) {
    std::uint64_t bytes = 0;
    for (const Member& member : members) {
        bytes += member.size;
    }
    const bool isSource = role == PathRole::Sources;
    const bool isSmall = bytes <= largestWholeFolder && members.size() <= mostMembersWhole;
    const std::size_t stride = isSource || isSmall ? 1 : (members.size() - 1) / mostMembersSampled + 1;
    std::string listing;
    for (std::size_t i = 0; i < members.size(); ++i) {
        job.throwIfCancelled();
        const Member& member = members[i];
        listing.append(member.name).append(1, '\0').append(std::to_string(member.size)).append(1, '\0');
        if (i % stride == 0) {
            const bool isWhole = isSource ? member.size <= largestWholeFile : isSmall;
            listing += digestOfMember(folder + "/" + member.name, isWhole);
        }
        listing += '\n';
    }
    return {bytes, std::string(folderMark) + digestOf(std::move(listing))};
}

/// The result includes the trailing slash.
std::string folderOfPattern(const std::string& pattern) {
    return pattern.substr(0, pattern.rfind('/', pattern.find('*')) + 1);
}

/// The members that a folder with only the matching files would have.
std::vector<Member> membersOfPattern(const std::string& pattern, const Job& job) {
    const std::size_t start = folderOfPattern(pattern).size();
    std::vector<Member> members;
    std::size_t entriesLeft = mostEntriesListed;
    for (const PatternMatch& match : matchPattern(pattern)) {
        if (isFolder(match.path)) {
            listData(match.path, match.path.substr(start) + "/", deepestFolder, entriesLeft, members, job);
        } else {
            members.push_back({match.path.substr(start), stampOf(match.path).size});
        }
    }
    return members;
}

std::string markOfDates(const Words& files) {
    std::string dates;
    for (const std::string& file : files) {
        dates += std::to_string(stampOf(file).modifiedNanoseconds) + '\n';
    }
    return shortMark(dates);
}

std::string digestOfAll(const Words& files, const Job& job) {
    std::string digests;
    for (const std::string& file : files) {
        try {
            digests += sha256(*openFile(file), job);
        } catch (const Error&) {
            digests += "unreadable";
        }
    }
    return digestOf(std::move(digests));
}

}  // namespace

InputRecord recordOfBytes(const ByteSource& file, const Job& job) {
    return {file.size(), file.size() <= largestWholeFile ? "sha256:" + sha256(file, job)
                                                         : "sampled:" + sampledDigest(file, blocksOfFile)};
}

std::optional<InputRecord> recordInput(const std::string& path, PathRole role, const Job& job) {
    try {
        if (isFolder(path)) {
            return recordMembers(path, membersOf(path, role, job), role, job);
        }
        if (isPattern(path)) {
            const std::vector<Member> members = membersOfPattern(path, job);
            return members.empty()
                       ? std::nullopt
                       : std::optional(recordMembers(folderOfPattern(path) + ".", members, PathRole::Data, job));
        }
        // Opening a pipe would wait for its writer.
        if (std::error_code ignored; !fs::is_regular_file(path, ignored)) {
            return std::nullopt;
        }
        return recordOfBytes(*openFile(path), job);
    } catch (const Error&) {
        return std::nullopt;
    }
}

std::optional<InputRecord> recordWholeInput(const std::string& path, const Job& job) try {
    std::optional<InputRecord> record = recordInput(path, PathRole::Data, job);
    const Words files = record ? filesOfInput(path, PathRole::Data, job) : Words();
    if (record && (record->bytes > (isOfFolder(*record) ? largestWholeFolder : largestWholeFile) ||
                   files.size() > mostMembersWhole)) {
        record->dates = markOfDates(files);
        record->wholeDigest = record->bytes <= mostBytesReadWhole ? digestOfAll(files, job) : "";
    }
    return record;
} catch (const Error&) {
    return std::nullopt;
}

std::optional<InputRecord> recordInputAgain(const std::string& path, const InputRecord& then, const Job& job) try {
    std::optional<InputRecord> now = recordInput(path, PathRole::Data, job);
    if (!now || now->bytes != then.bytes || now->digest != then.digest) {
        return now;
    }
    if (then.dates.empty()) {
        return then;
    }
    const Words files = filesOfInput(path, PathRole::Data, job);
    now->dates = markOfDates(files);
    if (now->dates == then.dates) {
        return then;
    }
    now->wholeDigest = then.wholeDigest.empty() ? "" : digestOfAll(files, job);
    return !now->wholeDigest.empty() && now->wholeDigest == then.wholeDigest ? then : *now;
} catch (const Error&) {
    return std::nullopt;
}

std::vector<std::string> filesOfInput(const std::string& path, PathRole role, const Job& job) {
    const bool isWholeFolder = isFolder(path);
    if (!isWholeFolder && !isPattern(path)) {
        return {path};
    }
    const std::string folder = isWholeFolder ? path + "/" : folderOfPattern(path);
    std::vector<std::string> files;
    for (const Member& member : isWholeFolder ? membersOf(path, role, job) : membersOfPattern(path, job)) {
        files.push_back(folder + member.name);
    }
    return files;
}

std::string shortMark(const std::string& text) {
    return digestOf(text).substr(0, 8);
}

bool isOfFolder(const InputRecord& record) {
    return record.digest.starts_with(folderMark);
}

}  // namespace npuwb
