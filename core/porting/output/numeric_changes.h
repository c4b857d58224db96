#pragma once

#include "core/porting/output/ported_tree.h"
#include "core/report/document.h"

namespace npuwb {

/// Whether this rule's fix can change the numbers that a script computes, or the data that it computes them on.
bool altersNumerics(const Rule& rule);

/// The changes that may affect numerical results, as a diff against the source code for each file: fixes for which
/// `altersNumerics` is true, lines with precision settings, and every hand edit. With `tree`, the diff shows the
/// current contents of the ported folder.
Blocks numericChanges(const PortResult& port, const Decisions& decisions, const PortedTree* tree, const Job& job);

}  // namespace npuwb
