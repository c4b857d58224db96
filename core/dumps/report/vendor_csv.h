#pragma once

#include "core/dumps/compare/comparison.h"
#include "core/report/table.h"

namespace npuwb {

/// The table that msaccucmp's `compare -advisor` writes: its columns, a row for each tensor and for each node without
/// a dump, and its definitions, quirks included. It reads the tensors again. The verdict owes nothing to it.
Table vendorTable(const DumpResult& result, const Job& job = {});

}  // namespace npuwb
