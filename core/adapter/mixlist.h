#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/base/json.h"

// CANN's names of operator types, and the files that the option modify_mixlist names.
namespace npuwb {

/// `resources/facts/cann_operators.json`.
const Json& cannOperatorFacts();

/// Every name under which CANN may know these types, each of which is TensorFlow's or CANN's own. Sorted.
std::vector<std::string> cannTypesOf(const std::vector<std::string>& types);

/// Throws `Error`, naming the file, for what CANN would refuse.
Json readMixlist(const std::string& path);
/// Why CANN would refuse this content; empty if it would not.
Message whyMixlistIsRefused(const Json& mixlist);

struct MixlistWarning {
    std::string type;
    Message text;
    /// False for a name that only another version of CANN could have.
    bool isCertain = true;
};

/// Warns of entries that CANN allows, but that do not have the effect that they seem to have. For the TensorFlow types
/// of `model`, it also warns of missing variants.
std::vector<MixlistWarning> mixlistWarnings(const Json& mixlist, const std::set<std::string>& model = {});

}  // namespace npuwb
