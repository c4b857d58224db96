#include "core/loss/request.h"

#include <algorithm>

#include "core/accuracy/dropped_files.h"
#include "core/io/bytes.h"

namespace npuwb {

std::vector<std::string> LossRequest::paths() const {
    std::vector<std::string> all = {reference};
    all.insert(all.end(), moreReferences.begin(), moreReferences.end());
    all.push_back(candidate);
    all.insert(all.end(), moreCandidates.begin(), moreCandidates.end());
    return all;
}

bool LossRequest::isSample() const {
    return reference.starts_with(samplePrefix) || candidate.starts_with(samplePrefix);
}

Options optionsOf(LossRequest& request) {
    return {
        {"REFERENCE_LOG", pathValue(&request.reference), "PATH",
         msg("The CPU or GPU run: a log, a CSV file, or TensorBoard's event file or folder"), "reference"},
        {"CANDIDATE_LOG", pathValue(&request.candidate), "PATH", msg("The NPU run"), "candidate"},
        {"MORE_CANDIDATES", pathValue(&request.moreCandidates), "PATH", msg("Other NPU runs; each gets a verdict"),
         "more_candidates"},
        {"--reference", pathValue(&request.moreReferences), "PATH",
         msg("Another reference run with a different seed. The spread of the references sets the band"),
         "more_references"},
        {"--seeded", &request.seeded, "", msg("Randomness was fixed in both runs: compare point by point"), "seeded"},
        {"--tol", toleranceValue(&request.tolerance), "X",
         msg("With --seeded: the relative difference allowed at each point (default 0.01)"), "tolerance"},
        {"--series", &request.series, "NAME", msg("The series to compare, instead of the main loss"), "series"},
        {"--pattern", &request.pattern, "REGEX",
         msg("A regular expression with a group for the step, then one for the loss; or with named groups"),
         "pattern"}};
}

LossRequest sampleLossRequest() {
    return {.reference = std::string(samplePrefix) + "loss/cpu_reference.log",
            .candidate = std::string(samplePrefix) + "loss/cpu_stand_in.log"};
}

LossRequest withDroppedLogs(LossRequest request, const std::vector<std::string>& paths) {
    if (paths.size() > 1) {
        std::vector<std::string> sorted = paths;
        std::ranges::stable_sort(sorted, std::greater(), referenceScore);
        // If the names do not show the roles, only the first log is a reference.
        const auto candidates = std::find_if(sorted.begin() + 1, sorted.end() - 1,
                                             [](const std::string& path) { return referenceScore(path) <= 0; });
        return {.reference = sorted.front(),
                .candidate = *candidates,
                .moreReferences = {sorted.begin() + 1, candidates},
                .moreCandidates = {candidates + 1, sorted.end()}};
    }
    if (request.isSample()) {
        request = {};
    }
    for (const std::string& path : paths) {
        const int score = referenceScore(path);
        const bool isReference = request.isComplete()        ? score > 0
                                 : request.reference.empty() ? score >= 0 || !request.candidate.empty()
                                                             : false;
        (isReference ? request.reference : request.candidate) = path;
    }
    return request;
}

}  // namespace npuwb
