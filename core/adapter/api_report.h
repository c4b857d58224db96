#pragma once

#include <array>

#include "core/adapter/api_search.h"
#include "core/base/json.h"
#include "core/report/document.h"

namespace npuwb {

constexpr std::array<OptionDialect, 4> referenceDialects = {OptionDialect::Session, OptionDialect::RunConfig,
                                                            OptionDialect::Global, OptionDialect::Cpp};

/// "npu_bridge", "npu_device" or "hccl"; for an option, the word "option".
Message originOf(const ApiEntry& entry);
/// What it is and where it belongs, in one line.
Message subtitleOf(const ApiEntry& entry);

bool isCallable(const AdapterApi& api);
/// As in a `def`, with a bare "*" before keyword-only ones.
std::vector<std::string> writtenParameters(const AdapterApi& api);
/// `hccl_ops.allreduce(tensor, reduction, ...)`. Parameters beyond `most` become "...".
std::string signatureOf(const AdapterApi& api, std::size_t most = SIZE_MAX);
/// The example with its imports.
std::string fullExample(const AdapterApi& api);

/// The warning about an API, or the note that an option is deprecated; may be empty.
Message cautionOf(const ApiEntry& entry);
/// The few facts that fit a tooltip.
std::vector<Fact> keyFacts(const ApiEntry& entry);
/// Everything that is shown below an entry's name, subtitle and summary.
Blocks entryDetails(const ApiEntry& entry);

Message retiredTitle(const RetiredOption& option);
/// Empty unless the query is an option that the adapter does not read.
Blocks retiredNote(const ApiMatches& matches);
/// The exact matches in full and the rest as a table; or that nothing matches, with the nearest names.
Blocks matchBlocks(const ApiMatches& matches, std::string_view query);

Json toJson(const ApiMatches& matches);

}  // namespace npuwb
