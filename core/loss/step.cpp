#include "core/loss/step.h"

#include "core/loss/report.h"
#include "core/loss/words.h"

namespace npuwb {

StepState lossState(const LossResult& result) {
    return {result.assessment, lossHeadline(result).title, lossNextStep(result.worst())};
}

StepReport lossStep(const LossRequest& request, const Job& job) {
    const LossResult result = compareLoss(request, job);
    Blocks chapter =
        withoutTitles(lossReport(result, suitedLook(result.worst()), job).blocks, {msg("Inputs"), msg("Method")});
    chapter.emplace_back(moreIn(LossRequest::command));
    return stepReport(lossState(result), std::move(chapter));
}

}  // namespace npuwb
