#include "core/porting/output/private_files.h"

#include <re2/re2.h>

#include "core/base/strings.h"
#include "core/host/process.h"

namespace npuwb {
namespace {

/// One pattern for all names of a list in the facts. In those names, * matches any characters.
std::string namePatternOf(const char* key) {
    std::vector<std::string> names = loadFacts("private_files.json").at(key);
    for (std::string& name : names) {
        name = RE2::QuoteMeta(name);
        RE2::GlobalReplace(&name, R"(\\\*)", "[^/]*");
    }
    return "(?is)(?:^|/)(?:" + join(names, "|") + ")$";
}

bool hasDataName(const std::string& path) {
    static const RE2 names(namePatternOf("data"), RE2::Latin1);
    return RE2::PartialMatch(path, names);
}

bool holdsPrivateKey(const TreeEntry& entry, const std::string& file) {
    constexpr std::uint64_t smallestKey = 100;
    constexpr std::uint64_t largestKey = 16 << 10;
    if (entry.kind != TreeEntry::Kind::File || entry.size < smallestKey || entry.size > largestKey ||
        languageOfPath(entry.path) != SourceLanguage::Other) {
        return false;
    }
    static const RE2 key(R"(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----|PuTTY-User-Key-File-)", RE2::Latin1);
    return RE2::PartialMatch(readFile(file), key);
}

}  // namespace

bool isKnownSecret(const TreeEntry& entry, const std::string& file) {
    static const RE2 names(namePatternOf("secrets"), RE2::Latin1);
    static const RE2 fileNames(namePatternOf("secret_files"), RE2::Latin1);
    const bool isCode = languageOfPath(entry.path) != SourceLanguage::Other && !fileName(entry.path).starts_with('.');
    return RE2::PartialMatch(entry.path, names) ||
           (entry.kind != TreeEntry::Kind::Folder && !isCode && RE2::PartialMatch(entry.path, fileNames) &&
            !hasDataName(entry.path)) ||
           holdsPrivateKey(entry, file);
}

bool leadsToSecret(const std::string& target) {
    bool leads = !isFolder(target) && isKnownSecret({.path = target, .size = stampOf(target).size}, target);
    for (std::string folder = target; !leads && folder.size() > 1; folder = parentFolder(folder)) {
        leads = isKnownSecret({.path = folder, .kind = TreeEntry::Kind::Folder}, folder);
    }
    return leads;
}

bool looksLikeData(const TreeEntry& entry) {
    // Settings are smaller than this, and a cache names its weights by their hash.
    constexpr std::uint64_t largestSettings = 64 << 10;
    static const RE2 ofEditors(R"((^|/)\.(idea|vscode|ipynb_checkpoints|history)(/|$)|\.(sw[op]|DS_Store|coverage)$)",
                               RE2::Latin1);
    const bool isCache = entry.kind == TreeEntry::Kind::Folder && isAnyOf(fileName(entry.path), {".cache", ".keras"});
    return !RE2::PartialMatch(entry.path, ofEditors) &&
           (isCache || hasDataName(entry.path) || entry.kind == TreeEntry::Kind::Link ||
            (entry.kind == TreeEntry::Kind::File && entry.size > largestSettings));
}

std::set<std::string> hiddenAndIgnored(const std::string& project, const std::vector<TreeEntry>& entries,
                                       const Job& job) {
    std::set<std::string> hidden;
    std::string list;
    for (const TreeEntry& entry : entries) {
        if (contains("/" + entry.path, "/.")) {
            hidden.insert(entry.path);
            // The "./" stops git from reading a name that starts with a colon as pathspec magic.
            list.append("./").append(entry.path).push_back('\0');
        }
    }
    if (hidden.empty() || !findProgram("git")) {
        return hidden;
    }
    const auto ask = [&](std::vector<std::string> words) {
        // The repository's own git configuration could name a program to run as the file system monitor.
        words.insert(words.begin(), {"git", "-c", "core.fsmonitor=false", "-C", project});
        words.insert(words.end(), {"check-ignore", "--no-index", "--stdin", "-z"});
        return runProcess({.arguments = words, .input = list}, job);
    };
    // Status 1 means that nothing is ignored.
    CommandResult answer = ask({});
    if (answer.status > 1) {
        const TemporaryFolder repository;
        runProcess({.arguments = {"git", "init", "--quiet", "--bare", "--template=", repository.path()}}, job);
        answer = ask({"--git-dir", repository.path(), "--work-tree", "."});
    }
    if (answer.status > 1) {
        return hidden;
    }
    std::set<std::string> ignored;
    for (const std::string_view path : split(answer.output, '\0')) {
        if (path.starts_with("./")) {
            ignored.emplace(path.substr(2));
        }
    }
    return ignored;
}

}  // namespace npuwb
