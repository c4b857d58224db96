#pragma once

#include "core/porting/port_result.h"
#include "core/porting/target_detection.h"

namespace npuwb {

/// What a notebook's kernel, magics and shell commands mean for the port.
std::vector<Finding> findInNotebook(const PortedFile& notebook);

/// The target that `%tensorflow_version 1.x` implies. Nothing for a file that is not a notebook.
std::optional<TargetHint> hintOfMagics(const PortedFile& file);

/// Gives the findings and fixes of a notebook their cells. Any other file stays as it is.
void placeInCells(PortedFile& file);

}  // namespace npuwb
