#pragma once

#include "core/accuracy/samples/samples.h"
#include "core/report/document.h"

namespace npuwb {

struct SampleChoice {
    std::size_t sample = 0;
    /// One of its elements that must be shown.
    std::optional<std::size_t> element;
};

/// One sample's top scores and largest errors, for the reference and each candidate: a `ChartRow` of bars, or a `Table`
/// for ids and text. It reads only that sample. `samples` are those of `comparison`, whose errors choose the values.
Block sampleScores(const CompareResult& result, const Comparison& comparison, const Samples& samples,
                   const SampleChoice& choice);

}  // namespace npuwb
