#pragma once

#include <string>
#include <vector>

#include "core/accuracy/checks.h"
#include "core/accuracy/metrics/failures.h"

namespace npuwb {

struct Diagnosis {
    std::string id;
    /// `Bad` explains a failure, `Warning` casts doubt on a pass, and `Info` is only worth knowing.
    Tone tone = Tone::Info;
    Message title;
    Message finding;
    Message advice;
};

/// Likely causes first.
std::vector<Diagnosis> diagnose(const MeasuredPair& measured, const Judgement& judgement, const Failures& failures,
                                double tolerance, const Job& job = {});

}  // namespace npuwb
