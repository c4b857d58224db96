#pragma once

#include "core/porting/output/ported_tree.h"
#include "core/report/document.h"

namespace npuwb {

/// Whether this rule's fix can change the numbers that a script computes, or the data that it computes them on.
bool altersNumerics(const Rule& rule);

/// Those changes of a port, as a diff against the sources for each file: such fixes, lines with precision settings,
/// and every edit by hand. With a tree, they are the changes that it has now.
Blocks numericChanges(const PortResult& port, const Decisions& decisions, const PortedTree* tree, const Job& job);

}  // namespace npuwb
