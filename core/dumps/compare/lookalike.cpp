#include "core/dumps/compare/lookalike.h"

#include "core/accuracy/metrics/metric_totals.h"

namespace npuwb {

void checkForLookalike(DumpResult& result, const std::vector<PlannedOperator>& plan, const ReferenceFolder& reference,
                       const std::set<std::string>& unpaired, const Job& job) {
    constexpr std::size_t mostTried = 16;
    std::optional<DumpCause>& cause = result.cause;
    if (!cause || cause->kind != CauseKind::Growth || !cause->op || !cause->tensor) {
        return;
    }
    ComparedTensor& tensor = result.operators[*cause->op].tensors[*cause->tensor];
    if (!plan[*cause->op].tensors[*cause->tensor].isNamedAfterOperator || !tensor.source) {
        return;
    }
    // The members of a fused operator mostly share its scope.
    const std::string own = flattenedName(cause->name);
    std::vector<std::pair<std::ptrdiff_t, const ReferenceFile*>> candidates;
    for (const ReferenceFile& file : reference.files()) {
        if (unpaired.contains(file.node)) {
            const std::string other = flattenedName(file.node);
            candidates.emplace_back(std::ranges::mismatch(own, other).in1 - own.begin(), &file);
        }
    }
    std::ranges::stable_sort(candidates, std::greater(), [](const auto& candidate) { return candidate.first; });
    candidates.resize(std::min(candidates.size(), mostTried));
    for (const auto& [sharedLetters, file] : candidates) {
        const LoadedTensor loaded = loadTensor({tensor.source->npu, *file}, job);
        if (loaded.npu && loaded.reference &&
            measureTotals({*loaded.reference, *loaded.npu}, job.silent()).relativeL2.value_or(1) < dumpErrorLimit) {
            tensor.isGuess = cause->isGuess = true;
            cause->summary = joinMessages(
                {cause->summary,
                 msg("Its values match those of {}, so it is probably fused with that operator.", file->node)});
            return;
        }
    }
}

}  // namespace npuwb
