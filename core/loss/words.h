#pragma once

#include "core/loss/compare.h"
#include "core/report/document.h"

namespace npuwb {

/// "step 1,200" or "epoch 3".
Message lossPlace(LossAxis axis, double x);
Message lossAxisTitle(LossAxis axis);
/// "+1.2 %".
std::string signedPercent(double share);

/// The verdict and its reason.
Callout lossHeadline(const LossResult& result);
Message lossNextStep(const LossResult& result);
/// All that was left out of the comparison, or had to be assumed.
std::vector<Message> lossCaveats(const LossResult& result);

}  // namespace npuwb
