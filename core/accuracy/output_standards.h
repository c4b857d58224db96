#pragma once

#include "core/accuracy/compare_request.h"

namespace npuwb {

/// The settings that a request has for one key. An empty key means all outputs.
struct OutputStandards {
    std::optional<OutputKind> kind;
    std::optional<double> threshold;
    std::optional<double> tolerance;
    /// Without their key.
    std::vector<Criterion> criteria;
};

OutputStandards standardsUnder(const CompareRequest& request, const std::string& key);
/// Replaces all that the request says under that key.
void setStandards(CompareRequest& request, const std::string& key, const OutputStandards& standards);

/// "max_diff<=0.03, changed=0". Throws `Error`.
std::vector<Criterion> parseCriteria(std::string text);
std::string textOf(const std::vector<Criterion>& criteria);
Message criteriaHelp();

}  // namespace npuwb
