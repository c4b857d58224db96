#pragma once

#include "core/porting/rule_context.h"

namespace npuwb::rules {

/// Proposes a default for JOB_ID above each NPUEstimator, unless the file deals with that variable.
void supplyJobId(RuleContext& context, const Message& what);

}  // namespace npuwb::rules
