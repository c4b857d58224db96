#include "core/loss/request.h"

#include "core/accuracy/dropped_files.h"
#include "core/base/error.h"
#include "core/io/bytes.h"

namespace npuwb {

bool LossRequest::isSample() const {
    return reference.starts_with(samplePrefix) || candidate.starts_with(samplePrefix);
}

Options optionsOf(LossRequest& request) {
    return {
        {"REFERENCE_LOG", pathValue(&request.reference), "PATH",
         msg("The CPU or GPU run: a log, a CSV file, or TensorBoard's event file or folder"), "reference"},
        {"CANDIDATE_LOG", pathValue(&request.candidate), "PATH", msg("The NPU run"), "candidate"},
        {"--seeded", &request.seeded, "", msg("Randomness was fixed in both runs: compare point by point"), "seeded"},
        {"--series", &request.series, "NAME", msg("The series to compare, instead of the main loss"), "series"},
        {"--pattern", &request.pattern, "REGEX",
         msg("How to read a line: a group for the step, then one for the loss; or named groups"), "pattern"}};
}

LossRequest sampleLossRequest() {
    return {.reference = std::string(samplePrefix) + "loss/cpu_reference.log",
            .candidate = std::string(samplePrefix) + "loss/cpu_stand_in.log"};
}

LossRequest withDroppedLogs(LossRequest request, const std::vector<std::string>& paths) {
    if (paths.size() > 2) {
        throw Error(
            msg("{} logs were given. Give two: the reference run's and the NPU run's. For several event files "
                "of one run, give their folder.",
                paths.size()));
    }
    if (paths.size() == 2) {
        const bool isReversed = referenceScore(paths[1]) > referenceScore(paths[0]);
        return {.reference = paths[isReversed ? 1 : 0], .candidate = paths[isReversed ? 0 : 1]};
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
