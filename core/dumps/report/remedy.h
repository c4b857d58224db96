#pragma once

#include "core/dumps/compare/comparison.h"
#include "core/report/document.h"

namespace npuwb {

struct DumpRemedy {
    /// "blocklist", "keep_dtype_scope", "dump_layer", "same_inputs" and so on.
    std::string id;
    Message advice;
    /// To copy; may be empty.
    std::string code;
};

/// What to try, the likeliest first. Empty without a cause or a drift.
std::vector<DumpRemedy> dumpRemedies(const DumpResult& result);
/// A paragraph and a code block for each.
Blocks remedyBlocks(const DumpResult& result);

}  // namespace npuwb
