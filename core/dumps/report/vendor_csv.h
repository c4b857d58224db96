#pragma once

#include "core/dumps/compare/comparison.h"
#include "core/report/table.h"

namespace npuwb {

/// The table that msaccucmp's `compare -advisor` writes, with its columns and its definitions, quirks included. It has
/// a row for each tensor and for each node without a dump. It reads the tensors again, and does not affect the verdict.
Table vendorTable(const DumpResult& result, const Job& job = {});

}  // namespace npuwb
