#pragma once

#include "core/accuracy/compare_request.h"
#include "core/accuracy/pairing/file_pairs.h"
#include "core/accuracy/pairing/input.h"

namespace npuwb {

/// The keys that the request gives a setting of their own, each with the option that does.
std::vector<std::pair<std::string, std::string>> keysWithSettings(const CompareRequest& request);

/// Pairs every output of two files, folders or patterns. Throws `Error` if that leaves nothing to compare.
OutputPairs pairInputs(const Input& reference, const Input& candidate, const CompareRequest& request, const Job& job);

}  // namespace npuwb
