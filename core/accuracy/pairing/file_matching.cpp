#include "core/accuracy/pairing/file_matching.h"

#include <set>

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/io/files.h"

namespace npuwb {
namespace {

/// A subfolder with an output's index, and an input's name.
using FileId = std::pair<std::string, std::string>;
/// Places among the files of an input.
using FilesById = std::map<FileId, std::size_t>;

/// The most exact form first, for an output that was saved in several.
constexpr std::array<std::string_view, 8> extensions = {".npy",  ".npz", ".bin", ".raw",
                                                        ".json", ".csv", ".tsv", ".txt"};

/// A name alone cannot tell input "img" with output 12 from input "img_12", so each reading is tried.
struct Naming {
    bool endsInIndex = false;
    /// ais_bench cuts an input's name at its first dot.
    bool cutAtDot = false;
};

FileId identify(const std::string& path, const Naming& naming) {
    std::string name = fileStem(path);
    std::string index = "0";
    const std::size_t digits = name.find_last_not_of("0123456789") + 1;
    for (const std::string_view marker : {"_output_", "_output", "_"}) {
        if (digits < name.size() && name.substr(0, digits).ends_with(marker) && (marker != "_" || naming.endsInIndex)) {
            index = name.substr(std::min(name.find_first_not_of('0', digits), name.size() - 1));
            name.erase(digits - marker.size());
            break;
        }
    }
    return {path.substr(0, path.rfind('/') + 1) + "output_" + index,
            naming.cutAtDot ? name.substr(0, name.find('.')) : name};
}

/// Nothing if two different files would get one identity.
std::optional<FilesById> identifyAll(const std::vector<std::string>& paths, const Naming& naming) {
    const auto rank = [&](std::size_t file) { return std::ranges::find(extensions, fileExtension(paths[file])); };
    FilesById files;
    for (std::size_t file = 0; file < paths.size(); ++file) {
        const auto [entry, isNew] = files.try_emplace(identify(paths[file], naming), file);
        if (!isNew && fileStem(paths[entry->second]) != fileStem(paths[file])) {
            return std::nullopt;
        }
        if (rank(file) < rank(entry->second)) {
            entry->second = file;
        }
    }
    return files;
}

/// Whether the name endings look like output indexes: every input has outputs 0 to n, and n is small.
bool looksIndexed(const FilesById& files) {
    std::set<std::string> outputs;
    std::set<std::string> inputs;
    for (const auto& [id, path] : files) {
        outputs.insert(fileName(id.first));
        inputs.insert(parentFolder(id.first) + "/" + id.second);
    }
    const bool countsFromZero =
        outputs.contains("output_0") && outputs.contains("output_" + std::to_string(outputs.size() - 1));
    return countsFromZero && outputs.size() * inputs.size() == files.size() &&
           (outputs.size() == 1 || (inputs.size() > 1 && outputs.size() <= 16));
}

/// Without the folders that all of them are in: msame and ais_bench write to one that is named after the time.
std::vector<std::string> withoutCommonFolder(std::vector<std::string> paths) {
    std::string common = paths.front();
    for (const std::string& path : paths) {
        common.erase(std::ranges::mismatch(common, path).in1, common.end());
    }
    for (std::string& path : paths) {
        path.erase(0, common.rfind('/') + 1);
    }
    return paths;
}

struct FolderReading {
    std::array<std::vector<std::string>, 2> paths;
    std::array<FilesById, 2> files;
    std::pair<std::ptrdiff_t, int> score{-1, 0};
};

void tryNamings(const std::vector<std::string>& reference, const std::vector<std::string>& candidate,
                FolderReading& best) {
    for (const bool cutAtDot : {false, true}) {
        for (const auto& [referenceIndexed, candidateIndexed] :
             {std::pair(false, false), {true, true}, {false, true}, {true, false}}) {
            const auto references = identifyAll(reference, {referenceIndexed, cutAtDot});
            const auto candidates = identifyAll(candidate, {candidateIndexed, cutAtDot});
            if (!references || !candidates) {
                continue;
            }
            const std::pair score(
                std::ranges::count_if(*references,
                                      [&](const auto& entry) { return candidates->contains(entry.first); }),
                referenceIndexed && candidateIndexed && looksIndexed(*references) ? 1 : 0);
            if (score > best.score) {
                best = {{reference, candidate}, {*references, *candidates}, score};
            }
        }
    }
}

/// A second file with the same stem may contain a different result. It counts as a copy only if the vendor's tools
/// write that format.
void addOtherForms(const FolderReading& reading, const std::array<const Input*, 2>& sides,
                   std::map<FileId, FilePair>& pairs) {
    std::map<std::string, std::size_t> ofCandidate;
    for (const std::string& path : reading.paths[1]) {
        ofCandidate.emplace(path, ofCandidate.size());
    }
    std::set<std::size_t> taken;
    for (const auto& [id, file] : reading.files[0]) {
        taken.insert(file);
    }
    for (std::size_t file = 0; file < reading.paths[0].size(); ++file) {
        const std::string& path = reading.paths[0][file];
        const auto same = ofCandidate.find(path);
        if (!taken.contains(file) &&
            (same != ofCandidate.end() || !isAnyOf(fileExtension(path), {".bin", ".raw", ".txt"}))) {
            pairs[{path.substr(0, path.rfind('/') + 1) + "*" + fileExtension(path), fileName(path)}] = {
                "", sides[0]->files[file], same == ofCandidate.end() ? "" : sides[1]->files[same->second]};
        }
    }
}

std::map<FileId, FilePair> matchFolders(const Input& reference, const Input& candidate) {
    FolderReading best;
    const std::vector<std::string> inner = withoutCommonFolder(reference.names);
    tryNamings(inner, withoutCommonFolder(candidate.names), best);
    if (const std::vector<std::string> innerCandidate = withoutCommonFolder(candidate.names);
        inner != reference.names || innerCandidate != candidate.names) {
        tryNamings(reference.names, candidate.names, best);
    }
    std::map<FileId, FilePair> pairs;
    for (const auto& [id, file] : best.files[0]) {
        pairs[id].reference = reference.files[file];
    }
    for (const auto& [id, file] : best.files[1]) {
        pairs[id].candidate = candidate.files[file];
    }
    addOtherForms(best, {&reference, &candidate}, pairs);
    return pairs;
}

std::map<FileId, FilePair> matchStars(const Input& reference, const Input& candidate) {
    std::map<FileId, FilePair> pairs;
    for (const auto& [side, member] :
         {std::pair(&reference, &FilePair::reference), {&candidate, &FilePair::candidate}}) {
        for (std::size_t file = 0; file < side->files.size(); ++file) {
            const std::string& star = side->names[file];
            // Two stars can split two names into the same parts.
            const bool isNew = (pairs[{star, star}].*member).empty();
            pairs[{isNew ? star : side->files[file], star}].*member = side->files[file];
        }
    }
    return pairs;
}

}  // namespace

FileGroups matchFiles(const Input& reference, const Input& candidate) {
    FileGroups groups;
    bool hasPair = false;
    for (const auto& [id, files] :
         reference.isPattern ? matchStars(reference, candidate) : matchFolders(reference, candidate)) {
        groups[id.first].push_back({id.second, files.reference, files.candidate});
        hasPair |= !files.reference.empty() && !files.candidate.empty();
    }
    if (!hasPair) {
        throw Error::in(candidate.path,
                        reference.isPattern
                            ? msg("its * matches {}, but the reference's * matches {}. Put the * where the file names "
                                  "of both sides have the same text.",
                                  listOf(candidate.names, 3), listOf(reference.names, 3))
                            : msg("none of its files can be paired with a file of the reference: it has {}, and the "
                                  "reference has {}. Use the same names on both sides, such as INPUT_0.npy or "
                                  "INPUT_output_0.bin, with one file for each input and output.",
                                  inQuotes(candidate.names.front()), inQuotes(reference.names.front())));
    }
    for (auto& [output, files] : groups) {
        std::ranges::sort(files, naturalLess, &FilePair::input);
    }
    return groups;
}

}  // namespace npuwb
