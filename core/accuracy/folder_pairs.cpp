#include "core/accuracy/folder_pairs.h"

#include <set>

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/io/files.h"
#include "core/tensor/views.h"

namespace npuwb {
namespace {

/// An output's index and an input's name.
using FileId = std::pair<std::string, std::string>;
using FilesById = std::map<FileId, std::string>;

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
    return {"output_" + index, naming.cutAtDot ? name.substr(0, name.find('.')) : name};
}

/// Nothing if two different files would get one identity.
std::optional<FilesById> identifyAll(const std::vector<std::string>& paths, const Naming& naming) {
    const auto rank = [](const std::string& path) { return std::ranges::find(extensions, fileExtension(path)); };
    FilesById files;
    for (const std::string& path : paths) {
        const auto [entry, isNew] = files.try_emplace(identify(path, naming), path);
        if (!isNew && fileStem(entry->second) != fileStem(path)) {
            return std::nullopt;
        }
        if (rank(path) < rank(entry->second)) {
            entry->second = path;
        }
    }
    return files;
}

/// Whether the endings are output indexes by their look: every input has outputs 0 to n, and there are few of those.
bool looksIndexed(const FilesById& files) {
    std::set<std::string> outputs;
    std::set<std::string> inputs;
    for (const auto& [id, path] : files) {
        outputs.insert(id.first);
        inputs.insert(id.second);
    }
    const bool countsFromZero =
        outputs.contains("output_0") && outputs.contains("output_" + std::to_string(outputs.size() - 1));
    return countsFromZero && outputs.size() * inputs.size() == files.size() &&
           (outputs.size() == 1 || (inputs.size() > 1 && outputs.size() <= 16));
}

Shape stackedShape(const std::vector<Segment>& segments, std::size_t count) {
    const auto rowOf = [](const Segment& segment) {
        return segment.shape.size() < 2 ? segment.shape : Shape(segment.shape.begin() + 1, segment.shape.end());
    };
    const Shape& first = segments.front().shape;
    Shape shape = rowOf(segments.front());
    // Files of one image each, (H, W, C), must not be joined along H as batches would be.
    if (first.size() > 2 && first.front() != 1 &&
        std::ranges::all_of(segments, [&](const Segment& segment) { return segment.shape == first; })) {
        shape = first;
    } else if (!std::ranges::all_of(segments, [&](const Segment& segment) { return rowOf(segment) == shape; })) {
        return {count};
    }
    shape.insert(shape.begin(), count / elementCount(shape));
    return shape;
}

}  // namespace

std::vector<std::string> listPredictionFiles(const std::string& folder) {
    const auto predictionsIn = [](const std::string& path) {
        std::vector<std::string> files = listFolder(path);
        std::erase_if(files, [](const std::string& file) {
            return !isAmong(fileExtension(file), extensions) || file.ends_with("summary.json") ||
                   file.ends_with("sumary.json") || isFolder(file);
        });
        return files;
    };
    std::vector<std::string> files = predictionsIn(folder);
    if (!files.empty()) {
        return files;
    }
    std::vector<std::string> subfolders = listFolder(folder);
    std::erase_if(subfolders, std::not_fn(isFolder));
    if (subfolders.size() == 1) {
        files = predictionsIn(subfolders.front());
    }
    if (files.empty()) {
        throw Error::in(folder, msg("the folder is empty of prediction files (.npy, .npz, .bin, .json, .csv or .txt). "
                                    "Choose the folder that holds them."));
    }
    return files;
}

std::map<std::string, std::vector<FilePair>> matchFiles(const std::vector<std::string>& reference,
                                                        const std::vector<std::string>& candidate) {
    std::map<FileId, FilePair> best;
    std::pair<std::ptrdiff_t, int> bestScore(-1, 0);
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
            if (score <= bestScore) {
                continue;
            }
            bestScore = score;
            best.clear();
            for (const auto& [id, path] : *references) {
                best[id].reference = path;
            }
            for (const auto& [id, path] : *candidates) {
                best[id].candidate = path;
            }
        }
    }
    if (bestScore.first <= 0) {
        throw Error::in(parentFolder(candidate.front()),
                        msg("none of its files pairs with one of the reference's: {} against {}. Name them alike, as "
                            "INPUT_0.npy or INPUT_output_0.bin, one file for each input and output.",
                            inQuotes(fileName(candidate.front())), inQuotes(fileName(reference.front()))));
    }
    std::map<std::string, std::vector<FilePair>> outputs;
    for (const auto& [id, files] : best) {
        outputs[id.first].push_back({id.second, files.reference, files.candidate});
    }
    for (auto& [output, files] : outputs) {
        std::ranges::sort(files, naturalLess, &FilePair::input);
    }
    return outputs;
}

AlignedPair pairFolders(const std::vector<FilePair>& files, const PairingOptions& options, const Job& job) {
    std::vector<std::optional<AlignedPair>> pairs(files.size());
    Progress progress(job, msg("Reading the folders"), files.size());
    parallelFor(files.size(), [&](std::size_t i) {
        if (!files[i].reference.empty() && !files[i].candidate.empty()) {
            pairs[i] = pairFiles(readTensorFile(openFile(files[i].reference), job.silent()),
                                 readTensorFile(openFile(files[i].candidate), job.silent()), options, job.silent());
        }
        progress.advance(1);
    });

    AlignedPair stacked;
    std::vector<Tensor> references;
    std::vector<Tensor> candidates;
    std::vector<double> printingErrors;
    std::size_t count = 0;
    for (std::size_t i = 0; i < files.size(); ++i) {
        if (!pairs[i]) {
            stacked.unpaired.push_back(fileName(files[i].reference.empty() ? files[i].candidate : files[i].reference));
            continue;
        }
        const AlignedPair& pair = *pairs[i];
        references.push_back(pair.tensors.reference);
        candidates.push_back(pair.tensors.candidate);
        printingErrors.push_back(pair.printingError);
        stacked.segments.push_back({files[i].input, count, pair.tensors.shape()});
        stacked.squeezedFrom = stacked.squeezedFrom ? stacked.squeezedFrom : pair.squeezedFrom;
        if (stacked.warnings.empty()) {
            stacked.warnings = pair.warnings;
        }
        for (const Message& note : pair.notes) {
            if (stacked.notes.size() < 8 && !isAmong(note, stacked.notes)) {
                stacked.notes.push_back(note);
            }
        }
        count += pair.tensors.count();
    }
    // A short file can look coarsely printed by chance, so the typical file speaks for the folder.
    std::ranges::sort(printingErrors);
    stacked.printingError = printingErrors[printingErrors.size() / 2];
    const Shape shape = stackedShape(stacked.segments, count);
    stacked.tensors = {concatenated(shape, std::move(references)), concatenated(shape, std::move(candidates))};
    stacked.notes.push_back(plural(stacked.segments.size(), "{} pair of files is compared.",
                                   "{} pairs of files are stacked in the order of their names.",
                                   stacked.segments.size()));
    return stacked;
}

}  // namespace npuwb
