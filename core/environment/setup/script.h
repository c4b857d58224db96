#pragma once

#include "core/environment/setup/plan.h"
#include "core/report/output_file.h"

namespace npuwb {

/// The one file that the user reads and runs. It tests each step itself, so it does not depend on the plan's ticks.
std::string setupScript(const SetupPlan& plan);
/// The same without its last line, so that running it only defines variables and functions.
std::string setupDefinitions(const SetupPlan& plan);
/// The assignments of the versions, addresses and hashes that `code` uses.
std::string settingsUsedBy(std::string_view code, const SetupPlan& plan);
/// "setup-tf2-aarch64.sh".
std::string setupScriptName(const SetupRequest& request);

/// A mirror's password must stay in the script, so a script with one is readable only by its owner.
void saveSetupScript(const std::string& script, const OutputFile& file);

}  // namespace npuwb
