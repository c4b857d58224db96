#pragma once

#include "core/porting/rule_context.h"

namespace npuwb::lint {

/// Reports an `open()` that never runs, or that runs only after the model has run.
void findMisplacedOpen(RuleContext& context);

}  // namespace npuwb::lint
