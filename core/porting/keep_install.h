#pragma once

#include "core/porting/rule_context.h"

// A call of npu_keep_dtype.install() counts only if it is sure to run, and runs before the first graph is made.
namespace npuwb {

std::vector<Call> keepInstallCalls(const RuleContext& context);
/// Whether install() is called in time at each place where the script may first import TensorFlow.
bool installsKeepModule(const RuleContext& context);

}  // namespace npuwb
