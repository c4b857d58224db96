#pragma once

#include "core/adapter/option_settings.h"
#include "core/report/step_report.h"

namespace npuwb {

Assessment assessOptions(const std::vector<OptionProblem>& problems);
/// Nothing while no option is set.
std::optional<StepState> configureState(const OptionSettings& settings, OptionDialect dialect);
Blocks optionsChapter(const OptionSettings& settings, OptionDialect dialect, const StepState& state);

}  // namespace npuwb
