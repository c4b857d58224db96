#pragma once

#include "core/loss/comparison.h"

namespace npuwb {

/// Gives each side the series of that name, or else its main loss, on one axis. Throws `Error`.
void chooseLossSeries(LossComparison& comparison, const std::optional<std::string>& name);

/// Pairs the candidate with the first reference over the stretch that both cover. Throws `Error` if there is none.
void pairLossPoints(LossComparison& comparison);

}  // namespace npuwb
