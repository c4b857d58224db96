#pragma once

#include <set>

#include "core/accuracy/compare_result.h"

namespace npuwb {

// What the request, and the labels, mean for each output.

/// The names of all outputs of one candidate, including those that are not compared.
using OutputNames = std::set<std::string>;
OutputNames namesOfOutputs(const OutputPairs& pairs);

/// For each output of one candidate: the kind that the user gives, or that labels or a criterion on classes imply, or
/// else the one that is found. Throws `Error` for a setting that fits no output.
std::vector<OutputNature> naturesOf(const std::vector<PairedOutput>& outputs, const CompareRequest& request,
                                    const OutputNames& names, const Array* labels, const Job& job);

/// These take the measured outputs of one candidate.
void chooseTolerances(std::span<Comparison> outputs, const CompareRequest& request, const OutputNames& names);
/// Returns the criteria that apply to none of them.
std::vector<Criterion> chooseCriteria(std::span<Comparison> outputs, const CompareRequest& request,
                                      const OutputNames& names);

}  // namespace npuwb
