#pragma once

#include "core/porting/rule_context.h"

namespace npuwb::rules {

/// A call of the TF32 switch in a module that an entry script loads.
struct ImportedSwitch {
    Node call;
    /// The entry script's import that leads to it.
    Node import;
    bool alwaysRuns = false;
};

/// The switches that may be reached when this file runs as the script.
std::vector<ImportedSwitch> findImportedSwitches(const RuleContext& context);

/// Whether the code runs unconditionally when this file is the script.
bool alwaysRuns(const RuleContext& context, Node code);

}  // namespace npuwb::rules
