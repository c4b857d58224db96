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

/// Those that running this file as the script may reach.
std::vector<ImportedSwitch> findImportedSwitches(const RuleContext& context);

/// Whether code runs on no condition when this file is the script.
bool alwaysRuns(const RuleContext& context, Node code);

}  // namespace npuwb::rules
