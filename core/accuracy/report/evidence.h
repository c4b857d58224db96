#pragma once

#include "core/accuracy/report/counted_outputs.h"
#include "core/report/document.h"

// The sections on predictions that the full report and a comparison's report share. Each function takes the result of
// `worstCountedFirst`.
namespace npuwb {

/// For a first page, so it has a bounded length: the limits and their figures, the changed decisions, the histogram.
Blocks accuracyAtAGlance(std::span<const CountedOutput> outputs);

/// The outputs in the first page's histogram: the worst numeric output in each of its modes, or else the worst few
/// outputs.
std::vector<CountedOutput> outputsInFirstHistogram(std::span<const CountedOutput> outputs);

/// "256 samples", or the fewest and the most where the outputs differ.
Message describeSamples(std::span<const CountedOutput> outputs);

/// The worst samples of the worst few outputs, under a heading each. Empty if nothing differs.
Blocks worstSampleSections(std::span<const CountedOutput> outputs, const Job& job);

/// For an appendix: the checks that pass, for the worst few dozen outputs.
Blocks passingCheckSections(std::span<const CountedOutput> outputs);

/// The checks that do not pass, and all criteria. Empty without any.
Blocks tellingChecks(const Comparison& comparison);

}  // namespace npuwb
