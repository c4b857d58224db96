#include "core/accuracy/dropped_files.h"

#include "core/accuracy/expanded_patterns.h"
#include "core/adapter/precision_modes.h"
#include "core/base/strings.h"
#include "core/io/bytes.h"
#include "core/io/file_patterns.h"
#include "core/io/files.h"

namespace npuwb {
namespace {

bool hasWord(const std::string& name, std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(wordsOf(name), [&](const std::string& word) { return isAmong(word, words); });
}

bool namesLabels(const std::string& path) {
    return hasWord(fileName(path), {"label", "labels", "truth", "true", "targets"}) &&
           std::abs(referenceScore(path)) < 4;
}

}  // namespace

int referenceScore(const std::string& path) {
    const auto score = [](const std::string& name) {
        return (hasWord(name, {"cpu", "gpu", "ref", "reference", "golden", "baseline", "expected", "pb"}) ? 1 : 0) -
               (hasWord(name, {"npu", "ascend", "om", "candidate"}) ? 1 : 0);
    };
    const int byName = score(fileName(path));
    return byName != 0 ? 4 * byName
                       : 2 * score(fileName(parentFolder(path))) - (guessPrecisionMode(path) != nullptr ? 1 : 0);
}

CompareRequest withDroppedFiles(CompareRequest request, std::vector<std::string> paths) {
    // A file is never compared with a folder, so dropping one onto a comparison of the other starts a new comparison.
    const auto isOfOtherSort = [&](const std::string& path) {
        return !namesLabels(path) && !isPattern(request.reference) && isFolder(path) != isFolder(request.reference);
    };
    if (request.reference.starts_with(samplePrefix) ||
        (request.isComplete() && !paths.empty() && std::ranges::all_of(paths, isOfOtherSort))) {
        request = {};
    }
    std::optional<std::string> labels;
    if (std::ranges::count_if(paths, namesLabels) == 1 && (paths.size() > 2 || request.isComplete())) {
        labels = *std::ranges::find_if(paths, namesLabels);
        std::erase(paths, *labels);
    }
    std::vector<std::string> bySide = paths;
    std::ranges::sort(bySide, {}, [](const std::string& path) { return std::pair(referenceScore(path) <= 0, path); });
    if (const std::vector<std::string> patterns = patternsBehind(bySide); !patterns.empty()) {
        paths = patterns;
    }
    const auto best = std::ranges::max_element(paths, {}, referenceScore);
    if (best != paths.end()) {
        const int score = referenceScore(*best);
        // A file that is named like a reference replaces a file that was only assumed to be the reference.
        const bool isSecondReference =
            score >= 4 && request.isComplete() && referenceScore(request.reference) > 0 && *best != request.reference;
        if (isSecondReference || (score > 0 && paths.size() > 1 && !request.reference.empty())) {
            request = {};
        }
        const bool needsOne =
            request.reference.empty() && (score >= 0 || !request.candidates.empty() || paths.size() > 1);
        if (needsOne || (score >= 4 && paths.size() == 1)) {
            request.reference = *best;
            paths.erase(best);
        }
    }
    for (const std::string& path : paths) {
        if (std::ranges::count(request.candidates, path, &CandidateRequest::path) == 0) {
            request.candidates.push_back({.path = path});
        }
    }
    if (labels) {
        request.labels = labels;
        request.labelsKey.reset();
    }
    return request;
}

std::optional<CompareRequest> withOtherHalf(const CompareRequest& held, const CompareRequest& failed,
                                            const std::vector<std::string>& paths) {
    const auto namesReference = [](const std::string& path) { return referenceScore(path) > 0; };
    if (!held.isComplete() || paths.empty() || std::ranges::any_of(paths, namesLabels)) {
        return std::nullopt;
    }
    if (failed.reference != held.reference && failed.candidates == held.candidates &&
        std::ranges::none_of(paths, namesReference)) {
        return withDroppedFiles({.reference = failed.reference}, paths);
    }
    std::vector<CandidateRequest> added = failed.candidates;
    std::erase_if(added, [&](const CandidateRequest& one) { return isAmong(one, held.candidates); });
    if (failed.reference == held.reference && failed.candidates.size() > held.candidates.size() && paths.size() == 1 &&
        namesReference(paths.front())) {
        return CompareRequest{.reference = paths.front(), .candidates = added};
    }
    return std::nullopt;
}

CompareRequest withPatternsRestored(CompareRequest request) {
    std::vector<std::string> paths = {request.reference};
    std::ranges::transform(request.candidates, std::back_inserter(paths), &CandidateRequest::path);
    const std::vector<std::string> patterns = patternsBehind(paths);
    const auto isPlain = [&](const CandidateRequest& one) {
        return one == CandidateRequest{one.path, request.candidates.front().mode};
    };
    if (!patterns.empty() && std::ranges::all_of(request.candidates, isPlain)) {
        request.reference = patterns.front();
        request.candidates.resize(patterns.size() - 1);
        for (std::size_t i = 1; i < patterns.size(); ++i) {
            request.candidates[i - 1].path = patterns[i];
        }
    }
    return request;
}

CompareRequest withSwapped(CompareRequest request, std::size_t candidate) {
    std::swap(request.reference, request.candidates.at(candidate).path);
    return request;
}

}  // namespace npuwb
