#pragma once

#include "core/loss/compare.h"
#include "core/report/document.h"

namespace npuwb {

/// "1,200", or "2.5" for a part of an epoch.
std::string lossStepText(double x);
/// "step 1,200" or "epoch 3".
Message lossPlace(LossAxis axis, double x);
Message lossAxisTitle(LossAxis axis);
/// "+1.2 %".
std::string signedPercent(double share);
std::string unsignedPercent(double share);
/// "5 %".
std::string lossShareText(double share);
/// "the candidate", "the reference", or the log's name among several references.
Message lossSideTitle(const LossComparison& comparison, const LossSide& side);
/// Which side is higher, and where.
std::vector<Message> lossWindowSentences(const LossComparison& comparison);

/// The verdict and all its reasons.
Callout lossHeadline(const LossComparison& comparison);
/// With several candidates, it counts them and gives the reason for each that does not pass.
Callout lossHeadline(const LossResult& result);
Message lossOverflowAdvice();
Message lossNextStep(const LossComparison& comparison);
/// How the logs were read and paired, and what a stated rule leaves out.
std::vector<Message> lossNotes(const LossComparison& comparison);

}  // namespace npuwb
